package dev.weft.jucx;

import static dev.weft.jucx.RecordingCallback.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.openucx.jucx.ucp.UcpRequest;
import org.openucx.jucx.ucp.UcpWorker;
import org.openucx.jucx.ucp.UcpWorkerParams;
import org.openucx.jucx.ucs.UcsConstants.STATUS;

class ThreadTest {
    private final WorkerPair pair = new WorkerPair("sm");

    @AfterEach
    void close() {
        pair.close();
    }

    private static Thread drive(UcpWorker worker, BooleanSupplier done) {
        return Thread.ofPlatform()
                .daemon()
                .start(() -> assertThatCode(() -> {
                            while (!done.getAsBoolean()) {
                                if (worker.progress() == 0 && !done.getAsBoolean()) {
                                    worker.waitForEvents();
                                }
                            }
                        })
                        .doesNotThrowAnyException());
    }

    @Test
    void manyThreadsUseWorkersThatOthersSleepIn() throws Exception {
        AtomicBoolean done = new AtomicBoolean();
        List<Thread> drivers = List.of(drive(pair.local, done::get), drive(pair.remote, done::get));
        try (var pool = Executors.newFixedThreadPool(4)) {
            for (var result : pool.invokeAll(LongStream.range(0, 4)
                    .<Callable<Long>>mapToObj(tag -> () -> exchange(tag))
                    .toList())) {
                assertThat(result.get()).isEqualTo(500);
            }
        } finally {
            done.set(true);
            pair.local.signal();
            pair.remote.signal();
        }
        for (Thread driver : drivers) {
            driver.join();
        }
    }

    /** Returns how many of 500 messages arrived intact. */
    private long exchange(long tag) throws Exception {
        ByteBuffer received = WorkerPair.longBuffer(-1);
        long intact = 0;
        for (long index = 0; index < 500; index++) {
            UcpRequest receive = pair.remote.recvTaggedNonBlocking(received, tag, -1, null);
            pair.endpoint.sendTaggedNonBlocking(WorkerPair.longBuffer(index << 8 | tag), tag, null);
            WorkerPair.progressUntil(receive::isCompleted);
            intact += received.getLong(0) == (index << 8 | tag) ? 1 : 0;
        }
        return intact;
    }

    @Test
    void aSignalOrAnInterruptBeforeTheWaitEndsIt() {
        UcpWorker idle = pair.localContext.newWorker(new UcpWorkerParams());
        idle.signal();
        idle.waitForEvents();
        Thread.currentThread().interrupt();
        idle.waitForEvents();
        assertThat(Thread.interrupted()).isTrue();
    }

    @Test
    void backgroundWorkIsReportedOnlyByTheApplicationsProgress() throws Exception {
        RecordingCallback callback = new RecordingCallback();
        ByteBuffer data = WorkerPair.random(1 << 20);
        UcpRequest receive = pair.remote.recvTaggedNonBlocking(ByteBuffer.allocateDirect(1 << 20), callback);
        pair.local.progressRequest(pair.endpoint.sendTaggedNonBlocking(data, null));
        assertThat(callback.statuses).isEmpty();
        assertFails(STATUS.UCS_ERR_BUSY, pair.remote::arm);
        pair.remote.waitForEvents();
        pair.finish(receive);
        assertThat(callback.threads).containsExactly(Thread.currentThread());
    }

    @Test
    void anInterruptFlagThatNobodyClearsStillLetsTheThreadSleep() {
        UcpWorker idle = pair.localContext.newWorker(new UcpWorkerParams());
        Thread.currentThread().interrupt();
        long start = System.nanoTime();
        int waits = 0;
        for (; System.nanoTime() - start < 200_000_000; waits++) {
            idle.waitForEvents();
        }
        assertThat(Thread.interrupted()).isTrue();
        assertThat(waits).isLessThan(20);
    }
}
