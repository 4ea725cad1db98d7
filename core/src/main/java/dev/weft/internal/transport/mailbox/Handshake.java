package dev.weft.internal.transport.mailbox;

import dev.weft.internal.transport.TransportAddress;
import dev.weft.internal.transport.ring.RingLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * The only message of the handshake, which the connecting side sends with the memory's descriptor.
 *
 * <pre>
 * 0: magic "WMBX" (4)   4: version (4)   8: length of each bulk area (4)
 * </pre>
 *
 * Its first eight bytes are also the transport's entry in a worker's address.
 */
record Handshake(int version, int bulkLength) {
    static final int LENGTH = 12;
    static final int CHECKSUM = TransportAddress.checksum("weft_mailbox");

    /** The version that {@link #parse} gives for bytes without the magic. */
    static final int NO_VERSION = 0;

    private static final int MAGIC = 0x58424D57;
    private static final int ENTRY_LENGTH = 8;

    static Handshake of(RingLayout layout) {
        return new Handshake(RingLayout.VERSION, layout.bulkLength());
    }

    /** Parses a handshake or an address entry. Missing bytes count as zeroes. */
    static Handshake parse(byte[] bytes) {
        ByteBuffer buffer = ByteBuffer.wrap(Arrays.copyOf(bytes, LENGTH)).order(ByteOrder.LITTLE_ENDIAN);
        return new Handshake(buffer.getInt(0) == MAGIC ? buffer.getInt(4) : NO_VERSION, buffer.getInt(8));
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
