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
import io.netty.channel.nio.NioIoHandle;
import io.netty.util.concurrent.ThreadAwareExecutor;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Drives one {@link Worker} from one event loop. The worker's callbacks only mark channels as ready; their pipelines run
 * afterwards, outside the worker. It also serves Netty's NIO channels, such as those of a DNS resolver.
 *
 * <p>It needs Netty 4.2.5 or later. With an older one, each {@code newFactory} throws {@link IllegalStateException}.
 */
public final class WeftIoHandler implements IoHandler {
    private static final Duration FOREVER = ChronoUnit.FOREVER.getDuration();
    private static final long NO_DEADLINE = -1;

    /** A loop that never blocks discards tagged messages once in this many iterations. */
    private static final int ITERATIONS_PER_DISCARD = 16;

    private static final int MAX_HELD_BYTES = 512 * 1024;

    final Worker worker;
    final ChunkPool chunks = new ChunkPool();
    final FlushQueue flushes;
    final boolean secured;
    final PlainServers plainServers;

    private final ThreadAwareExecutor executor;
    private final Runnable afterDestroy;

    /** Each with the way to close its channel. */
    private final Map<IoRegistration, Runnable> registrations = new LinkedHashMap<>();

    private final ArrayDeque<Runnable> ready = new ArrayDeque<>();
    private final TaggedMessageDiscarder discarder;
    private int iterations;
    private int unfinishedCloses;
    private boolean mayProgressEarly;

    /** The length of the sends that have started since the last progress call, and did not complete at once. */
    private long heldBytes;

    WeftIoHandler(ThreadAwareExecutor executor, Context context, PlainServers plainServers, Runnable afterDestroy) {
        this.executor = executor;
        worker = context.newWorker();
        secured = context.config().isSecured();
        this.plainServers = plainServers;
        this.afterDestroy = afterDestroy;
        flushes = new FlushQueue(worker);
        discarder = new TaggedMessageDiscarder(worker);
    }

    /** Returns a factory with the settings of {@link Config#fromEnvironment()}. */
    public static IoHandlerFactory newFactory() {
        return newFactory(Config.fromEnvironment());
    }

    /** Returns a factory whose event loops share a context with these settings. It closes with the last of them. */
    public static IoHandlerFactory newFactory(Config config) {
        NettyVersion.check();
        return new SharedContextFactory(Objects.requireNonNull(config, "config"));
    }

    /** Returns a factory whose event loops use the caller's context. Close that only after they have terminated. */
    public static IoHandlerFactory newFactory(Context context) {
        NettyVersion.check();
        Objects.requireNonNull(context, "context");
        PlainServers plainServers = new PlainServers(System::nanoTime);
        return executor -> new WeftIoHandler(executor, context, plainServers, () -> {});
    }

    @Override
    public int run(IoHandlerContext context) {
        flushes.collect();
        if (ready.isEmpty() && context.canBlock() && discarder.discard()) {
            boolean timed = context.deadlineNanos() != NO_DEADLINE;
            awaitProgress(timed ? Duration.ofNanos(context.delayNanos(System.nanoTime())) : FOREVER);
        } else {
            worker.progress();
            if (++iterations % ITERATIONS_PER_DISCARD == 0) {
                discarder.discard();
            }
        }
        flushes.collect();
        mayProgressEarly = true;
        heldBytes = 0;
        if (!context.shouldReportActiveIoTime()) {
            return runReady();
        }
        long start = System.nanoTime();
        int count = runReady();
        context.reportActiveIoTime(System.nanoTime() - start);
        return count;
    }

    /**
     * Makes progress at once for an iteration's first write, for latency. Later writes wait for the next iteration, so
     * that many channels share one progress call.
     */
    void progressEarly() {
        if (mayProgressEarly) {
            progressInWrite();
        }
    }

    void onSendHeld(int length) {
        heldBytes += length;
    }

    /**
     * TCP holds the sends of a burst until the next progress call, to write them together. Many channels would hold so
     * much that it left the processor's cache, which costs more than the system calls that it saves.
     */
    void progressIfMuchIsHeld() {
        if (heldBytes >= MAX_HELD_BYTES) {
            progressInWrite();
        }
    }

    private void progressInWrite() {
        mayProgressEarly = false;
        heldBytes = 0;
        worker.progress();
        flushes.collect();
    }

    private void awaitProgress(Duration timeout) {
        try {
            worker.awaitProgress(timeout);
        } catch (WeftException failure) {
            if (!failure.status().equals(Status.INTERRUPTED)) {
                throw failure;
            }
            // An interrupt does not stop an event loop, and if the flag stayed set the loop would never sleep again.
            Thread.interrupted();
        }
    }

    /**
     * Runs the tasks that are queued now. New ones wait for the next iteration, so that no channel starves the others.
     */
    private int runReady() {
        int count = ready.size();
        for (int left = count; left > 0; left--) {
            ready.remove().run();
        }
        return count;
    }

    /** Queues a task for the event loop to run outside the worker. */
    void enqueue(Runnable task) {
        ready.add(task);
    }

    /** Runs an action now, or if this is another thread, soon in the event loop. */
    void inEventLoop(Runnable action) {
        if (executor.isExecutorThread(Thread.currentThread())) {
            action.run();
        } else {
            executor.execute(action);
        }
    }

    void deregister(IoRegistration registration) {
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
        if (handle instanceof NioIoHandle nio) {
            NioRegistration registration = new NioRegistration(this, nio);
            registrations.put(registration, registration::closeChannel);
            return registration;
        }
        if (!(handle instanceof AbstractWeftChannel.Handle own)) {
            throw new IllegalArgumentException("a Weft event loop serves Weft's channels and NIO's, not "
                    + handle.getClass().getName());
        }
        Registration registration = new Registration(this, own);
        registrations.put(registration, registration::closeChannel);
        return registration;
    }

    @Override
    public boolean isCompatible(Class<? extends IoHandle> handleType) {
        return handleType == AbstractWeftChannel.Handle.class || NioIoHandle.class.isAssignableFrom(handleType);
    }

    @Override
    public void wakeup() {
        if (!executor.isExecutorThread(Thread.currentThread())) {
            worker.wakeUp();
        }
    }

    @Override
    public void prepareToDestroy() {
        List.copyOf(registrations.values()).forEach(Runnable::run);
    }

    /**
     * Waits for the graceful closes of endpoints, because no kernel will deliver their remaining bytes once the worker
     * is gone. {@code WEFT_CLOSE_TIMEOUT} bounds the wait.
     */
    @Override
    public void destroy() {
        try {
            for (runAllReady(); unfinishedCloses > 0; runAllReady()) {
                awaitProgress(FOREVER);
            }
        } finally {
            worker.close();
            runAllReady();
            chunks.close();
            afterDestroy.run();
        }
    }

    private void runAllReady() {
        do {
            flushes.collect();
        } while (runReady() > 0);
    }
}
