package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.PortRange;
import dev.weft.internal.config.TcpKeys;
import dev.weft.internal.io.ByteChannel;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The port on one local address at which peers connect their lanes to a worker. A client offers one before it knows
 * whether its server is native UCX and will need it. So it closes when its last key is withdrawn, unless its address
 * has been published or used.
 */
final class DataPort implements TcpListenSocket.Handler {
    /** Native UCX would take any answer for a frame. A Weft peer can tell from the address that this worker is secured. */
    private static final byte[] NO_REFUSAL = {};

    private final TcpStack stack;
    private final TcpListenSocket listener;
    private final Map<Long, Handshake> expected = new HashMap<>();
    private boolean kept;

    /** @throws WeftException if no port of the permitted range can be opened */
    DataPort(TcpStack stack, InetAddress local) {
        this.stack = stack;
        this.listener = open(local, stack.options.ports);
    }

    private TcpListenSocket open(InetAddress local, PortRange range) {
        int count = range.last() - range.first() + 1;
        // Workers that start together should not all try the same ports in the same order.
        int start = Math.floorMod(stack.host.randomLong(), count);
        for (int attempt = 0; attempt < count; attempt++) {
            int port = range.first() + (start + attempt) % count;
            try {
                return new TcpListenSocket(
                        stack, new InetSocketAddress(local, port), port != 0, NO_REFUSAL, null, this);
            } catch (WeftException failure) {
                if (!failure.status().equals(Status.BUSY)) {
                    throw failure;
                }
            }
        }
        throw new WeftException(Status.BUSY.withDetail("every port of " + local.getHostAddress() + " that "
                + stack.options.settings.describe(TcpKeys.PORT_RANGE) + " allows is in use"));
    }

    /** Keeps it open for as long as the worker lives. */
    DataPort keep() {
        kept = true;
        return this;
    }

    InetSocketAddress address() {
        return listener.address();
    }

    /** Returns a new key for a lane. It is random, so that a stranger cannot take the peer's place. */
    long expect(Handshake handshake) {
        long key;
        do {
            key = stack.host.randomLong();
        } while (key == 0 || expected.putIfAbsent(key, handshake) != null);
        return key;
    }

    void withdraw(long key) {
        expected.remove(key);
        if (expected.isEmpty() && !kept) {
            stack.ports.forget(this);
            listener.close();
        }
    }

    @Nullable
    Handshake handshakeFor(long key) {
        Handshake handshake = expected.get(key);
        kept |= handshake != null;
        return handshake;
    }

    @Override
    public void onAccepted(ByteChannel channel, InetSocketAddress from, byte[] firstBytes) {
        new HelloReader(stack, this, channel, from).start();
    }
}
