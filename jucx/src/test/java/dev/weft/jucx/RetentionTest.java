package dev.weft.jucx;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openucx.jucx.ucp.UcpAmRecvCallback;
import org.openucx.jucx.ucp.UcpContext;
import org.openucx.jucx.ucp.UcpMemory;
import org.openucx.jucx.ucp.UcpParams;
import org.openucx.jucx.ucp.UcpRequest;
import org.openucx.jucx.ucp.UcpWorker;
import org.openucx.jucx.ucp.UcpWorkerParams;

/** Finished requests, closed workers and unreachable contexts keep nothing from being garbage-collected. */
class RetentionTest {
    private final List<WeakReference<Object>> watched = new ArrayList<>();

    @ParameterizedTest
    @ValueSource(strings = {"sm", "tcp"})
    void finishedRequestsReleaseTheirBuffersAndCallbacks(String transports) throws Exception {
        try (WorkerPair pair = new WorkerPair(transports)) {
            List<UcpRequest> requests = new ArrayList<>();
            for (int length : List.of(8, 20_000, 1 << 20)) {
                requests.add(pair.remote.recvTaggedNonBlocking(
                        watch(WorkerPair.random(length)), watch(new RecordingCallback())));
                requests.add(pair.endpoint.sendTaggedNonBlocking(
                        watch(WorkerPair.random(length)), watch(new RecordingCallback())));
            }
            UcpMemory memory = pair.remoteContext.registerMemory(watch(WorkerPair.longBuffer(0)));
            memory.deregister();
            WorkerPair.progressUntil(
                    () -> requests.stream().allMatch(UcpRequest::isCompleted), pair.local, pair.remote);

            collectUntil(this::allCollected);
            assertThat(requests).allMatch(request -> request.getStatus() == 0);
            assertThat(memory.getNativeId()).isNull();
        }
    }

    @Test
    void aClosedWorkerReleasesItsHandlers() throws Exception {
        try (WorkerPair pair = new WorkerPair("sm")) {
            pair.remote.setAmRecvHandler(1, this.<UcpAmRecvCallback>watch((_, _, _, _) -> watched.size()));
            pair.remote.close();
            collectUntil(this::allCollected);
        }
    }

    @Test
    void aForgottenContextIsCollectedAndItsThreadEnds() throws Exception {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        openAndForget();
        Set<Thread> started = new HashSet<>(Thread.getAllStackTraces().keySet());
        started.removeIf(thread -> before.contains(thread) || !thread.getName().equals("weft-jucx-progress"));

        collectUntil(() -> allCollected() && started.stream().noneMatch(Thread::isAlive));
    }

    private void openAndForget() {
        UcpContext context = watch(new UcpContext(new UcpParams()));
        UcpWorker worker = watch(context.newWorker(new UcpWorkerParams()));
        ByteBuffer address = worker.getAddress();
        assertThat(address.remaining()).isPositive();
    }

    private <T> T watch(T object) {
        watched.add(new WeakReference<>(object));
        return object;
    }

    private boolean allCollected() {
        return watched.stream().allMatch(reference -> reference.refersTo(null));
    }

    private static void collectUntil(BooleanSupplier condition) throws Exception {
        WorkerPair.progressUntil(() -> {
            System.gc();
            LockSupport.parkNanos(10_000_000);
            return condition.getAsBoolean();
        });
    }
}
