package dev.weft.internal.transport.shared;

import dev.weft.internal.os.MemoryFiles.Identity;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * How another process finds an {@link OwnedMemory}, and knows that it has found the right one.
 *
 * <pre>
 * 0: version (1)   1: descriptor (4)   5: device (8)   13: inode (8)   21: token (8)
 * </pre>
 */
record Ticket(int descriptor, Identity file, long token) {
    private static final byte VERSION = 1;
    private static final int LENGTH = 29;

    /** Returns null for anything but a ticket of this version. */
    static @Nullable Ticket parse(byte[] bytes) {
        if (bytes.length != LENGTH || bytes[0] != VERSION) {
            return null;
        }
        ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        return new Ticket(buffer.getInt(1), new Identity(buffer.getLong(5), buffer.getLong(13)), buffer.getLong(21));
    }

    byte[] toBytes() {
        return ByteBuffer.allocate(LENGTH)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(VERSION)
                .putInt(descriptor)
                .putLong(file.device())
                .putLong(file.inode())
                .putLong(token)
                .array();
    }
}
