package dev.weft.internal.transport.lifeline;

import dev.weft.internal.transport.TransportAddress;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Where a worker takes calls for one device. It is all in an entry's interface address, because connection messages
 * leave device addresses out.
 *
 * <pre>
 * version (1)   port (2)   IP address (1 + n)   the device, as in a {@link Greeting}
 * </pre>
 */
record Doorplate(InetSocketAddress socket, TransportAddress device) {
    /** Returns null if it is damaged. */
    static @Nullable Doorplate parse(byte[] bytes) {
        try {
            ByteBuffer input = Greeting.open(bytes);
            int port = Short.toUnsignedInt(input.getShort());
            InetAddress host = InetAddress.getByAddress(Greeting.readCounted(input));
            return new Doorplate(new InetSocketAddress(host, port), Greeting.readDevice(input));
        } catch (BufferUnderflowException | UnknownHostException damaged) {
            return null;
        }
    }

    byte[] toBytes() {
        ByteBuffer output = Greeting.begin().putShort((short) socket.getPort());
        Greeting.writeCounted(output, socket.getAddress().getAddress());
        Greeting.writeDevice(output, device);
        return Greeting.finish(output);
    }
}
