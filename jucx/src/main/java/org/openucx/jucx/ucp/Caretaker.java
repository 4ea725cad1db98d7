package org.openucx.jucx.ucp;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A thread that makes progress on a context's neglected workers. Native UCX accepts connections and serves puts and gets
 * without its caller's help, through its own thread, shared memory or the network card, and programs rely on that.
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

    /** To be called whenever peers get an address or a key. */
    synchronized void start() {
        if (thread == null && !stopped) {
            thread = Thread.ofPlatform().name("weft-jucx-caretaker").daemon().start(this::run);
        }
    }

    synchronized void stop() {
        stopped = true;
        LockSupport.unpark(thread);
    }

    private void run() {
        List<Driver> busy = new ArrayList<>();
        while (!stopped) {
            LockSupport.parkNanos(IDLE_PAUSE_NANOS);
            for (UcpWorker worker : workers) {
                if (worker.driver.visit()) {
                    busy.add(worker.driver);
                }
            }
            serve(busy);
            busy.clear();
        }
    }

    /** Stays with the workers that had work, since more is likely to follow. */
    private void serve(List<Driver> busy) {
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
