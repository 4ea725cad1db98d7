package dev.weft.internal.transport.tcp;

import dev.weft.WeftException;
import dev.weft.internal.config.Keys;
import dev.weft.internal.io.ByteChannel;
import dev.weft.internal.io.ServerChannel;
import dev.weft.internal.transport.ConnectionManager;
import dev.weft.internal.util.SocketAddresses;
import java.net.InetSocketAddress;

/** The socket of a listener or a data port. It stops accepting while {@link PendingAccepts} is full. */
final class TcpListenSocket implements ServerChannel.Handler, ConnectionManager.ListenSocket {
    /** Takes an accepted channel. */
    interface Handler {
        /** Starts serving it, or throws a {@link WeftException}, after which the caller closes it. */
        void onAccepted(ByteChannel channel, InetSocketAddress from);
    }

    private final TcpStack stack;
    private final Handler handler;
    private final ServerChannel server;

    /**
     * Listens on exactly this address.
     *
     * @throws WeftException if it cannot
     */
    TcpListenSocket(TcpStack stack, InetSocketAddress address, boolean reuseAddress, Handler handler) {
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
        try {
            handler.onAccepted(channel, from);
        } catch (WeftException refused) {
            channel.close();
            onStalled(refused.status().detail());
        }
    }

    @Override
    public boolean hasRoom() {
        boolean full = stack.pendingAccepts.isFull();
        if (full) {
            stack.log.warnOnce(
                    "tcp pending accepts",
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
    }
}
