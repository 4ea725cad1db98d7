package dev.weft.netty;

import dev.weft.ConnectionRequest;
import dev.weft.Endpoint;
import dev.weft.EndpointOptions;
import dev.weft.WeftException;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.FileRegion;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.SocketChannelConfig;
import io.netty.util.concurrent.PromiseCombiner;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.AlreadyBoundException;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ConnectionPendingException;
import java.nio.channels.NotYetConnectedException;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A connection that behaves like a TCP socket's channel, over the best transport that reaches the peer. It needs an
 * event loop with a {@link WeftIoHandler}, and a {@link WeftServerChannel} at the other end.
 */
public final class WeftChannel extends AbstractWeftChannel implements SocketChannel {
    private final WeftChannelConfig config = new WeftChannelConfig(this);
    private volatile @Nullable Connection connection;
    private volatile @Nullable InetSocketAddress local;
    private volatile @Nullable InetSocketAddress remote;
    private volatile boolean connected;
    private volatile boolean outputShutDown;
    private @Nullable InetSocketAddress source;
    private @Nullable ConnectionRequest unanswered;
    private @Nullable ChannelPromise registering;
    private @Nullable ConnectAttempt attempt;

    /** Makes a channel that is yet to connect. */
    public WeftChannel() {
        super(null);
    }

    /** Makes a server's child. The request is accepted at registration, by the worker of the child's own event loop. */
    WeftChannel(WeftServerChannel parent, ConnectionRequest request) {
        super(parent);
        unanswered = request;
        remote = request.remoteAddress();
        connected = true;
        config.setReceiveBufferSize(parent.config().getReceiveBufferSize());
    }

    /**
     * Returns the names of the transports in use, such as {@code mailbox} or {@code tcp}. It is empty before the
     * channel is active. Call it in the event loop.
     */
    public List<String> lanes() {
        Connection current = connection;
        return current == null ? List.of() : current.endpoint.lanes();
    }

    @Override
    public SocketChannelConfig config() {
        return config;
    }

    @Override
    public @Nullable ServerSocketChannel parent() {
        return (ServerSocketChannel) super.parent();
    }

    @Override
    public boolean isActive() {
        return connected && isOpen();
    }

    @Override
    public boolean isInputShutdown() {
        Connection current = connection;
        return !isActive() || (current != null && current.reader.isShutDown());
    }

    @Override
    public boolean isOutputShutdown() {
        return !isActive() || outputShutDown;
    }

    @Override
    public boolean isShutdown() {
        return isInputShutdown() && isOutputShutdown();
    }

    @Override
    public ChannelFuture shutdownInput() {
        return shutdownInput(newPromise());
    }

    @Override
    public ChannelFuture shutdownInput(ChannelPromise promise) {
        return whenConnected(promise, current -> {
            current.reader.shutDown();
            promise.trySuccess();
        });
    }

    @Override
    public ChannelFuture shutdownOutput() {
        return shutdownOutput(newPromise());
    }

    @Override
    public ChannelFuture shutdownOutput(ChannelPromise promise) {
        return whenConnected(promise, _ -> weftUnsafe().shutdownOutput(promise));
    }

    @Override
    public ChannelFuture shutdown() {
        return shutdown(newPromise());
    }

    @Override
    public ChannelFuture shutdown(ChannelPromise promise) {
        return whenConnected(promise, _ -> {
            PromiseCombiner both = new PromiseCombiner(eventLoop());
            both.addAll(shutdownOutput(), shutdownInput());
            both.finish(promise);
        });
    }

    private ChannelFuture whenConnected(ChannelPromise promise, Consumer<Connection> action) {
        if (!eventLoop().inEventLoop()) {
            eventLoop().execute(() -> {
                var _ = whenConnected(promise, action);
            });
        } else if (isActive()) {
            action.accept(connection());
        } else {
            promise.tryFailure(isOpen() ? new NotYetConnectedException() : new ClosedChannelException());
        }
        return promise;
    }

    @Override
    public Unsafe unsafe() {
        return weftUnsafe().interceptor;
    }

    private WeftUnsafe weftUnsafe() {
        return (WeftUnsafe) super.unsafe();
    }

    Connection connection() {
        return Objects.requireNonNull(connection);
    }

    /**
     * Tells whether bytes are waiting that the pipeline is about to read. A failed write waits for that, because it
     * usually closes the channel, which would lose what the peer sent before it went.
     */
    boolean isDraining() {
        return !isInputShutdown()
                && wantsRead()
                && connection().endpoint.stream().available() > 0;
    }

    private void notifyWrites() {
        Connection current = connection;
        if (current != null) {
            current.writer.deliveries.notifyWrites();
        }
    }

    private EndpointOptions options() {
        EndpointOptions options = EndpointOptions.DEFAULT.withReceiveLimit(config.getReceiveBufferSize());
        return source == null ? options : options.withLocalAddress(source);
    }

    /** A child's handlers start only after the handshake, as on a socket. If that fails, they read why. */
    @Override
    void finishRegistering(ChannelPromise promise) {
        if (unanswered == null) {
            promise.setSuccess();
            return;
        }
        WeftIoHandler handler = settle();
        Endpoint endpoint = handler.worker.accept(unanswered, options());
        unanswered = null;
        connection = new Connection(this, handler, endpoint);
        local = endpoint.localAddress().orElse(null);
        registering = promise;
        endpoint.flush().onCompletion(_ -> requestTurn());
    }

    @Override
    void takeTurn() {
        ChannelPromise registration = registering;
        if (registration != null) {
            registering = null;
            connection().writer.onConnected();
            registration.setSuccess();
        }
        if (attempt != null && attempt.isDone()) {
            finishConnecting(attempt);
        }
        // A write succeeds before the answer to it is read, and fails after the last bytes have been.
        notifyWrites();
        if (isActive() && connection().writer.isUnfinished()) {
            weftUnsafe().resumeWriting();
        }
        if (isActive()) {
            connection().reader.takeTurn();
        }
        notifyWrites();
    }

    private void startConnecting(InetSocketAddress server, ChannelPromise promise) {
        if (connection != null) {
            throw connected ? new AlreadyConnectedException() : new ConnectionPendingException();
        }
        WeftIoHandler handler = settle();
        Endpoint endpoint = handler.worker.connect(server, options());
        connection = new Connection(this, handler, endpoint);
        attempt = new ConnectAttempt(this, endpoint, server, promise);
    }

    private void finishConnecting(ConnectAttempt done) {
        attempt = null;
        IOException failure = done.failure();
        if (failure != null) {
            done.promise.tryFailure(failure);
            return;
        }
        local = connection().endpoint.localAddress().orElse(null);
        remote = connection().endpoint.remoteAddress().orElse(null);
        connection().writer.onConnected();
        connected = true;
        done.promise.trySuccess();
        // Even if a listener has closed the channel: its channelInactive is on the way.
        pipeline().fireChannelActive();
    }

    @Override
    void release() {
        if (unanswered != null) {
            unanswered.reject();
        }
        if (connection != null) {
            connection.close(connected ? config.getSoLinger() : 0);
        }
        if (registering != null) {
            registering.tryFailure(new ClosedChannelException());
        }
        if (attempt != null) {
            attempt.promise.tryFailure(new ClosedChannelException());
        }
    }

    @Override
    protected AbstractUnsafe newUnsafe() {
        return new WeftUnsafe();
    }

    @Override
    protected @Nullable SocketAddress localAddress0() {
        return local;
    }

    @Override
    protected @Nullable SocketAddress remoteAddress0() {
        return remote;
    }

    /** The address is taken only by the connect, which fails if it cannot be had. */
    @Override
    protected void doBind(SocketAddress address) {
        if (source != null || connection != null) {
            throw new AlreadyBoundException();
        }
        source = resolved(address);
    }

    @Override
    protected void doBeginRead() {
        readPending = true;
        Connection current = connection;
        if (current != null) {
            current.reader.onReadRequested();
        }
    }

    @Override
    protected Object filterOutboundMessage(Object message) {
        if (message instanceof ByteBuf || message instanceof FileRegion) {
            return message;
        }
        throw new UnsupportedOperationException(
                "unsupported message type: " + message.getClass().getName() + " (expected: ByteBuf, FileRegion)");
    }

    @Override
    protected void doWrite(ChannelOutboundBuffer messages) throws IOException {
        connection().writer.write(messages);
    }

    @Override
    protected void doShutdownOutput() {
        outputShutDown = true;
        connection().finish();
    }

    private final class WeftUnsafe extends AbstractUnsafe {
        final Unsafe interceptor = new WriteInterceptor(WeftChannel.this, this);

        @Override
        public void connect(SocketAddress server, @Nullable SocketAddress client, ChannelPromise promise) {
            if (promise.isDone() || !ensureOpen(promise)) {
                return;
            }
            try {
                if (client != null) {
                    doBind(client);
                }
                startConnecting(resolved(server), promise);
            } catch (WeftException failure) {
                promise.tryFailure(Failures.ofConnect(failure.status(), server));
            } catch (RuntimeException failure) {
                promise.tryFailure(failure);
            }
        }

        void resumeWriting() {
            flush0();
        }

        /** Listeners run only now, so that what they write and flush is not taken for part of this flush. */
        @Override
        protected void flush0() {
            super.flush0();
            notifyWrites();
        }

        /** The channel closes at once, but the promise may wait for the delivery of the send buffer. */
        @Override
        public void close(ChannelPromise promise) {
            int seconds = config.getSoLinger();
            if (seconds == 0
                    || !isActive()
                    || connection == null
                    || promise.isVoid()
                    || (seconds < 0 && connection().writer.hasDeliveredAll())
                    || !promise.setUncancellable()) {
                super.close(promise);
                return;
            }
            ChannelFuture delivery = connection().delivery();
            super.close(voidPromise());
            notifyWrites();
            connection().linger(seconds, delivery, promise);
        }
    }
}
