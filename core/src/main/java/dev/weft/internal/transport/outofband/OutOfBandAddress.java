package dev.weft.internal.transport.outofband;

import dev.weft.internal.transport.TransportAddress;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Where a worker accepts out-of-band connections for one device. All of it is in an entry's interface address, because
 * the connection manager's messages leave device addresses out.
 *
 * <pre>
 * version (1)   port (2)   IP address (1 + n)   the device, as in a {@link Hello}
 * </pre>
 */
record OutOfBandAddress(InetSocketAddress socket, TransportAddress device) {
    /** Returns null if it is damaged. */
    static @Nullable OutOfBandAddress parse(byte[] bytes) {
        try {
            ByteBuffer input = Hello.open(bytes);
            int port = Short.toUnsignedInt(input.getShort());
            InetAddress host = InetAddress.getByAddress(Hello.readCounted(input));
            return new OutOfBandAddress(new InetSocketAddress(host, port), Hello.readDevice(input));
        } catch (BufferUnderflowException | UnknownHostException damaged) {
            return null;
        }
    }

    byte[] toBytes() {
        ByteBuffer output = Hello.begin().putShort((short) socket.getPort());
        Hello.writeCounted(output, socket.getAddress().getAddress());
        Hello.writeDevice(output, device);
        return Hello.finish(output);
    }
}
