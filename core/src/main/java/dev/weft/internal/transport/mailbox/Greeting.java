package dev.weft.internal.transport.mailbox;

import dev.weft.internal.transport.TransportAddress;
import dev.weft.internal.transport.ring.RingLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * The one message of the handshake, which the dialling side sends with the memory's descriptor.
 *
 * <pre>
 * 0: magic "WMBX" (4)   4: version (4)   8: length of each bulk area (4)
 * </pre>
 *
 * Its first eight bytes are also the transport's entry in a worker's address.
 */
record Greeting(int version, int bulkLength) {
    static final int LENGTH = 12;
    static final int CHECKSUM = TransportAddress.checksum("weft_mailbox");

    /** The version of bytes that are no greeting or entry at all. */
    static final int FOREIGN = 0;

    private static final int MAGIC = 0x58424D57;
    private static final int ENTRY_LENGTH = 8;

    static Greeting of(RingLayout layout) {
        return new Greeting(RingLayout.VERSION, layout.bulkLength());
    }

    /** Parses a greeting or an entry, whose missing bytes count as zeroes. */
    static Greeting parse(byte[] bytes) {
        ByteBuffer buffer = ByteBuffer.wrap(Arrays.copyOf(bytes, LENGTH)).order(ByteOrder.LITTLE_ENDIAN);
        return new Greeting(buffer.getInt(0) == MAGIC ? buffer.getInt(4) : FOREIGN, buffer.getInt(8));
    }

    /** Returns the abstract name of a worker's socket. */
    static String socketName(long uuid) {
        return "weft-mailbox-" + Long.toHexString(uuid);
    }

    byte[] toBytes() {
        return ByteBuffer.allocate(LENGTH)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(MAGIC)
                .putInt(version)
                .putInt(bulkLength)
                .array();
    }

    TransportAddress toAddress() {
        return new TransportAddress(CHECKSUM, new byte[0], Arrays.copyOf(toBytes(), ENTRY_LENGTH));
    }
}
