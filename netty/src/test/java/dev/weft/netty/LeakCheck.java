package dev.weft.netty;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufAllocator;
import io.netty.util.ResourceLeakDetector;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Fails a test class if a buffer was garbage-collected without having been released. */
final class LeakCheck implements AfterAllCallback {
    @Override
    public void afterAll(ExtensionContext context) throws InterruptedException {
        assertThat(ResourceLeakDetector.getLevel()).isEqualTo(ResourceLeakDetector.Level.PARANOID);
        // Collect twice: once the second collection has queued a reference, all those of the first are queued.
        collectGarbage();
        collectGarbage();
        // The detector looks at its queue only when it tracks something new.
        ByteBufAllocator.DEFAULT.directBuffer().release();
        try {
            assertThat(LeakRecorder.LEAKS).as("leaks").isEmpty();
        } finally {
            LeakRecorder.LEAKS.clear();
        }
    }

    private static void collectGarbage() throws InterruptedException {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        WeakReference<Object> marker = new WeakReference<>(new Object(), queue);
        System.gc();
        assertThat(queue.remove()).isSameAs(marker);
    }
}
