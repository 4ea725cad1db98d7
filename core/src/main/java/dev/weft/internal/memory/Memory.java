package dev.weft.internal.memory;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.foreign.NativeAccess;
import dev.weft.internal.util.Cleanup;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Little-endian access to memory that Weft owns, by address. Nothing checks an address, so a length from a peer must be
 * validated first. Users' memory is reached only through {@link Segments}.
 *
 * <p>On the portable path an address is not a real one, but comes from the {@link SegmentTable}.
 */
@SuppressWarnings("restricted")
public final class Memory {
    private static final boolean REAL = NativeAccess.AVAILABLE;

    /** All of the address space, if addresses are real. It is a constant, so that the compiler removes its checks. */
    private static final MemorySegment ALL = REAL ? MemorySegment.NULL.reinterpret(Long.MAX_VALUE) : MemorySegment.NULL;

    private static final VarHandle BYTE = ValueLayout.JAVA_BYTE.varHandle();
    private static final VarHandle SHORT = little(ValueLayout.JAVA_SHORT_UNALIGNED);
    private static final VarHandle INT = little(ValueLayout.JAVA_INT_UNALIGNED);
    private static final VarHandle LONG = little(ValueLayout.JAVA_LONG_UNALIGNED);
    private static final VarHandle ALIGNED_LONG = little(ValueLayout.JAVA_LONG);

    /**
     * No address has higher bits. Masking tells the compiler so, and it then drops the bounds check from each access.
     */
    private static final long ADDRESS = Long.MAX_VALUE >>> 1;

    private static final long OFFSET = REAL ? ADDRESS : SegmentTable.LONGEST_SEGMENT;

    private static final long ALIGNED_OFFSET = OFFSET & -Long.BYTES;

    /**
     * A longer copy than this is cut into pieces. Neither the JDK's copy nor a critical downcall has a safepoint, so a
     * garbage collection would stall every other thread until the copy ended.
     */
    static final long LONGEST_COPY = 1 << 20;

    private Memory() {}

    private static VarHandle little(ValueLayout layout) {
        return layout.withOrder(ByteOrder.LITTLE_ENDIAN).varHandle();
    }

    /** Returns the segment that holds an address, at {@link #offsetOf}. */
    public static MemorySegment segmentOf(long address) {
        return REAL ? ALL : SegmentTable.segmentOf(address);
    }

    public static long offsetOf(long address) {
        assert (address & ~ADDRESS) == 0;
        return address & OFFSET;
    }

    private static long aligned(long address) {
        assert (address & ~(ADDRESS & -Long.BYTES)) == 0;
        return address & ALIGNED_OFFSET;
    }

    /**
     * Makes a native segment of an automatic arena Weft's own, and returns its address. That is valid for as long as the
     * owner, which must refer to this very segment object, is reachable.
     */
    public static long adopt(Object owner, MemorySegment segment) {
        if (REAL) {
            return segment.address();
        }
        long address = SegmentTable.add(segment, true);
        if (address == 0) {
            throw new WeftException(Status.NO_MEMORY.withDetail("there are too many buffers"));
        }
        Cleanup.register(owner, () -> SegmentTable.remove(address));
        return address;
    }

    /** Returns uninitialised memory, aligned to 16 bytes, or 0 if there is none. */
    public static long allocate(long length) {
        return REAL ? LibcMemory.allocate(length) : SlabAllocator.allocate(length);
    }

    public static void free(long address) {
        if (REAL) {
            LibcMemory.free(address);
        } else {
            SlabAllocator.free(address);
        }
    }

    /** Returns freed pages to the kernel. By itself, glibc returns only those above the last block in use. */
    public static void trim() {
        if (REAL) {
            LibcMemory.trim();
        }
    }

    public static int getByte(long address) {
        return (byte) BYTE.get(segmentOf(address), offsetOf(address)) & 0xFF;
    }

    public static void putByte(long address, int value) {
        BYTE.set(segmentOf(address), offsetOf(address), (byte) value);
    }

    public static int getShort(long address) {
        return (short) SHORT.get(segmentOf(address), offsetOf(address)) & 0xFFFF;
    }

    public static void putShort(long address, int value) {
        SHORT.set(segmentOf(address), offsetOf(address), (short) value);
    }

    public static int getInt(long address) {
        return (int) INT.get(segmentOf(address), offsetOf(address));
    }

    public static void putInt(long address, int value) {
        INT.set(segmentOf(address), offsetOf(address), value);
    }

    public static long getLong(long address) {
        return (long) LONG.get(segmentOf(address), offsetOf(address));
    }

    public static void putLong(long address, long value) {
        LONG.set(segmentOf(address), offsetOf(address), value);
    }

    public static long getLongAcquire(long address) {
        return (long) ALIGNED_LONG.getAcquire(segmentOf(address), aligned(address));
    }

    public static void putLongRelease(long address, long value) {
        ALIGNED_LONG.setRelease(segmentOf(address), aligned(address), value);
    }

    public static long getAndSetLong(long address, long value) {
        return (long) ALIGNED_LONG.getAndSet(segmentOf(address), offsetOf(address), value);
    }

    public static byte[] getBytes(long address, int length) {
        byte[] bytes = new byte[length];
        MemorySegment.copy(segmentOf(address), ValueLayout.JAVA_BYTE, offsetOf(address), bytes, 0, length);
        return bytes;
    }

    public static void putBytes(long address, byte[] bytes) {
        MemorySegment.copy(bytes, 0, segmentOf(address), ValueLayout.JAVA_BYTE, offsetOf(address), bytes.length);
    }

    public static void clear(long address, long length) {
        slice(address, length).fill((byte) 0);
    }

    /**
     * Fills a range, in order to bring it into this core's cache for writing. From about 2 KiB the C library uses the
     * processor's string instruction, which takes whole cache lines from other cores several times faster than ordinary
     * stores do.
     */
    public static void overwrite(long address, int value, long length) {
        if (REAL) {
            LibcMemory.fill(address, value, length);
        } else {
            slice(address, length).fill((byte) value);
        }
    }

    /** Returns a range as a segment, which must not outlive the memory. */
    public static MemorySegment slice(long address, long length) {
        return segmentOf(address).asSlice(offsetOf(address), length);
    }

    /**
     * Returns a view that lives as long as the arena, which must not outlive the memory. On the portable path a segment cannot
     * change its arena, so the result is a copy.
     */
    public static MemorySegment view(long address, long length, Arena arena) {
        return REAL
                ? MemorySegment.ofAddress(address).reinterpret(length, arena, null)
                : arena.allocate(length, Long.BYTES).copyFrom(slice(address, length));
    }

    /** Copies within Weft's memory. The ranges may overlap. */
    public static void copy(long source, long target, long length) {
        if (length > LONGEST_COPY) {
            copyInPieces(source, target, length);
        } else {
            MemorySegment.copy(segmentOf(source), offsetOf(source), segmentOf(target), offsetOf(target), length);
        }
    }

    private static void copyInPieces(long source, long target, long length) {
        for (long done = 0, piece; done < length; done += piece) {
            piece = nextPiece(length - done);
            // No piece may overwrite what a later one has still to read.
            long offset = target < source ? done : length - done - piece;
            copy(source + offset, target + offset, piece);
        }
    }

    /** A loop must step by this result: the compiler takes the safepoints out of one whose step is a constant. */
    static long nextPiece(long remaining) {
        return Math.min(remaining, LONGEST_COPY);
    }
}
