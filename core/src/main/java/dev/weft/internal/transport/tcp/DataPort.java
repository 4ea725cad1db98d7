package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.PortRange;
import dev.weft.internal.config.TcpKeys;
import dev.weft.internal.os.Entropy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where peers dial a worker's data sockets, on one local address. A client offers one before it knows whether its server
 * is native, so it closes with its last key unless a peer has come to rely on it.
 */
final class DataPort implements Door.Usher {
    private final Network network;
    private final Door door;
    private final Map<Long, TcpLane> expected = new HashMap<>();
    private boolean kept;

    /** @throws WeftException if no port of the permitted range can be opened */
    DataPort(Network network, InetAddress local) {
        this.network = network;
        this.door = open(local, network.options.ports);
    }

    private Door open(InetAddress local, PortRange range) {
        int count = range.last() - range.first() + 1;
        // Workers that start together should not all try the same ports in the same order.
        int start = Math.floorMod(Entropy.nextLong(), count);
        for (int attempt = 0; attempt < count; attempt++) {
            int port = range.first() + (start + attempt) % count;
            try {
                return Door.open(network, new InetSocketAddress(local, port), port != 0, this);
            } catch (WeftException failure) {
                if (!failure.status().equals(Status.BUSY)) {
                    throw failure;
                }
            }
        }
        throw new WeftException(Status.BUSY.withDetail("every port of " + local.getHostAddress() + " that "
                + network.options.settings.describe(TcpKeys.PORT_RANGE) + " allows is in use"));
    }

    /** Keeps it open for as long as the worker lives. */
    DataPort keep() {
        kept = true;
        return this;
    }

    InetSocketAddress address() {
        return door.address();
    }

    /** Returns a new key for a lane. It is random, so that a stranger cannot take the peer's place. */
    long expect(TcpLane lane) {
        long key;
        do {
            key = Entropy.nextLong();
        } while (key == 0 || expected.putIfAbsent(key, lane) != null);
        return key;
    }

    void withdraw(long key) {
        expected.remove(key);
        if (expected.isEmpty() && !kept) {
            network.ports.forget(this);
            door.close();
        }
    }

    @Nullable
    TcpLane laneFor(long key) {
        TcpLane lane = expected.get(key);
        kept |= lane != null;
        return lane;
    }

    @Override
    public void admit(int socket, InetSocketAddress from) {
        new Greeting(network, this, socket, from).start();
    }
}
