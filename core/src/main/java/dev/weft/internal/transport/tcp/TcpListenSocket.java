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
import dev.weft.internal.util.SocketAddresses;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * The socket of a listener or a data port. In a secured worker, it hands a channel on only after its TLS handshake. It stops
 * accepting while {@link PendingAccepts} is full.
 */
final class TcpListenSocket implements ServerChannel.Handler, ConnectionManager.ListenSocket {
    /** Takes an accepted channel. */
    interface Handler {
        /** Starts serving it, or throws a {@link WeftException}, after which the caller closes it. */
        void onAccepted(ByteChannel channel, InetSocketAddress from);
    }

    private final TcpStack stack;
    private final Handler handler;
    private final byte[] refusal;
    private final ServerChannel server;
    private final Set<IncomingHandshake> handshakes = new LinkedHashSet<>();

    private final class IncomingHandshake implements ChannelHandshake.Handler, PendingAccepts.Entry {
        private final InetSocketAddress from;
        private final ChannelHandshake handshake;

        IncomingHandshake(Security security, ByteChannel channel, InetSocketAddress from) {
            this.from = from;
            Role role = new Role(false, stack.uuid, Objects.requireNonNullElse(channel.localAddress(), address()));
            handshake = new ChannelHandshake(
                    security, stack.loop, role, channel, SocketAddresses.describe(from), refusal, this);
            handshakes.add(this);
            stack.pendingAccepts.addStranger(this, from.getAddress());
        }

        @Override
        public void onSecured(TlsChannel channel) {
            close();
            handOn(channel, from);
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
     * @throws WeftException if it cannot
     */
    TcpListenSocket(TcpStack stack, InetSocketAddress address, boolean reuseAddress, byte[] refusal, Handler handler) {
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
        if (stack.security == null) {
            handOn(channel, from);
            return;
        }
        try {
            new IncomingHandshake(stack.security, channel, from);
        } catch (WeftException refused) {
            giveUp(channel, refused);
        }
    }

    private void handOn(ByteChannel channel, InetSocketAddress from) {
        try {
            handler.onAccepted(channel, from);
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
    }
}
