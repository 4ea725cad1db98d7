package dev.weft.netty;

import dev.weft.ConnectionRequest;
import dev.weft.Listener;
import dev.weft.PlainSocket;
import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.Worker;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.ServerSocketChannelConfig;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.AlreadyBoundException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Listens on a socket address, and accepts {@link WeftChannel}s: of Weft's clients, and of {@linkplain
 * WeftChannelOption#PLAIN_CLIENTS plain TCP ones}. It needs an event loop with a {@link WeftIoHandler}.
 */
public final class WeftServerChannel extends AbstractWeftChannel implements ServerSocketChannel {
    /** A client that waits to be accepted. */
    private record Client(Supplier<WeftChannel> child, Runnable refusal) {}

    private final WeftServerChannelConfig config = new WeftServerChannelConfig(this);
    private final ArrayDeque<Client> backlog = new ArrayDeque<>();
    private volatile @Nullable Listener listener;

    /** Makes a channel that is yet to be bound. */
    public WeftServerChannel() {
        super(null);
    }

    @Override
    public ServerSocketChannelConfig config() {
        return config;
    }

    @Override
    public boolean isActive() {
        return listener != null && isOpen();
    }

    @Override
    protected void doBind(SocketAddress address) throws IOException {
        if (listener != null) {
            throw new AlreadyBoundException();
        }
        WeftIoHandler handler = pinToEventLoop();
        OptionValues options = config.values;
        if (handler.secured && !options.isGiven(WeftChannelOption.PLAIN_CLIENTS)) {
            options.set(WeftChannelOption.PLAIN_CLIENTS, false);
        }
        try {
            listener = listenLikeTheJdk(handler.worker, resolved(address));
        } catch (WeftException failure) {
            throw SocketExceptions.ofBind(failure.status());
        }
    }

    /** The JDK takes the IPv4 wildcard for both families, if the host has both. */
    private Listener listenLikeTheJdk(Worker worker, InetSocketAddress address) {
        if (address.getAddress().isAnyLocalAddress() && !NetUtil.isIpV4StackPreferred()) {
            try {
                return listen(worker, new InetSocketAddress(InetAddress.ofLiteral("::"), address.getPort()));
            } catch (WeftException failure) {
                if (!failure.status().equals(Status.UNREACHABLE)) {
                    throw failure;
                }
            }
        }
        return listen(worker, address);
    }

    private Listener listen(Worker worker, InetSocketAddress address) {
        Duration silence = Duration.ofMillis(options().get(WeftChannelOption.PLAIN_CLIENT_SILENCE_MILLIS));
        return options().get(WeftChannelOption.PLAIN_CLIENTS)
                ? worker.listen(address, this::onRequest, this::onPlainClient, silence)
                : worker.listen(address, this::onRequest);
    }

    private void onRequest(ConnectionRequest request) {
        offer(new Client(() -> new WeftChannel(this, request), request::reject));
    }

    private void onPlainClient(PlainSocket socket) {
        offer(new Client(() -> new WeftChannel(this, socket), socket::close));
    }

    OptionValues options() {
        return config.values;
    }

    /**
     * Applies the backlog only while the server is not reading, because unlike TCP's a rejected client does not retry.
     */
    private void offer(Client client) {
        if (!wantsRead() && backlog.size() >= config.getBacklog()) {
            client.refusal.run();
        } else {
            backlog.add(client);
            markReady();
        }
    }

    @Override
    protected void doBeginRead() {
        readPending = true;
        if (!backlog.isEmpty()) {
            markReady();
        }
    }

    @Override
    @SuppressWarnings("deprecation") // Netty's own read loops still run on RecvByteBufAllocator.Handle.
    void handleReady() {
        if (backlog.isEmpty() || !wantsRead()) {
            return;
        }
        RecvByteBufAllocator.Handle batch = unsafe().recvBufAllocHandle();
        batch.reset(config);
        do {
            readPending = false;
            batch.incMessagesRead(1);
            pipeline().fireChannelRead(backlog.remove().child.get());
        } while (!backlog.isEmpty() && batch.continueReading());
        batch.readComplete();
        pipeline().fireChannelReadComplete();
        if (!backlog.isEmpty()) {
            markReady();
        }
    }

    @Override
    void release() {
        if (listener != null) {
            listener.close();
        }
        backlog.forEach(client -> client.refusal.run());
        backlog.clear();
    }

    @Override
    protected @Nullable SocketAddress localAddress0() {
        Listener bound = listener;
        return bound == null ? null : bound.address();
    }

    @Override
    protected @Nullable SocketAddress remoteAddress0() {
        return null;
    }

    @Override
    protected Object filterOutboundMessage(Object message) {
        throw cannot("write");
    }

    @Override
    protected void doWrite(ChannelOutboundBuffer messages) {
        throw cannot("write");
    }

    @Override
    protected AbstractUnsafe newUnsafe() {
        return new AbstractUnsafe() {
            @Override
            public void connect(SocketAddress remote, @Nullable SocketAddress local, ChannelPromise promise) {
                safeSetFailure(promise, cannot("connect"));
            }
        };
    }

    private static UnsupportedOperationException cannot(String verb) {
        return new UnsupportedOperationException("a server channel cannot " + verb + "; use a WeftChannel");
    }
}
