package dev.weft.internal.transport.tcp;

import dev.weft.internal.memory.Memory;
import dev.weft.internal.util.SocketAddresses;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The framing of a data socket, and the frames that concern the socket itself.
 *
 * <pre>
 * frame      id (1) | body length (4) | body
 * hello      magic (8) | CONN request
 * CONN       event (4), and in a request: keyed (1) | key or number (8) | the sender's listening sockaddr
 * PUT_REQ    address (8) | data length (8) | sequence number (4)
 * PUT_ACK    sequence number (4)
 * ACK_MODE   1 to have input acknowledged promptly, or 0 to end that (1); only to a Weft peer that offers it
 * </pre>
 */
final class TcpFrames {
    static final long MAGIC = 0xCAFEBABE12345678L;
    static final int HEADER_LENGTH = 5;

    static final int CONNECTION = 32;
    static final int PUT_REQUEST = 33;
    static final int PUT_ACK = 34;
    static final int KEEPALIVE = 35;
    static final int ACK_MODE = 36;

    static final int REQUEST = 1;
    static final int ACK = 2;
    static final int ACK_AND_REQUEST = 3;
    static final int FINISH = 4;

    static final int EVENT_LENGTH = 4;
    static final int KEYED_OFFSET = 4;
    static final int KEY_OFFSET = 5;
    static final int ADDRESS_OFFSET = 13;
    static final int PUT_DATA_LENGTH_OFFSET = 8;
    static final int PUT_SEQUENCE_OFFSET = 16;
    static final int PUT_REQUEST_LENGTH = 20;
    static final int PUT_ACK_LENGTH = 4;
    static final int ACK_MODE_LENGTH = 1;

    static final int HELLO_BODY_OFFSET = Long.BYTES + HEADER_LENGTH;
    static final int SHORTEST_HELLO = HELLO_BODY_OFFSET + ADDRESS_OFFSET + SocketAddresses.IPV4_LENGTH;
    static final int LONGEST_HELLO = HELLO_BODY_OFFSET + ADDRESS_OFFSET + SocketAddresses.IPV6_LENGTH;

    private TcpFrames() {}

    static int id(long frame) {
        return Memory.getByte(frame);
    }

    /** Returns the body's length, which is negative from 2 GiB. */
    static int length(long frame) {
        return Memory.getInt(frame + 1);
    }

    /** Writes a header and returns the body's address. */
    static long putHeader(long frame, int id, int length) {
        Memory.putByte(frame, id);
        Memory.putInt(frame + 1, length);
        return frame + HEADER_LENGTH;
    }

    /** Tells whether frames with this id belong to the layer above. */
    static boolean isUserFrame(int id) {
        return (id > 0 && id < CONNECTION) || (id >= 64 && id < 128);
    }

    static boolean isSocketFrame(int id) {
        return id >= CONNECTION && id <= ACK_MODE;
    }

    /** Returns the first bytes that the connecting side sends. */
    static byte[] hello(boolean keyed, long key, InetSocketAddress listening) {
        byte[] address = SocketAddresses.encode(listening);
        return ByteBuffer.allocate(HELLO_BODY_OFFSET + ADDRESS_OFFSET + address.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(MAGIC)
                .put((byte) CONNECTION)
                .putInt(ADDRESS_OFFSET + address.length)
                .putInt(REQUEST)
                .put((byte) (keyed ? 1 : 0))
                .putLong(key)
                .put(address)
                .array();
    }
}
