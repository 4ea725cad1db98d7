package org.openucx.jucx.ucp;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A thread that makes progress on a context's neglected workers. Native UCX accepts connections and serves puts and gets
 * without its caller's help, through its own thread, shared memory or the network card, and programs rely on that. Nor
 * does a peer's flush or close wait for its progress.
 */
final class Caretaker {
    private static final long IDLE_PAUSE_NANOS = 10_000_000;
    private static final long BUSY_PAUSE_NANOS = 20_000;

    private final Set<UcpWorker> workers;
    private @Nullable Thread thread;
    private volatile boolean stopped;

    /** Takes a concurrent set, which it only reads. */
    Caretaker(Set<UcpWorker> workers) {
        this.workers = workers;
    }

    /** To be called for each new worker. */
    synchronized void start() {
        if (thread == null && !stopped) {
            WeakReference<Caretaker> self = new WeakReference<>(this);
            thread = Thread.ofPlatform()
                    .name("weft-jucx-caretaker")
                    .daemon()
                    .inheritInheritableThreadLocals(false)
                    .start(() -> run(self));
        }
    }

    synchronized void stop() {
        stopped = true;
        LockSupport.unpark(thread);
    }

    /** The thread holds the caretaker only while it works, so that a context which nobody closed can be collected. */
    private static void run(WeakReference<Caretaker> self) {
        do {
            // An interrupt that was meant for a whole thread group would otherwise end every pause at once.
            var _ = Thread.interrupted();
            LockSupport.parkNanos(IDLE_PAUSE_NANOS);
        } while (visitAll(self));
    }

    /** Returns false if the context is closed or unreachable. */
    private static boolean visitAll(WeakReference<Caretaker> self) {
        Caretaker caretaker = self.get();
        if (caretaker == null || caretaker.stopped) {
            return false;
        }
        List<Driver> busy = new ArrayList<>();
        for (UcpWorker worker : caretaker.workers) {
            if (worker.driver.visit()) {
                busy.add(worker.driver);
            }
        }
        serve(busy);
        return true;
    }

    /** Stays with the workers that had work, since more is likely to follow. */
    private static void serve(List<Driver> busy) {
        long start = System.nanoTime();
        while (!busy.isEmpty() && System.nanoTime() - start < IDLE_PAUSE_NANOS) {
            busy.removeIf(Driver::isAttended);
            boolean worked = false;
            for (Driver driver : busy) {
                worked |= driver.visit();
            }
            if (!worked) {
                LockSupport.parkNanos(BUSY_PAUSE_NANOS);
            }
        }
    }
}
