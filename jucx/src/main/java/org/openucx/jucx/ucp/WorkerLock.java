package org.openucx.jucx.ucp;

import dev.weft.Worker;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;

/** A worker's reentrant lock. Its holder may sleep in the worker, and is woken by any thread that wants it. */
final class WorkerLock {
    private final ReentrantLock lock = new ReentrantLock();
    private final Worker worker;

    // Each side writes its own field and then reads the other's, so at least one of them sees the conflict.
    private final AtomicInteger contenders = new AtomicInteger();
    private volatile boolean asleep;

    WorkerLock(Worker worker) {
        this.worker = worker;
    }

    void lock() {
        if (!lock.tryLock()) {
            contend(true);
        }
    }

    /** Like {@link #lock()}, but lets those go first who are waiting, whom a spinning caller would starve. */
    @SuppressWarnings("ThreadPriorityCheck") // only fairness depends on it
    void lockAfterOthers() {
        if (contenders.get() != 0 && !lock.isHeldByCurrentThread()) {
            Thread.yield();
        }
        lock();
    }

    /** Takes the lock in order to sleep. Returns false if another sleeper had it, and so has been woken for both. */
    boolean lockForSleep() {
        return lock.tryLock() || !contend(false);
    }

    boolean tryLock() {
        return contenders.get() == 0 && lock.tryLock();
    }

    void unlock() {
        lock.unlock();
    }

    /** Sleeps until the worker has done something, or another thread needs it. */
    void sleep(Duration timeout) {
        asleep = true;
        try {
            if (contenders.get() == 0) {
                worker.awaitProgress(timeout);
            }
        } finally {
            asleep = false;
        }
    }

    /** Returns whether the holder was asleep. */
    private boolean contend(boolean wake) {
        contenders.incrementAndGet();
        boolean wasAsleep = asleep;
        if (wasAsleep && wake) {
            worker.wakeUp();
        }
        lock.lock();
        contenders.decrementAndGet();
        return wasAsleep;
    }
}
