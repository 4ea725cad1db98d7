package dev.weft.netty;

import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.Worker;
import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoRegistration;
import io.netty.util.concurrent.ThreadAwareExecutor;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Drives one {@link Worker} from one event loop. The worker's callbacks only mark channels as ready; their pipelines run
 * afterwards, outside the worker.
 *
 * <p>It needs Netty 4.2.5 or later. With an older one, each {@code newFactory} throws {@link IllegalStateException}.
 */
public final class WeftIoHandler implements IoHandler {
    private static final Duration FOREVER = ChronoUnit.FOREVER.getDuration();
    private static final long NO_DEADLINE = -1;

    /** A loop that never waits looks for stray messages once in this many rounds. */
    private static final int ROUNDS_PER_DISCARD = 16;

    final Worker worker;
    final ChunkPool chunks = new ChunkPool();
    final Flushes flushes;

    private final ThreadAwareExecutor executor;
    private final Runnable afterDestroy;
    private final Set<Registration> registrations = new LinkedHashSet<>();
    private final ArrayDeque<Runnable> ready = new ArrayDeque<>();
    private final StrayMessages strays;
    private int rounds;
    private int unfinishedCloses;
    private boolean mayProgressEarly;

    WeftIoHandler(ThreadAwareExecutor executor, Worker worker, Runnable afterDestroy) {
        this.executor = executor;
        this.worker = worker;
        this.afterDestroy = afterDestroy;
        flushes = new Flushes(worker);
        strays = new StrayMessages(worker);
    }

    /** Returns a factory with the settings of {@link Config#fromEnvironment()}. */
    public static IoHandlerFactory newFactory() {
        return newFactory(Config.fromEnvironment());
    }

    /** Returns a factory whose event loops share a context with these settings. It closes with the last of them. */
    public static IoHandlerFactory newFactory(Config config) {
        NettyVersion.check();
        return new SharedContext(Objects.requireNonNull(config, "config"));
    }

    /** Returns a factory whose event loops use the caller's context. Close that only after they have terminated. */
    public static IoHandlerFactory newFactory(Context context) {
        NettyVersion.check();
        Objects.requireNonNull(context, "context");
        return executor -> new WeftIoHandler(executor, context.newWorker(), () -> {});
    }

    @Override
    public int run(IoHandlerContext context) {
        flushes.collect();
        if (ready.isEmpty() && context.canBlock() && strays.discard()) {
            awaitProgress(context);
        } else {
            worker.progress();
            if (++rounds % ROUNDS_PER_DISCARD == 0) {
                strays.discard();
            }
        }
        flushes.collect();
        mayProgressEarly = true;
        if (!context.shouldReportActiveIoTime()) {
            return serveReady();
        }
        long start = System.nanoTime();
        int served = serveReady();
        context.reportActiveIoTime(System.nanoTime() - start);
        return served;
    }

    /** Makes progress for the first write of a round. Later ones wait for the next, so many channels share a call. */
    void progressEarly() {
        if (mayProgressEarly) {
            mayProgressEarly = false;
            worker.progress();
            flushes.collect();
        }
    }

    private void awaitProgress(IoHandlerContext context) {
        try {
            boolean timed = context.deadlineNanos() != NO_DEADLINE;
            worker.awaitProgress(timed ? Duration.ofNanos(context.delayNanos(System.nanoTime())) : FOREVER);
        } catch (WeftException failure) {
            clearInterrupt(failure);
        }
    }

    /** An interrupt does not stop an event loop, and if it stayed set the loop would never sleep again. */
    private static void clearInterrupt(WeftException failure) {
        if (!failure.status().equals(Status.INTERRUPTED)) {
            throw failure;
        }
        Thread.interrupted();
    }

    /** A channel that becomes ready meanwhile waits for the next round, so that none starves the others. */
    private int serveReady() {
        int count = ready.size();
        for (int left = count; left > 0; left--) {
            ready.remove().run();
        }
        return count;
    }

    /** Runs a turn soon, outside the worker. */
    void enqueue(Runnable turn) {
        ready.add(turn);
    }

    void forget(Registration registration) {
        registrations.remove(registration);
    }

    /** Keeps the worker alive until an endpoint's graceful close has ended, and then runs an action. */
    void afterClose(Request close, Runnable action) {
        unfinishedCloses++;
        close.onCompletion(_ -> {
            unfinishedCloses--;
            enqueue(action);
        });
    }

    @Override
    public IoRegistration register(IoHandle handle) {
        if (!isCompatible(handle.getClass())) {
            throw new IllegalArgumentException("a Weft event loop serves WeftChannel and WeftServerChannel, not "
                    + handle.getClass().getName());
        }
        Registration registration = new Registration(this, (AbstractWeftChannel.Handle) handle);
        registrations.add(registration);
        return registration;
    }

    @Override
    public boolean isCompatible(Class<? extends IoHandle> handleType) {
        return handleType == AbstractWeftChannel.Handle.class;
    }

    @Override
    public void wakeup() {
        if (!executor.isExecutorThread(Thread.currentThread())) {
            worker.wakeUp();
        }
    }

    @Override
    public void prepareToDestroy() {
        List.copyOf(registrations).forEach(Registration::closeChannel);
    }

    /** No kernel delivers what closed channels have left, so this waits for it. {@code WEFT_CLOSE_TIMEOUT} bounds that. */
    @Override
    public void destroy() {
        try {
            for (serveAll(); unfinishedCloses > 0; serveAll()) {
                try {
                    worker.awaitProgress(FOREVER);
                } catch (WeftException failure) {
                    clearInterrupt(failure);
                }
            }
        } finally {
            worker.close();
            serveAll();
            chunks.close();
            afterDestroy.run();
        }
    }

    private void serveAll() {
        do {
            flushes.collect();
        } while (serveReady() > 0);
    }
}
