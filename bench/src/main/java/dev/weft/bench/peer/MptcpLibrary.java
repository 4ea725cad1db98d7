package dev.weft.bench.peer;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Objects;

/** Messages as bare bytes on one Multipath TCP socket, between two hosts that are the benchmark's own. */
public final class MptcpLibrary extends PollingLibrary {
    /** The environment variable that holds an address of the server. */
    public static final String SERVER_VARIABLE = "SERVER_ADDRESS";

    private static final int PORT = 13_337;

    @Override
    Connector newConnector(Traffic traffic, boolean isServer) {
        MptcpSocket socket = MptcpSocket.open();
        if (isServer) {
            // Further subflows arrive at the other addresses, and only while this socket listens.
            socket.listen(new InetSocketAddress(InetAddress.ofLiteral("0.0.0.0"), PORT));
        }
        return new Connector() {
            @Override
            public String address() {
                return Objects.requireNonNull(System.getenv(SERVER_VARIABLE));
            }

            @Override
            public Messenger connect(String peerAddress) {
                if (isServer) {
                    return new SocketMessenger(socket.accept(), traffic.size());
                }
                socket.connect(new InetSocketAddress(InetAddress.ofLiteral(peerAddress), PORT));
                return new SocketMessenger(socket, traffic.size());
            }
        };
    }

    private record SocketMessenger(MptcpSocket socket, Payload payload, MemorySegment buffer) implements Messenger {
        SocketMessenger(MptcpSocket socket, int size) {
            this(socket, new Payload(size), Arena.global().allocate(size, Traffic.PAGE));
        }

        @Override
        public void send(boolean flagged) {
            payload.write(buffer, 0, flagged);
            socket.sendFully(buffer);
        }

        @Override
        public boolean poll() {
            if (!socket.awaitInput(1)) {
                return false;
            }
            socket.receiveFully(buffer);
            return payload.check(buffer, 0);
        }
    }
}
