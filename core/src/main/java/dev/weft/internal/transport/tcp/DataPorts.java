package dev.weft.internal.transport.tcp;

import dev.weft.WeftException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;

/** A worker's data ports, each opened when it is first needed. */
final class DataPorts {
    private final TcpStack stack;

    /** Keyed by text, because equal link-local addresses may be on different interfaces. */
    private final Map<String, DataPort> byAddress = new HashMap<>();

    DataPorts(TcpStack stack) {
        this.stack = stack;
    }

    /** @throws WeftException if it cannot be opened */
    DataPort on(InetAddress local) {
        DataPort port = byAddress.get(local.getHostAddress());
        if (port == null) {
            port = new DataPort(stack, local);
            byAddress.put(local.getHostAddress(), port);
        }
        return port;
    }

    void forget(DataPort port) {
        byAddress.values().remove(port);
    }

    /**
     * Returns the listening address for a numbered socket's hello. Native UCX uses it only to tell connecting peers
     * apart, so a worker without a data port there gives the socket's own address.
     */
    InetSocketAddress nameFor(InetSocketAddress socket) {
        DataPort port = byAddress.get(socket.getAddress().getHostAddress());
        return port == null ? socket : port.address();
    }
}
