package dev.weft.internal.worker;

import dev.weft.Snapshot;
import dev.weft.internal.session.Traffic;
import dev.weft.internal.util.Daemons;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.locks.LockSupport;

/** This process's open workers, and the one thread that samples them for as long as there are any. */
public final class Monitor {
    static final long PERIOD_NANOS = 500_000_000;

    /** {@code weft top} finds a process by it. */
    private static final String THREAD_NAME = "weft-monitor";

    /** It holds them weakly, so that a forgotten worker is still freed. */
    private static final Set<WorkerObserver> WORKERS = Collections.newSetFromMap(new WeakHashMap<>());

    /** The traffic of the workers that have closed. */
    private static final Traffic PAST = new Traffic();

    private static boolean running;

    private Monitor() {}

    static synchronized void add(WorkerObserver worker) {
        WORKERS.add(worker);
        if (!running) {
            Thread thread = Daemons.create(THREAD_NAME, Monitor::run);
            thread.setContextClassLoader(Monitor.class.getClassLoader());
            thread.start();
            running = true;
        }
    }

    static synchronized void remove(WorkerObserver worker) {
        if (WORKERS.remove(worker)) {
            PAST.add(worker.traffic());
        }
    }

    public static Snapshot snapshot() {
        Traffic total = new Traffic();
        List<WorkerObserver> workers;
        synchronized (Monitor.class) {
            total.add(PAST);
            workers = List.copyOf(WORKERS);
        }
        workers.forEach(worker -> total.add(worker.traffic()));
        Map<String, Long> totals = new LinkedHashMap<>();
        total.describe(totals);
        return new SnapshotData(
                Collections.unmodifiableMap(totals),
                workers.stream()
                        .map(WorkerObserver::snapshot)
                        .sorted(Comparator.comparing(Snapshot.OfWorker::name))
                        .toList());
    }

    private static void run() {
        // Nothing of JMX is loaded by a process that is over within the first period.
        pause();
        SnapshotBean bean = ModuleLayer.boot().findModule("java.management").isPresent() ? new SnapshotBean() : null;
        try {
            for (; reviewAll(); pause()) {
                if (bean != null) {
                    bean.registerIfPossible();
                }
            }
        } finally {
            if (bean != null) {
                bean.unregister();
            }
        }
    }

    private static void pause() {
        Thread.interrupted();
        LockSupport.parkNanos(PERIOD_NANOS);
    }

    /** Returns false if there is no worker left, and the thread is to end. */
    private static boolean reviewAll() {
        List<WorkerObserver> workers;
        synchronized (Monitor.class) {
            workers = List.copyOf(WORKERS);
            running = !workers.isEmpty();
        }
        workers.forEach(WorkerObserver::review);
        return !workers.isEmpty();
    }
}
