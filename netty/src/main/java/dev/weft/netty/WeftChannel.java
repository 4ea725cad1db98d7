package dev.weft.netty;

import dev.weft.ConnectionRequest;
import dev.weft.Endpoint;
import dev.weft.EndpointOptions;
import dev.weft.PlainSocket;
import dev.weft.WeftException;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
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
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A connection that behaves like a TCP socket's channel, over the best transport that reaches the peer. It needs an
 * event loop with a {@link WeftIoHandler}, and a {@link WeftServerChannel} at the other end, unless a {@link
 * WeftChannelOption} lets it use plain TCP.
 */
public final class WeftChannel extends AbstractWeftChannel implements SocketChannel {
    private final WeftChannelConfig config = new WeftChannelConfig(this);
    /** Whether any write has had a promise other than the void one, and so perhaps a listener. */
    boolean hasWrittenWithPromise;

    private volatile @Nullable Connection connection;
    private volatile @Nullable InetSocketAddress local;
    private volatile @Nullable InetSocketAddress remote;
    private volatile List<X509Certificate> peerCertificates = List.of();
    private volatile boolean connected;
    private volatile boolean outputShutDown;
    private @Nullable InetSocketAddress bindAddress;
    private @Nullable ConnectionRequest connectionRequest;
    private @Nullable PlainSocket plainClient;
    private @Nullable ChannelPromise registrationPromise;
    private @Nullable ConnectAttempt connectAttempt;

    /** Makes a channel that is yet to connect. */
    public WeftChannel() {
        super(null);
    }

    /**
     * Makes a channel that tries Weft with some servers, and falls back if one of them is not Weft's yet. It reaches all others by
     * plain TCP. It is for a framework that takes a channel factory, and has no way to set a {@link WeftChannelOption}.
     */
    public WeftChannel(Predicate<InetSocketAddress> weftServers) {
        this();
        config.setOption(WeftChannelOption.WEFT_SERVERS, weftServers);
        config.setOption(WeftChannelOption.PLAIN_FALLBACK, true);
    }

    /** Makes a server's child. The request is accepted at registration, by the worker of the child's own event loop. */
    WeftChannel(WeftServerChannel parent, ConnectionRequest request) {
        this(parent, request.remoteAddress());
        connectionRequest = request;
        peerCertificates = request.peerCertificates();
    }

    WeftChannel(WeftServerChannel parent, PlainSocket client) {
        this(parent, client.remoteAddress());
        plainClient = client;
        local = client.localAddress();
    }

    private WeftChannel(WeftServerChannel parent, InetSocketAddress client) {
        super(parent);
        remote = client;
        connected = true;
        if (parent.options().isGiven(ChannelOption.SO_RCVBUF)) {
            config.setReceiveBufferSize(parent.config().getReceiveBufferSize());
        }
    }

    /**
     * Returns the names of the transports in use, such as {@code mailbox} or {@code tcp}; or {@code plain} if the peer
     * is not Weft. It is empty before the channel is active. Call it in the event loop.
     */
    public List<String> lanes() {
        Connection current = connection;
        return current == null ? List.of() : current.lanes();
    }

    /**
     * Returns the certificates with which the peer has authenticated, its own first. A server's child has them from the
     * start, and a client once it has connected. The list is empty unless the event loop's settings have
     * {@link dev.weft.TlsOptions}. Any thread may call it.
     */
    public List<X509Certificate> peerCertificates() {
        return peerCertificates;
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
        return !isActive() || (current != null && current.input().isShutDown());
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
            current.input().shutDown();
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
     * Tells whether received bytes are waiting that the pipeline is about to read. A write reports its failure only
     * after that, because a failed write usually closes the channel, which would lose the last bytes that the peer
     * sent.
     */
    boolean hasBytesToRead() {
        return !isInputShutdown() && wantsRead() && connection().input().hasUnreadBytes();
    }

    private void notifyWrites() {
        Connection current = connection;
        if (current != null) {
            current.notifyWrites();
        }
    }

    boolean isPlain() {
        return connection instanceof PlainConnection;
    }

    void resumeWriting() {
        weftUnsafe().resumeWriting();
    }

    OptionValues options() {
        return config.values;
    }

    @Override
    void onOptionChanged() {
        if (isPlain() && eventLoop().inEventLoop()) {
            connection().onOptionChanged();
        } else if (isPlain() && isOpen()) {
            eventLoop().execute(connection()::onOptionChanged);
        }
    }

    EndpointOptions endpointOptions() {
        EndpointOptions options = EndpointOptions.DEFAULT.withReceiveLimit(config.getReceiveBufferSize());
        return bindAddress == null ? options : options.withLocalAddress(bindAddress);
    }

    /**
     * Accepts a child's connection, and completes its registration only after wire-up, as a socket's child appears only
     * after the handshake. If wire-up fails, the registration still succeeds and the reader reports the failure.
     */
    @Override
    void finishRegistering(ChannelPromise promise) {
        if (plainClient != null) {
            PlainConnection plain = new PlainConnection(this, plainClient, () -> {});
            plainClient.watch(pinToEventLoop().worker, plain);
            plainClient = null;
            connection = plain;
            plain.onConnected();
        }
        if (connectionRequest == null) {
            promise.setSuccess();
            return;
        }
        WeftIoHandler handler = pinToEventLoop();
        Endpoint endpoint = handler.worker.accept(connectionRequest, endpointOptions());
        connectionRequest = null;
        connection = new StreamConnection(this, handler, endpoint);
        local = endpoint.localAddress().orElse(null);
        registrationPromise = promise;
        endpoint.flush().onCompletion(_ -> markReady());
    }

    @Override
    void handleReady() {
        ChannelPromise registration = registrationPromise;
        if (registration != null) {
            registrationPromise = null;
            connection().onConnected();
            registration.setSuccess();
        }
        if (connectAttempt != null) {
            finishConnecting(connectAttempt);
        }
        Connection current = connection;
        if (current != null) {
            current.handleReady();
        }
    }

    private void startConnecting(InetSocketAddress server, ChannelPromise promise) {
        if (connected || connectAttempt != null) {
            throw connected ? new AlreadyConnectedException() : new ConnectionPendingException();
        }
        connectAttempt = new ConnectAttempt(this, pinToEventLoop(), server, bindAddress, promise);
    }

    private void finishConnecting(ConnectAttempt done) {
        Connection made = done.poll();
        if (made == null) {
            return;
        }
        connectAttempt = null;
        connection = made;
        local = made.localAddress();
        remote = made.remoteAddress();
        peerCertificates = made.peerCertificates();
        made.onConnected();
        connected = true;
        done.promise.trySuccess();
        // Fired even if a listener has closed the channel, because its channelInactive is still to come.
        pipeline().fireChannelActive();
    }

    @Override
    void release() {
        if (connectionRequest != null) {
            connectionRequest.reject();
        }
        if (connection != null) {
            connection.close(config.getSoLinger());
        }
        if (plainClient != null) {
            plainClient.close();
        }
        if (registrationPromise != null) {
            registrationPromise.tryFailure(new ClosedChannelException());
        }
        if (connectAttempt != null) {
            connectAttempt.abort();
            connectAttempt.promise.tryFailure(new ClosedChannelException());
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

    /** Only records the address. The connect binds it, and fails if it is in use. */
    @Override
    protected void doBind(SocketAddress address) {
        if (bindAddress != null || connected || connectAttempt != null) {
            throw new AlreadyBoundException();
        }
        bindAddress = resolved(address);
    }

    @Override
    protected void doDeregister() {
        super.doDeregister();
        if (connection != null) {
            connection.onDeregistered();
        }
    }

    @Override
    protected void doBeginRead() {
        readPending = true;
        Connection current = connection;
        if (current != null) {
            current.input().onReadRequested();
        }
    }

    @Override
    protected Object filterOutboundMessage(Object message) {
        if (message instanceof ByteBuf bytes && !bytes.isDirect() && isPlain()) {
            // As on NIO, several channels may share a heap buffer, but then not the one view of it that Netty writes
            // from.
            ByteBuf copy = alloc().ioBuffer(bytes.readableBytes())
                    .writeBytes(bytes, bytes.readerIndex(), bytes.readableBytes());
            bytes.release();
            return copy;
        }
        if (message instanceof ByteBuf || message instanceof FileRegion) {
            return message;
        }
        throw new UnsupportedOperationException(
                "unsupported message type: " + message.getClass().getName() + " (expected: ByteBuf, FileRegion)");
    }

    @Override
    protected void doWrite(ChannelOutboundBuffer messages) throws IOException {
        connection().write(messages);
    }

    @Override
    protected void doShutdownOutput() {
        outputShutDown = true;
        connection().shutdownOutput();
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
                promise.tryFailure(SocketExceptions.ofConnect(failure.status(), server));
            } catch (RuntimeException failure) {
                promise.tryFailure(failure);
            }
        }

        void resumeWriting() {
            flush0();
        }

        /**
         * Completes writes only after the flush, because Netty ignores a flush that a listener makes during another.
         */
        @Override
        protected void flush0() {
            super.flush0();
            notifyWrites();
        }

        /** The channel closes at once, but the promise may wait for the delivery of the send buffer. */
        @Override
        public void close(ChannelPromise promise) {
            int seconds = config.getSoLinger();
            Connection current = connection;
            if (!isActive()
                    || current == null
                    || promise.isVoid()
                    || !current.delaysClose(seconds)
                    || !promise.setUncancellable()) {
                super.close(promise);
            } else {
                current.closeAndLinger(() -> super.close(voidPromise()), seconds, promise);
            }
        }
    }
}
