package org.openucx.jucx.ucp;

import dev.weft.Worker;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A worker's reentrant lock. Its owner may sleep in the worker, and is woken when another thread needs the lock.
 *
 * <p>Locking is one compare-and-set, and unlocking is one release store. {@link ReentrantLock} would add a full fence
 * to each unlock, which after a send stalls until the shared-memory ring's cache line has come from the peer's core.
 * Without that fence, an unlock can miss a thread that is just starting to wait, so the first waiter parks with a
 * timeout.
 */
final class WorkerLock {
    private static final long NO_OWNER = 0;
    private static final long MIN_PARK_NANOS = 50_000;
    private static final long MAX_PARK_NANOS = 1_000_000_000;

    private final Worker worker;
    private final AtomicLong ownerThreadId = new AtomicLong(NO_OWNER);
    private int reentries;

    /** Held by {@link #firstWaiter}, so that the other waiters block here and need no timeout. */
    private final ReentrantLock waitQueue = new ReentrantLock();

    private volatile @Nullable Thread firstWaiter;

    // A waiter and an owner that is going to sleep each write their own field and then read the other's. So either the
    // owner does not sleep, or the waiter sees that it does.
    private final AtomicInteger waiters = new AtomicInteger();
    private volatile boolean ownerAsleep;

    WorkerLock(Worker worker) {
        this.worker = worker;
    }

    void lock() {
        if (!tryAcquire()) {
            acquireContended(true);
        }
    }

    /** Like {@link #lock()}, but yields to waiting threads first, because a caller that spins would starve them. */
    @SuppressWarnings("ThreadPriorityCheck") // only fairness depends on it
    void lockAfterWaiters() {
        if (waiters.get() != 0 && !isHeldByCurrentThread()) {
            Thread.yield();
        }
        lock();
    }

    /**
     * Locks without waking an owner that sleeps, since the caller wants to wait for the same events.
     *
     * @return false if the caller need not sleep any more, because it has waited out another thread's sleep
     */
    boolean lockForSleep() {
        return tryAcquire() || !acquireContended(false);
    }

    /** Locks only if no other thread holds the lock or waits for it. */
    boolean tryLock() {
        return waiters.get() == 0 && tryAcquire();
    }

    void unlock() {
        if (!isHeldByCurrentThread()) {
            throw new IllegalMonitorStateException("this thread does not hold the worker's lock");
        }
        if (reentries > 0) {
            reentries--;
            return;
        }
        ownerThreadId.setRelease(NO_OWNER);
        Thread waiter = firstWaiter;
        if (waiter != null) {
            LockSupport.unpark(waiter);
        }
    }

    /** Sleeps, holding the lock, until the worker has made progress or another thread needs the lock. */
    void sleep(Duration timeout) {
        ownerAsleep = true;
        try {
            if (waiters.get() == 0) {
                worker.awaitProgress(timeout);
            }
        } finally {
            ownerAsleep = false;
        }
    }

    /** Needs no ordering, because only this thread writes its own id, and only it removes that id again. */
    private boolean isHeldByCurrentThread() {
        return ownerThreadId.getOpaque() == Thread.currentThread().threadId();
    }

    private boolean tryAcquire() {
        if (isHeldByCurrentThread()) {
            reentries++;
            return true;
        }
        return ownerThreadId.compareAndSet(NO_OWNER, Thread.currentThread().threadId());
    }

    /** Waits for the lock, and returns whether its owner was asleep at the start. */
    private boolean acquireContended(boolean wakeOwner) {
        waiters.incrementAndGet();
        boolean ownerWasAsleep = ownerAsleep;
        if (ownerWasAsleep && wakeOwner) {
            worker.wakeUp();
        }
        boolean interrupted = false;
        while (!acquireUnlessInterrupted()) {
            interrupted = true;
            // An interrupt must end a wait for events, even one that is queued behind another thread's sleep.
            if (ownerAsleep) {
                worker.wakeUp();
            }
        }
        waiters.decrementAndGet();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return ownerWasAsleep;
    }

    /** Returns false, without the lock and with the interrupt flag cleared, if the thread was interrupted. */
    private boolean acquireUnlessInterrupted() {
        try {
            waitQueue.lockInterruptibly();
        } catch (InterruptedException interrupt) {
            return false;
        }
        try {
            firstWaiter = Thread.currentThread();
            for (long nanos = MIN_PARK_NANOS; !tryAcquire(); nanos = Math.min(2 * nanos, MAX_PARK_NANOS)) {
                LockSupport.parkNanos(this, nanos);
                if (Thread.interrupted()) {
                    return false;
                }
            }
            return true;
        } finally {
            firstWaiter = null;
            waitQueue.unlock();
        }
    }
}
