package org.openucx.jucx.ucp;

import dev.weft.Worker;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A worker's reentrant lock. Its holder may sleep in the worker, and is woken by any thread that wants it.
 *
 * <p>After a send, an atomic instruction or a fence would wait for the peer's cache. So a thread that has long been the
 * only user gets a {@link Bias}, and unlocking has no fence. It can thus miss a thread that is just starting to wait,
 * whose first naps are therefore short.
 */
final class WorkerLock {
    private static final long FREE = 0;
    private static final int TURNS_FOR_BIAS = 4096;
    private static final long FIRST_NAP_NANOS = 50_000;
    private static final long LONGEST_NAP_NANOS = 1_000_000_000;

    private final Worker worker;
    private final AtomicLong holder = new AtomicLong(FREE);
    private int reentries;

    // Only the thread in holder changes these.
    private Bias bias = Bias.NONE;
    private long lastHolder = FREE;
    private int turnsInARow;

    /** Held by the one contender that watches the holder, while the others queue for it. */
    private final ReentrantLock line = new ReentrantLock();

    private volatile @Nullable Thread firstInLine;

    // Each side writes its own field and then reads the other's, so at least one of them sees the conflict.
    private final AtomicInteger contenders = new AtomicInteger();
    private volatile boolean asleep;

    WorkerLock(Worker worker) {
        this.worker = worker;
    }

    void lock() {
        if (!take()) {
            contend(true);
        }
    }

    /** Like {@link #lock()}, but lets those go first who are waiting, whom a spinning caller would starve. */
    @SuppressWarnings("ThreadPriorityCheck") // only fairness depends on it
    void lockAfterOthers() {
        if (contenders.get() != 0 && holder.get() != Thread.currentThread().threadId()) {
            Thread.yield();
        }
        lock();
    }

    /** Takes the lock in order to sleep. Returns false if another sleeper had it, and so has been woken for both. */
    boolean lockForSleep() {
        return take() || !contend(false);
    }

    boolean tryLock() {
        return contenders.get() == 0 && take();
    }

    void unlock() {
        if (bias.leave()) {
            wakeFirstInLine();
        } else {
            unlockAsHolder();
        }
    }

    private void unlockAsHolder() {
        Thread self = Thread.currentThread();
        if (holder.getPlain() != self.threadId()) {
            throw new IllegalMonitorStateException("this thread does not hold the worker's lock");
        }
        if (reentries > 0) {
            reentries--;
            return;
        }
        turnsInARow = lastHolder == self.threadId() ? turnsInARow + 1 : 0;
        lastHolder = self.threadId();
        if (turnsInARow == TURNS_FOR_BIAS) {
            turnsInARow = 0;
            bias = self.isVirtual() ? Bias.NONE : new Bias(self);
        }
        free();
    }

    private void free() {
        holder.setRelease(FREE);
        wakeFirstInLine();
    }

    private void wakeFirstInLine() {
        Thread waiter = firstInLine;
        if (waiter != null && !waiter.equals(Thread.currentThread())) {
            LockSupport.unpark(waiter);
        }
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

    private boolean take() {
        return bias.enter() || takeAsHolder();
    }

    private boolean takeAsHolder() {
        long self = Thread.currentThread().threadId();
        long found = holder.compareAndExchange(FREE, self);
        if (found == self) {
            reentries++;
            return true;
        }
        if (found != FREE) {
            return false;
        }
        if (!bias.revoke()) {
            free();
            return false;
        }
        bias = Bias.NONE;
        return true;
    }

    /** Returns whether the holder was asleep. */
    private boolean contend(boolean wake) {
        contenders.incrementAndGet();
        boolean wasAsleep = asleep;
        if (wasAsleep && wake) {
            worker.wakeUp();
        }
        line.lock();
        try {
            awaitTurn();
        } finally {
            line.unlock();
        }
        contenders.decrementAndGet();
        return wasAsleep;
    }

    private void awaitTurn() {
        firstInLine = Thread.currentThread();
        boolean interrupted = false;
        for (long nap = FIRST_NAP_NANOS; !take(); nap = Math.min(2 * nap, LONGEST_NAP_NANOS)) {
            LockSupport.parkNanos(this, nap);
            interrupted |= Thread.interrupted();
        }
        firstInLine = null;
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
