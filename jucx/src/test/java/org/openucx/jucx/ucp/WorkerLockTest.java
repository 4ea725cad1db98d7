package org.openucx.jucx.ucp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.weft.Config;
import dev.weft.Context;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class WorkerLockTest {
    private static final int LOCKS_BETWEEN_CONTENTIONS = 5000;

    private final Context context = Context.open(Config.defaults().with("UCX_TLS", "self"));
    private final WorkerLock lock = new WorkerLock(context.newWorker());
    private long count;

    @AfterEach
    void close() {
        context.close();
    }

    @Test
    void theLockIsReentrantAndExcludesOthersUntilTheLastUnlock() throws Exception {
        lock.lock();
        assertThat(anotherThreadCanLock()).isFalse();
        increment();
        assertThat(anotherThreadCanLock()).isFalse();
        lock.unlock();
        assertThat(anotherThreadCanLock()).isTrue();
        assertThatExceptionOfType(IllegalMonitorStateException.class).isThrownBy(lock::unlock);
    }

    @Test
    void anOccasionalThreadNeverOverlapsABusyOne() throws Exception {
        int contentions = 2000;
        AtomicBoolean done = new AtomicBoolean();
        AtomicLong busyIncrements = new AtomicLong();
        CompletableFuture<Void> busy = CompletableFuture.runAsync(() -> {
            while (!done.get()) {
                increment();
                busyIncrements.setRelease(busyIncrements.getPlain() + 1);
            }
        });
        for (int contention = 0; contention < contentions; contention++) {
            for (long start = busyIncrements.get();
                    busyIncrements.get() - start < LOCKS_BETWEEN_CONTENTIONS && !busy.isDone(); ) {
                Thread.onSpinWait();
            }
            lock.lock();
            long seen = count;
            for (int spins = 0; spins < 100; spins++) {
                Thread.onSpinWait();
            }
            count = seen + 1;
            lock.unlock();
        }
        done.set(true);
        busy.get(1, TimeUnit.MINUTES);
        assertThat(count).isEqualTo(busyIncrements.get() + contentions);
    }

    @Test
    void anInterruptEndsAWaitThatIsQueuedBehindAnotherThreadsSleep() throws Exception {
        Thread owner = Thread.ofPlatform().daemon().start(() -> {
            lock.lock();
            lock.sleep(Duration.ofDays(1));
            lock.unlock();
        });
        awaitFrame(owner, "awaitProgress");
        CompletableFuture<Boolean> stillInterrupted = new CompletableFuture<>();
        Thread waiter = Thread.ofPlatform().daemon().start(() -> {
            lock.lockForSleep();
            lock.unlock();
            stillInterrupted.complete(Thread.interrupted());
        });
        awaitFrame(waiter, "parkNanos");

        waiter.interrupt();

        assertThat(stillInterrupted.get(1, TimeUnit.MINUTES)).isTrue();
        owner.join();
    }

    private static void awaitFrame(Thread thread, String method) throws InterruptedException {
        while (Arrays.stream(thread.getStackTrace())
                .noneMatch(frame -> frame.getMethodName().equals(method))) {
            assertThat(thread.isAlive()).as("waiting in %s", method).isTrue();
            Thread.sleep(1);
        }
    }

    private void increment() {
        lock.lock();
        count++;
        lock.unlock();
    }

    private boolean anotherThreadCanLock() throws Exception {
        return CompletableFuture.supplyAsync(() -> {
                    boolean taken = lock.tryLock();
                    if (taken) {
                        lock.unlock();
                    }
                    return taken;
                })
                .get(1, TimeUnit.MINUTES);
    }
}
