package dev.weft.internal.transport.tcp;

import dev.weft.WeftException;
import dev.weft.internal.config.Keys;
import dev.weft.internal.io.linux.Acceptor;
import dev.weft.internal.os.Descriptors;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.InetSockets;
import dev.weft.internal.os.Sockets;
import dev.weft.internal.os.TcpSockets;
import dev.weft.internal.transport.ConnectionManager;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** A listening socket, for calls or for data. It stops accepting while the waiting room is full. */
final class Door implements Acceptor.Events, ConnectionManager.ListenSocket {
    /** Takes an accepted socket. */
    interface Usher {
        /**
         * Starts serving it.
         *
         * @throws WeftException if it cannot, and then the socket is still the door's
         */
        void admit(int socket, InetSocketAddress from);
    }

    private final Network network;
    private final Usher usher;
    private final InetSocketAddress address;
    private final Acceptor acceptor;

    private Door(Network network, int socket, InetSocketAddress address, Usher usher) {
        this.network = network;
        this.usher = usher;
        this.address = address;
        this.acceptor = new Acceptor(network.poller, socket, this);
        network.doors.add(this);
    }

    /**
     * Listens on exactly this address.
     *
     * @param reuse whether the port may still be held by connections that have closed
     * @throws WeftException if it cannot
     */
    static Door open(Network network, InetSocketAddress address, boolean reuse, Usher usher) {
        InetAddress host = address.getAddress();
        int socket = network.options.openSocket(host);
        int result = socket;
        if (result >= 0) {
            if (reuse) {
                TcpSockets.reuseAddress(socket);
            }
            if (host instanceof Inet6Address && host.isAnyLocalAddress()) {
                TcpSockets.acceptBothFamilies(socket);
            }
            result = InetSockets.bind(socket, address);
        }
        if (result >= 0) {
            result = Sockets.listen(socket);
        }
        InetSocketAddress bound = result < 0 ? null : InetSockets.localAddress(socket);
        if (bound == null) {
            Descriptors.close(socket);
            throw new WeftException(Errno.status("cannot listen on " + Failures.describe(address), result));
        }
        return new Door(network, socket, new InetSocketAddress(host, bound.getPort()), usher);
    }

    @Override
    public InetSocketAddress address() {
        return address;
    }

    @Override
    public void onAccepted(int socket) {
        InetSocketAddress from = InetSockets.remoteAddress(socket);
        if (from == null) {
            // It was reset while in the backlog.
            Descriptors.close(socket);
            return;
        }
        try {
            usher.admit(socket, from);
        } catch (WeftException refused) {
            Descriptors.close(socket);
            onStalled(refused.status().detail());
        }
    }

    @Override
    public boolean hasRoom() {
        boolean full = network.waitingRoom.isFull();
        if (full) {
            network.log.warnOnce(
                    "tcp waiting room",
                    network.waitingRoom.seats() + " connections have not yet said who they are, so new ones to "
                            + Failures.describe(address) + " wait. Silent ones are dropped after "
                            + Keys.CONNECT_TIMEOUT.name() + " at the latest.");
        }
        return !full;
    }

    @Override
    public void onStalled(String reason) {
        network.log.warnRarely("tcp accept", "Connections to " + Failures.describe(address) + " must wait: " + reason);
    }

    @Override
    public void close() {
        network.doors.remove(this);
        acceptor.close();
    }
}
