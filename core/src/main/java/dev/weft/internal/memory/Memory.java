package dev.weft.internal.memory;

import dev.weft.internal.foreign.Libc;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Little-endian access to memory that Weft owns, by raw address. Nothing checks an address, so a length from a peer must
 * be validated first. Users' memory is reached only through {@link Segments}.
 */
@SuppressWarnings("restricted")
public final class Memory {
    /** All of the address space. It is a constant, so that the compiler removes its checks. */
    static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private static final VarHandle BYTE = ValueLayout.JAVA_BYTE.varHandle();
    private static final VarHandle SHORT = little(ValueLayout.JAVA_SHORT_UNALIGNED);
    private static final VarHandle INT = little(ValueLayout.JAVA_INT_UNALIGNED);
    private static final VarHandle LONG = little(ValueLayout.JAVA_LONG_UNALIGNED);
    private static final VarHandle ALIGNED_LONG = little(ValueLayout.JAVA_LONG);
    private static final MemorySegment MALLOC = Libc.function("malloc");
    private static final MemorySegment MEMSET = Libc.function("memset");
    private static final MemorySegment FREE = Libc.function("free");
    private static final MemorySegment TRIM = Libc.optionalFunction("malloc_trim");

    /**
     * No address has higher bits. Masking tells the compiler so, and it then drops the bounds check from each access.
     */
    private static final long ADDRESS = Long.MAX_VALUE >>> 1;

    private static final long ALIGNED_ADDRESS = ADDRESS & -Long.BYTES;

    /**
     * A longer copy than this is cut into pieces. Neither the JDK's copy nor a critical downcall has a safepoint, so a
     * garbage collection would stall every other thread until the copy ended.
     */
    static final long LONGEST_COPY = 1 << 20;

    private Memory() {}

    private static VarHandle little(ValueLayout layout) {
        return layout.withOrder(ByteOrder.LITTLE_ENDIAN).varHandle();
    }

    private static long plain(long address) {
        assert (address & ~ADDRESS) == 0;
        return address & ADDRESS;
    }

    private static long aligned(long address) {
        assert (address & ~ALIGNED_ADDRESS) == 0;
        return address & ALIGNED_ADDRESS;
    }

    /** Returns uninitialised memory, aligned to 16 bytes, or 0 if there is none. */
    public static long allocate(long length) {
        return Libc.callLong(MALLOC, length, 0, 0, 0, 0, 0);
    }

    public static void free(long address) {
        Libc.callLong(FREE, address, 0, 0, 0, 0, 0);
    }

    /** Returns freed pages to the kernel. By itself, glibc returns only those above the last block in use. */
    public static void trim() {
        if (TRIM.address() != 0) {
            Libc.callInt(TRIM, 0, 0, 0, 0, 0);
        }
    }

    public static int getByte(long address) {
        return (byte) BYTE.get(ALL, plain(address)) & 0xFF;
    }

    public static void putByte(long address, int value) {
        BYTE.set(ALL, plain(address), (byte) value);
    }

    public static int getShort(long address) {
        return (short) SHORT.get(ALL, plain(address)) & 0xFFFF;
    }

    public static void putShort(long address, int value) {
        SHORT.set(ALL, plain(address), (short) value);
    }

    public static int getInt(long address) {
        return (int) INT.get(ALL, plain(address));
    }

    public static void putInt(long address, int value) {
        INT.set(ALL, plain(address), value);
    }

    public static long getLong(long address) {
        return (long) LONG.get(ALL, plain(address));
    }

    public static void putLong(long address, long value) {
        LONG.set(ALL, plain(address), value);
    }

    public static long getLongAcquire(long address) {
        return (long) ALIGNED_LONG.getAcquire(ALL, aligned(address));
    }

    public static void putLongRelease(long address, long value) {
        ALIGNED_LONG.setRelease(ALL, aligned(address), value);
    }

    public static long getAndSetLong(long address, long value) {
        return (long) ALIGNED_LONG.getAndSet(ALL, address, value);
    }

    public static byte[] getBytes(long address, int length) {
        byte[] bytes = new byte[length];
        MemorySegment.copy(ALL, ValueLayout.JAVA_BYTE, address, bytes, 0, length);
        return bytes;
    }

    public static void putBytes(long address, byte[] bytes) {
        MemorySegment.copy(bytes, 0, ALL, ValueLayout.JAVA_BYTE, address, bytes.length);
    }

    public static void clear(long address, long length) {
        ALL.asSlice(address, length).fill((byte) 0);
    }

    /**
     * Fills a range, in order to bring it into this core's cache for writing. From about 2 KiB the C library uses the
     * processor's string instruction, which takes whole cache lines from other cores several times faster than ordinary
     * stores do.
     */
    public static void overwrite(long address, int value, long length) {
        Libc.callLong(MEMSET, address, value, length, 0, 0, 0);
    }

    /** Returns a buffer over any range of addresses, whose user must keep to the parts that are its own. */
    public static ByteBuffer asByteBuffer(long address, int length) {
        return ALL.asSlice(address, length).asByteBuffer();
    }

    /** Returns a segment in which an offset is an address, for passing Weft's own memory where a segment is wanted. */
    public static MemorySegment everything() {
        return ALL;
    }

    /** Returns a view that lives as long as the arena, which must not outlive the memory. */
    public static MemorySegment view(long address, long length, Arena arena) {
        return MemorySegment.ofAddress(address).reinterpret(length, arena, null);
    }

    /** Copies within Weft's memory. The ranges may overlap. */
    public static void copy(long source, long target, long length) {
        if (length > LONGEST_COPY) {
            copyInPieces(source, target, length);
        } else {
            MemorySegment.copy(ALL, source, ALL, target, length);
        }
    }

    private static void copyInPieces(long source, long target, long length) {
        for (long done = 0, piece; done < length; done += piece) {
            piece = nextPiece(length - done);
            // No piece may overwrite what a later one has still to read.
            long offset = target < source ? done : length - done - piece;
            MemorySegment.copy(ALL, source + offset, ALL, target + offset, piece);
        }
    }

    /** A loop must step by this result: the compiler takes the safepoints out of one whose step is a constant. */
    static long nextPiece(long remaining) {
        return Math.min(remaining, LONGEST_COPY);
    }
}
