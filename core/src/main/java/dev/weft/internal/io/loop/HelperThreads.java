package dev.weft.internal.io.loop;

import dev.weft.internal.util.Daemons;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The threads that do slow work for all workers of a process. They start when needed, and end when idle. */
final class HelperThreads {
    /** However many strangers connect, half of the processors are left to the workers. */
    private static final int COUNT = Math.clamp(Runtime.getRuntime().availableProcessors() / 2, 1, 8);

    private static final long IDLE_SECONDS = 10;

    private static final ThreadPoolExecutor POOL = new ThreadPoolExecutor(
            COUNT,
            COUNT,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            task -> Daemons.create("weft-handshake", task));

    static {
        POOL.allowCoreThreadTimeOut(true);
    }

    private HelperThreads() {}

    static void execute(Runnable work) {
        POOL.execute(work);
    }
}
