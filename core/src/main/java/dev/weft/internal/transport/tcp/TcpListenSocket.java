package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.Keys;
import dev.weft.internal.io.ByteChannel;
import dev.weft.internal.io.ServerChannel;
import dev.weft.internal.security.ChannelHandshake;
import dev.weft.internal.security.Role;
import dev.weft.internal.security.Security;
import dev.weft.internal.security.TlsChannel;
import dev.weft.internal.transport.ConnectionManager;
import dev.weft.internal.transport.PlainClients;
import dev.weft.internal.util.SocketAddresses;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The socket of a listener or a data port. In a secured worker, it hands a channel on only after its TLS handshake. It stops
 * accepting while {@link PendingAccepts} is full.
 */
final class TcpListenSocket implements ServerChannel.Handler, ConnectionManager.ListenSocket {
    /** Takes an accepted channel. */
    interface Handler {
        /**
         * Starts serving it, or throws a {@link WeftException}, after which the caller closes it.
         *
         * @param firstBytes what has been read from it already, which is nothing unless the port is shared with plain clients
         */
        void onAccepted(ByteChannel channel, InetSocketAddress from, byte[] firstBytes);
    }

    private static final byte[] NOTHING = {};

    private final TcpStack stack;
    private final @Nullable PlainClients plain;
    private final Handler handler;
    private final byte[] refusal;
    private final ServerChannel server;
    private final Set<IncomingHandshake> handshakes = new LinkedHashSet<>();
    private final Set<ClientDetector> detectors = new LinkedHashSet<>();

    private final class IncomingHandshake implements ChannelHandshake.Handler, PendingAccepts.Entry {
        private final InetSocketAddress from;
        private final ChannelHandshake handshake;

        IncomingHandshake(Security security, ByteChannel channel, InetSocketAddress from) {
            this.from = from;
            Role role = new Role(false, stack.uuid, localAddressOf(channel));
            handshake = new ChannelHandshake(
                    security, stack.loop, role, channel, SocketAddresses.describe(from), refusal, this);
            handshakes.add(this);
            stack.pendingAccepts.addStranger(this, from.getAddress());
        }

        @Override
        public void onSecured(TlsChannel channel) {
            close();
            handOn(channel, from, NOTHING);
        }

        @Override
        public void onFailed(Status reason) {
            close();
            stack.logRefusal(
                    "Refused a connection to " + SocketAddresses.describe(address()) + ": " + reason.detail(), reason);
        }

        @Override
        public boolean catchUp() {
            handshake.onReady(ByteChannel.READABLE);
            return handshake.hasKeptPeerWaiting();
        }

        @Override
        public void evict(Status reason) {
            onFailed(reason);
        }

        void close() {
            handshake.close();
            handshakes.remove(this);
            stack.pendingAccepts.remove(this);
        }
    }

    /**
     * Listens on exactly this address.
     *
     * @param refusal what a secured worker tells a client that does not use TLS
     * @param plain null if every client must speak UCX
     * @throws WeftException if it cannot
     */
    TcpListenSocket(
            TcpStack stack,
            InetSocketAddress address,
            boolean reuseAddress,
            byte[] refusal,
            @Nullable PlainClients plain,
            Handler handler) {
        this.plain = plain;
        this.refusal = refusal;
        this.stack = stack;
        this.handler = handler;
        server = stack.channels.listen(address, reuseAddress, stack.options.socket, this);
        stack.listenSockets.add(this);
    }

    @Override
    public InetSocketAddress address() {
        return server.address();
    }

    @Override
    public void onAccepted(ByteChannel channel, InetSocketAddress from) {
        if (plain == null) {
            onUcxClient(channel, from, NOTHING);
            return;
        }
        try {
            detectors.add(new ClientDetector(stack, this, plain, channel, from));
        } catch (WeftException refused) {
            giveUp(channel, refused);
        }
    }

    void onUcxClient(ByteChannel channel, InetSocketAddress from, byte[] firstBytes) {
        if (stack.security == null) {
            handOn(channel, from, firstBytes);
            return;
        }
        try {
            new IncomingHandshake(stack.security, channel, from).handshake.onInput(firstBytes);
        } catch (WeftException refused) {
            giveUp(channel, refused);
        }
    }

    InetSocketAddress localAddressOf(ByteChannel channel) {
        return Objects.requireNonNullElse(channel.localAddress(), address());
    }

    void forget(ClientDetector finished) {
        detectors.remove(finished);
    }

    private void handOn(ByteChannel channel, InetSocketAddress from, byte[] firstBytes) {
        try {
            handler.onAccepted(channel, from, firstBytes);
        } catch (WeftException refused) {
            giveUp(channel, refused);
        }
    }

    private void giveUp(ByteChannel channel, WeftException cause) {
        channel.close();
        onStalled(cause.status().detail());
    }

    @Override
    public boolean hasRoom() {
        boolean full = stack.pendingAccepts.isFull();
        if (full && stack.log.isFirst("tcp pending accepts")) {
            stack.warnOfStranger(
                    stack.pendingAccepts.capacity() + " connections have not yet said who they are, so new ones to "
                            + SocketAddresses.describe(address()) + " wait. Silent ones are dropped after "
                            + Keys.CONNECT_TIMEOUT.name() + " at the latest.");
        }
        return !full;
    }

    @Override
    public void onStalled(String reason) {
        stack.log.warnRarely(
                "tcp accept", "Connections to " + SocketAddresses.describe(address()) + " must wait: " + reason);
    }

    @Override
    public void close() {
        stack.listenSockets.remove(this);
        server.close();
        List.copyOf(handshakes).forEach(IncomingHandshake::close);
        List.copyOf(detectors).forEach(ClientDetector::close);
    }
}
