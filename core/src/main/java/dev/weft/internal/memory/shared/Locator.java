package dev.weft.internal.memory.shared;

import dev.weft.internal.memory.Memory;
import dev.weft.internal.os.Descriptors;
import dev.weft.internal.os.Mappings;
import dev.weft.internal.os.MemoryFiles;
import dev.weft.internal.os.MemoryFiles.Identity;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * The part of a region's key by which another process finds an {@link OwnedMemory}, and checks that it is the right
 * one.
 *
 * <pre>
 * 0: version (1)   1: descriptor (4)   5: device (8)   13: inode (8)   21: token (8)
 * </pre>
 */
record Locator(int descriptor, Identity file, long token) {
    private static final byte VERSION = 1;
    private static final int LENGTH = 29;

    /** Returns null for anything but a locator of this version. */
    static @Nullable Locator parse(byte[] bytes) {
        if (bytes.length != LENGTH || bytes[0] != VERSION) {
            return null;
        }
        ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        return new Locator(buffer.getInt(1), new Identity(buffer.getLong(5), buffer.getLong(13)), buffer.getLong(21));
    }

    /** Maps the memory that a locator names, and returns the address of its {@link RegionHeader}, or 0. */
    static long map(int process, byte[] bytes, long length, boolean writable) {
        Locator locator = parse(bytes);
        long total = RegionHeader.LENGTH + length;
        if (locator == null || process <= 0 || total < RegionHeader.LENGTH) {
            return 0;
        }
        int file = MemoryFiles.openFrom(process, locator.descriptor, locator.file, writable);
        if (file < 0) {
            return 0;
        }
        long header = MemoryFiles.isSealedAt(file, total) ? Mappings.mapShared(file, total, writable) : -1;
        Descriptors.close(file);
        if (header < 0) {
            return 0;
        }
        if (Memory.getLongAcquire(header + RegionHeader.STATE) != RegionHeader.OPEN
                || Memory.getLong(header + RegionHeader.TOKEN) != locator.token) {
            Mappings.unmap(header, total);
            return 0;
        }
        return header;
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
