package org.openucx.jucx.ucp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.weft.Config;
import dev.weft.Context;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class WorkerLockTest {
    private static final int ENOUGH_FOR_BIAS = 5000;

    private final Context context = Context.open(Config.defaults().with("UCX_TLS", "self"));
    private final WorkerLock lock = new WorkerLock(context.newWorker());
    private long count;

    @AfterEach
    void close() {
        context.close();
    }

    @Test
    void aThreadThatHasLongBeenAloneStillShutsOthersOut() throws Exception {
        for (int turn = 0; turn < ENOUGH_FOR_BIAS; turn++) {
            increment();
        }
        lock.lock();
        assertThat(isFreeForAnother()).isFalse();
        increment();
        assertThat(isFreeForAnother()).isFalse();
        lock.unlock();
        assertThat(isFreeForAnother()).isTrue();
        assertThatExceptionOfType(IllegalMonitorStateException.class).isThrownBy(lock::unlock);
    }

    @Test
    void aRareVisitorNeverOverlapsABusyThread() throws Exception {
        int visits = 2000;
        AtomicBoolean done = new AtomicBoolean();
        AtomicLong turns = new AtomicLong();
        CompletableFuture<Void> busy = CompletableFuture.runAsync(() -> {
            while (!done.get()) {
                increment();
                turns.setRelease(turns.getPlain() + 1);
            }
        });
        for (int visit = 0; visit < visits; visit++) {
            for (long start = turns.get(); turns.get() - start < ENOUGH_FOR_BIAS && !busy.isDone(); ) {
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
        assertThat(count).isEqualTo(turns.get() + visits);
    }

    private void increment() {
        lock.lock();
        count++;
        lock.unlock();
    }

    private boolean isFreeForAnother() throws Exception {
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
