package dev.weft.internal.security;

import dev.weft.internal.util.SocketAddresses;
import java.net.InetSocketAddress;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * The first bytes inside TLS, which the server sends. A TLS 1.3 client finishes before the server has judged its
 * certificate, so only this tells it that it is in. A later version may append fields.
 *
 * <pre>
 * 0: length of the rest (1)   1: version (1)   2: verdict (1)   3: the server's uuid (8)   11: token (16)
 * 27: the port that it accepted on (2)   29: that IP address (1 + n), where n is 0 inside a lane
 * </pre>
 *
 * @param admitted false if the client's certificate is trusted, but is not valid now
 */
record Greeting(
        boolean admitted, long uuid, Token token, @Nullable InetSocketAddress address) {
    static final int LONGEST = 256;

    private static final int VERSION = 1;
    private static final int FIXED_LENGTH = 30;

    /**
     * Returns null if more of it is to come.
     *
     * @throws SSLException if it is damaged
     */
    static @Nullable Greeting parse(byte[] bytes) throws SSLException {
        if (bytes.length == 0 || bytes.length <= Byte.toUnsignedInt(bytes[0])) {
            return null;
        }
        try {
            ByteBuffer input = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
            if (Byte.toUnsignedInt(input.get()) != input.remaining() || input.get() == 0) {
                throw notWeft();
            }
            boolean admitted = input.get() == 0;
            long uuid = input.getLong();
            Token token = Token.read(input);
            int port = Short.toUnsignedInt(input.getShort());
            byte[] host = new byte[Byte.toUnsignedInt(input.get())];
            input.get(host);
            return new Greeting(
                    admitted,
                    uuid,
                    token,
                    host.length == 0 ? null : new InetSocketAddress(SocketAddresses.address(host, 0), port));
        } catch (BufferUnderflowException | IllegalArgumentException damaged) {
            throw notWeft();
        }
    }

    static SSLException notWeft() {
        return new SSLException("it speaks TLS, but not Weft's protocol inside it");
    }

    byte[] toBytes() {
        byte[] host = address == null ? new byte[0] : address.getAddress().getAddress();
        ByteBuffer output = ByteBuffer.allocate(FIXED_LENGTH + host.length).order(ByteOrder.LITTLE_ENDIAN);
        output.put((byte) (output.capacity() - 1)).put((byte) VERSION).put((byte) (admitted ? 0 : 1));
        token.write(output.putLong(uuid));
        return output.putShort((short) (address == null ? 0 : address.getPort()))
                .put((byte) host.length)
                .put(host)
                .array();
    }

    /**
     * Tells whether this comes from the client's own worker, though the client has connected to some other address. A worker
     * has every secret and certificate that it asks for, so TLS alone would accept that.
     */
    boolean isReflectedTo(Role client) {
        InetSocketAddress target = client.address();
        if (target == null || uuid != client.uuid()) {
            return false;
        }
        return address == null
                || address.getPort() != target.getPort()
                || !(target.getAddress().isAnyLocalAddress()
                        || target.getAddress().equals(address.getAddress()));
    }
}
