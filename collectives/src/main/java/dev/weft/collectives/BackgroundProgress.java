package dev.weft.collectives;

import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * The one thread of a process that looks after its ranks while their programs compute. Without it, a connection to a busy rank
 * would time out, and the news of a failure would stop there.
 */
final class BackgroundProgress {
    /** A thread that owns no arena. It is never started. */
    static final Thread STRANGER = Thread.ofVirtual().unstarted(() -> {});

    private static final long PERIOD_MILLIS = 25;

    private static final ScheduledThreadPoolExecutor THREAD = new ScheduledThreadPoolExecutor(
            1,
            Thread.ofPlatform()
                    .name("weft-collectives")
                    .daemon()
                    .inheritInheritableThreadLocals(false)
                    .factory());

    static {
        THREAD.setRemoveOnCancelPolicy(true);
        THREAD.setKeepAliveTime(1, TimeUnit.SECONDS);
        THREAD.allowCoreThreadTimeOut(true);
    }

    private BackgroundProgress() {}

    static ScheduledFuture<?> visit(Runnable visitor) {
        return THREAD.scheduleWithFixedDelay(visitor, PERIOD_MILLIS, PERIOD_MILLIS, TimeUnit.MILLISECONDS);
    }
}
