package dev.weft.internal.io;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.internal.transport.TransportDriver;
import java.lang.ref.Reference;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class ResourcesTest {
    private final List<String> released = new CopyOnWriteArrayList<>();

    @Test
    void whatRemainsIsReleasedOnceAndNewestFirst() {
        Resources.Entry late = use();
        TransportDriver.await(() -> {
            System.gc();
            LockSupport.parkNanos(10_000_000);
            return released.contains("device");
        });
        late.release();
        assertThat(released).containsExactly("closed", "queue", "device");
    }

    private Resources.Entry use() {
        Object owner = new Object();
        Resources resources = new Resources(owner);
        resources.add(() -> released.add("device"));
        resources.add(() -> released.add("handed over")).forget();
        resources.add(() -> released.add("closed")).release();
        try {
            return resources.add(() -> released.add("queue"));
        } finally {
            Reference.reachabilityFence(owner);
        }
    }
}
