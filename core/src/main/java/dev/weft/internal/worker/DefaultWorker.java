package dev.weft.internal.worker;

import dev.weft.ActiveMessage;
import dev.weft.ChannelWatch;
import dev.weft.CompletionQueue;
import dev.weft.ConnectionRequest;
import dev.weft.Counter;
import dev.weft.Endpoint;
import dev.weft.EndpointOptions;
import dev.weft.Listener;
import dev.weft.PlainSocket;
import dev.weft.ReceiveBatch;
import dev.weft.Region;
import dev.weft.Request;
import dev.weft.SegmentList;
import dev.weft.Snapshot;
import dev.weft.TaggedMessage;
import dev.weft.Worker;
import dev.weft.WorkerAddress;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.protocol.tag.DefaultReceiveBatch;
import dev.weft.internal.protocol.tag.DirectReceive;
import dev.weft.internal.protocol.tag.TagMatcher;
import dev.weft.internal.request.DefaultCompletionQueue;
import dev.weft.internal.request.DefaultCounter;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.request.OwnershipGuard;
import dev.weft.internal.request.Requests;
import dev.weft.internal.session.Flushes;
import dev.weft.internal.session.WorkerFlush;
import dev.weft.internal.transport.PlainClients;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.channels.SelectableChannel;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** A {@link Worker}. */
public final class DefaultWorker implements Worker {
    private final Engine engine;
    private final Requests requests;
    private final OwnershipGuard guard;
    private final Progress progress;
    private final TagMatcher tags;
    private final DirectReceive direct;
    private final Consumer<DefaultWorker> onClose;
    private volatile @Nullable Runnable closer;

    DefaultWorker(Engine engine, Consumer<DefaultWorker> onClose) {
        this.engine = engine;
        this.onClose = onClose;
        requests = engine.requests;
        guard = requests.guard;
        progress = engine.progress;
        tags = engine.tags;
        direct = tags.direct;
    }

    /** Returns how long a wait polls before it sleeps. Any thread may call it. */
    public long spinNanos() {
        return progress.spinNanos;
    }

    WorkerObserver observer() {
        return engine.observer;
    }

    public Clients clients() {
        return engine.clients;
    }

    /** Has the context close this worker by closing whatever drives it. */
    public void closeThrough(Runnable driver) {
        closer = driver;
    }

    boolean isOnItsOwnThread() {
        return closer != null && Thread.currentThread().equals(guard.owner());
    }

    void closeWithContext() {
        Objects.requireNonNullElse(closer, this::close).run();
    }

    @Override
    public int progress() {
        OwnershipGuard.Token token = guard.enter();
        try {
            return progress.run();
        } finally {
            token.exit();
        }
    }

    @Override
    public boolean awaitProgress(Duration timeout) {
        OwnershipGuard.Token token = guard.enter();
        try {
            return progress.await(null, timeout, true);
        } finally {
            token.exit();
        }
    }

    @Override
    public boolean await(BooleanSupplier condition, Duration timeout) {
        return engine.await(Objects.requireNonNull(condition, "condition"), timeout, false);
    }

    @Override
    public boolean arm() {
        OwnershipGuard.Token token = guard.enter();
        try {
            return progress.arm();
        } finally {
            token.exit();
        }
    }

    @Override
    public int descriptor() {
        return guard.call(engine.fabric.loop()::descriptor);
    }

    @Override
    public void wakeUp() {
        progress.wakeUp();
    }

    @Override
    public void execute(Runnable task) {
        progress.execute(task);
    }

    @Override
    public WorkerAddress address() {
        return guard.call(engine.connector::address);
    }

    @Override
    public Listener listen(InetSocketAddress address, Consumer<ConnectionRequest> handler) {
        return guard.call(() -> engine.connector.listen(address, handler));
    }

    @Override
    public Listener listen(
            InetSocketAddress address,
            Consumer<ConnectionRequest> handler,
            Consumer<PlainSocket> plainHandler,
            Duration silence) {
        Objects.requireNonNull(plainHandler, "plainHandler");
        long nanos = TimeUnit.NANOSECONDS.convert(silence);
        if (nanos < PlainClients.SHORTEST_SILENCE_NANOS) {
            throw new IllegalArgumentException("the silence must be at least 50 ms, not " + silence);
        }
        return guard.call(() -> engine.connector.listen(
                address, handler, nanos, client -> plainHandler.accept(new DefaultPlainSocket(client))));
    }

    @Override
    public PlainSocket connectPlain(InetSocketAddress remote, @Nullable InetSocketAddress local, IntConsumer onReady) {
        return guard.call(() -> new DefaultPlainSocket(engine, remote, local, onReady));
    }

    @Override
    public ChannelWatch watch(SelectableChannel channel, IntConsumer onReady) {
        return guard.call(() -> new DefaultChannelWatch(engine, channel, onReady));
    }

    Engine engine() {
        return engine;
    }

    @Override
    public Endpoint accept(ConnectionRequest request) {
        return accept(request, EndpointOptions.DEFAULT);
    }

    @Override
    public Endpoint accept(ConnectionRequest request, EndpointOptions options) {
        return guard.call(() -> {
            DefaultEndpoint endpoint = (DefaultEndpoint) engine.connector.accept(request, options);
            engine.clients.add(endpoint.session);
            return endpoint;
        });
    }

    @Override
    public Endpoint connect(InetSocketAddress listener) {
        return connect(listener, EndpointOptions.DEFAULT);
    }

    @Override
    public Endpoint connect(InetSocketAddress listener, EndpointOptions options) {
        return guard.call(() -> engine.connector.connect(listener, options));
    }

    @Override
    public Endpoint connect(WorkerAddress worker) {
        return connect(worker, EndpointOptions.DEFAULT);
    }

    @Override
    public Endpoint connect(WorkerAddress worker, EndpointOptions options) {
        return guard.call(() -> engine.connector.connect(worker, options));
    }

    @Override
    public Request newRequest() {
        return requests.newRequest();
    }

    @Override
    public Request receive(MemorySegment buffer, long tag) {
        return receive(buffer, tag, MASK_EXACT);
    }

    @Override
    public Request receive(MemorySegment buffer, long tag, long mask) {
        Request request = requests.newShortFormRequest();
        receive(buffer, 0, buffer.byteSize(), tag, mask, request);
        return request;
    }

    @Override
    public void receive(MemorySegment buffer, long offset, long length, long tag, long mask, Request request) {
        Payload.checkTarget(buffer, offset, length);
        OwnershipGuard.Token token = guard.enter();
        try {
            DefaultRequest receive = DefaultRequest.requireIdle(requests, request);
            if (!direct.tryUsual(receive, buffer, offset, length, tag, mask)) {
                tags.receive(receive, buffer, offset, length, tag, mask);
            }
        } finally {
            token.exit();
        }
    }

    @Override
    public void receive(SegmentList buffers, long tag, long mask, Request request) {
        Payload.checkTarget(buffers);
        OwnershipGuard.Token token = guard.enter();
        try {
            tags.receive(DefaultRequest.requireIdle(requests, request), buffers, tag, mask);
        } finally {
            token.exit();
        }
    }

    @Override
    public boolean probe(long tag, long mask, Request result) {
        OwnershipGuard.Token token = guard.enter();
        try {
            return tags.probe(null, tag, mask, result);
        } finally {
            token.exit();
        }
    }

    @Override
    public @Nullable TaggedMessage claim(long tag, long mask) {
        OwnershipGuard.Token token = guard.enter();
        try {
            return tags.claim(null, tag, mask);
        } finally {
            token.exit();
        }
    }

    @Override
    public ReceiveBatch newReceiveBatch(long tag, long mask, int capacity) {
        return new DefaultReceiveBatch(requests, tags, tag, mask, capacity);
    }

    @Override
    public @Nullable Endpoint pollStream() {
        OwnershipGuard.Token token = guard.enter();
        try {
            return engine.pollStream();
        } finally {
            token.exit();
        }
    }

    @Override
    public void onActiveMessage(int id, @Nullable Consumer<ActiveMessage> handler) {
        guard.run(() -> engine.handlers.set(id, handler));
    }

    @Override
    public void onOtherActiveMessages(@Nullable Consumer<ActiveMessage> handler) {
        guard.run(() -> engine.handlers.setFallback(handler));
    }

    @Override
    public CompletionQueue newCompletionQueue(int batchSize) {
        return new DefaultCompletionQueue(requests, batchSize);
    }

    @Override
    public CompletionQueue remoteCompletions() {
        return engine.regions.remoteCompletions();
    }

    @Override
    public Counter newCounter() {
        return new DefaultCounter(requests);
    }

    @Override
    public void countRemoteAccess(Region region, Counter reads, Counter writes) {
        guard.run(() -> engine.regions.count(region, reads, writes));
    }

    @Override
    public Request flush() {
        Request request = requests.newShortFormRequest();
        flush(request);
        return request;
    }

    @Override
    public void flush(Request request) {
        OwnershipGuard.Token token = guard.enter();
        try {
            WorkerFlush.start(engine.state, DefaultRequest.requireIdle(requests, request));
        } finally {
            token.exit();
        }
    }

    @Override
    public void fence() {
        OwnershipGuard.Token token = guard.enter();
        try {
            Flushes.fenceAll(engine.state);
        } finally {
            token.exit();
        }
    }

    @Override
    public Map<String, Long> statistics() {
        return Collections.unmodifiableMap(Statistics.of(engine));
    }

    @Override
    public Snapshot.OfWorker snapshot() {
        return engine.observer.snapshot();
    }

    @Override
    public void close() {
        OwnershipGuard.Token token = guard.enterEvenIfClosed();
        try {
            if (guard.isClosed()) {
                return;
            }
            if (progress.isRunning()) {
                progress.afterRound(this::close);
            } else {
                engine.shutDown();
                Monitor.remove(engine.observer);
                onClose.accept(this);
            }
        } finally {
            token.exit();
        }
    }
}
