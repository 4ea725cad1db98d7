package org.openucx.jucx.ucp;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A thread that makes progress on those workers of a context that the application is not driving. Native UCX accepts
 * connections and serves puts, gets, flushes and closes without the application's help, through its own thread, shared
 * memory or the network card, and JUCX programs rely on that.
 */
final class BackgroundProgress {
    private static final long IDLE_PAUSE_NANOS = 10_000_000;
    private static final long BUSY_PAUSE_NANOS = 20_000;

    private final Set<UcpWorker> workers;
    private @Nullable Thread thread;
    private volatile boolean stopped;

    /** Takes the context's concurrent set of workers, and never changes it. */
    BackgroundProgress(Set<UcpWorker> workers) {
        this.workers = workers;
    }

    /** Starts the thread, unless it has been started or stopped before. */
    synchronized void start() {
        if (thread == null && !stopped) {
            WeakReference<BackgroundProgress> self = new WeakReference<>(this);
            thread = Thread.ofPlatform()
                    .name("weft-jucx-progress")
                    .daemon()
                    .inheritInheritableThreadLocals(false)
                    .start(() -> run(self));
        }
    }

    synchronized void stop() {
        stopped = true;
        LockSupport.unpark(thread);
    }

    /** Between rounds the thread holds only a weak reference, so that an unclosed context can be garbage-collected. */
    private static void run(WeakReference<BackgroundProgress> self) {
        do {
            // An interrupt that was meant for a whole thread group would otherwise end every pause at once.
            var _ = Thread.interrupted();
            LockSupport.parkNanos(IDLE_PAUSE_NANOS);
        } while (progressAll(self));
    }

    /** Returns false if the context is closed or unreachable. */
    private static boolean progressAll(WeakReference<BackgroundProgress> self) {
        BackgroundProgress backgroundProgress = self.get();
        if (backgroundProgress == null || backgroundProgress.stopped) {
            return false;
        }
        List<WorkerAdapter> busy = new ArrayList<>();
        for (UcpWorker worker : backgroundProgress.workers) {
            if (worker.adapter.progressInBackground()) {
                busy.add(worker.adapter);
            }
        }
        progressWhileBusy(busy);
        return true;
    }

    /** Keeps polling the workers that had work, since more is likely to follow. */
    private static void progressWhileBusy(List<WorkerAdapter> busy) {
        long start = System.nanoTime();
        while (!busy.isEmpty() && System.nanoTime() - start < IDLE_PAUSE_NANOS) {
            busy.removeIf(WorkerAdapter::isProgressedByUser);
            boolean worked = false;
            for (WorkerAdapter workerAdapter : busy) {
                worked |= workerAdapter.progressInBackground();
            }
            if (!worked) {
                LockSupport.parkNanos(BUSY_PAUSE_NANOS);
            }
        }
    }
}
