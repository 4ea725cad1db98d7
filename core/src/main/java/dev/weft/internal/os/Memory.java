package dev.weft.internal.os;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Little-endian access to memory that Weft owns, by raw address, and copies between it and users' segments. Nothing
 * checks an address, so a length from a peer must be validated first. A user's segment is always checked by the JDK.
 */
@SuppressWarnings("restricted")
public final class Memory {
    /** A constant, so that the compiler folds its checks away. */
    private static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    /** Casting to the exact class keeps an access fast after other code has mixed heap and native segments. */
    private static final Class<? extends MemorySegment> NATIVE = ALL.getClass();

    private static final Class<? extends MemorySegment> BYTES =
            MemorySegment.ofArray(new byte[0]).getClass();
    private static final VarHandle BYTE = ValueLayout.JAVA_BYTE.varHandle();
    private static final VarHandle SHORT = little(ValueLayout.JAVA_SHORT_UNALIGNED);
    private static final VarHandle INT = little(ValueLayout.JAVA_INT_UNALIGNED);
    private static final VarHandle LONG = little(ValueLayout.JAVA_LONG_UNALIGNED);
    private static final VarHandle ALIGNED_LONG = little(ValueLayout.JAVA_LONG);
    private static final MemorySegment MALLOC = Libc.function("malloc");
    private static final MemorySegment FREE = Libc.function("free");
    private static final MemorySegment TRIM = Libc.optionalFunction("malloc_trim");

    /** Up to this many bytes, words beat the JDK's copy. Unlike it, they need source and target not to overlap. */
    private static final int FEW_WORDS = 63;

    /** From here on, a {@link BlockCopy} pays. */
    public static final int BLOCK = 4096;

    /** No address has higher bits. Saying so lets the compiler drop a bounds check, and its trap, from each access. */
    private static final long ADDRESS = Long.MAX_VALUE >>> 1;

    private static final long ALIGNED_ADDRESS = ADDRESS & -Long.BYTES;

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

    /** Returns a view that lives as long as the arena, which must not outlive the memory. */
    public static MemorySegment view(long address, long length, Arena arena) {
        return MemorySegment.ofAddress(address).reinterpret(length, arena, null);
    }

    /** Copies within Weft's memory. The ranges may overlap. */
    public static void copy(long source, long target, long length) {
        MemorySegment.copy(ALL, source, ALL, target, length);
    }

    /** Copies from a user's segment; throws what the JDK throws for one that is closed or confined. */
    public static void copy(MemorySegment source, long offset, long target, long length) {
        if (source.getClass() != NATIVE && source.isMapped()) {
            copyMapped(source, offset, ALL, target, length);
        } else if (length == Long.BYTES) {
            putLong(target, getLong(source, offset));
        } else if (length > Long.BYTES && length <= FEW_WORDS) {
            int last = (int) length - Long.BYTES;
            putLong(target + last, getLong(source, offset + last));
            for (int word = 0; word < last; word += Long.BYTES) {
                putLong(target + word, getLong(source, offset + word));
            }
        } else if (source.getClass() != NATIVE) {
            MemorySegment.copy(source, offset, ALL, target, length);
        } else if (length < BLOCK) {
            MemorySegment.copy(NATIVE.cast(source), offset, ALL, target, length);
        } else {
            BlockCopy.copy(source, offset, target, length);
        }
    }

    /** Copies to a user's segment; throws what the JDK throws for one that is closed or confined. */
    public static void copy(long source, MemorySegment target, long offset, long length) {
        if (target.getClass() != NATIVE && target.isMapped()) {
            copyMapped(ALL, source, target, offset, length);
        } else if (length == Long.BYTES) {
            putLong(target, offset, getLong(source));
        } else if (length > Long.BYTES && length <= FEW_WORDS) {
            int last = (int) length - Long.BYTES;
            putLong(target, offset + last, getLong(source + last));
            for (int word = 0; word < last; word += Long.BYTES) {
                putLong(target, offset + word, getLong(source + word));
            }
        } else if (target.getClass() != NATIVE) {
            MemorySegment.copy(ALL, source, target, offset, length);
        } else {
            MemorySegment.copy(ALL, source, NATIVE.cast(target), offset, length);
        }
    }

    /**
     * If a mapped file has shrunk, compiled code carries on past the fault and the JVM throws an {@link InternalError}
     * some time later. Returning from a native method is such a time, so calling one makes the error come from here.
     */
    private static void copyMapped(MemorySegment source, long from, MemorySegment target, long to, long length) {
        MemorySegment.copy(source, from, target, to, length);
        var _ = Runtime.getRuntime().maxMemory();
    }

    private static long getLong(MemorySegment segment, long offset) {
        if (segment.getClass() == NATIVE) {
            return (long) LONG.get(NATIVE.cast(segment), offset);
        }
        return segment.getClass() == BYTES
                ? (long) LONG.get(BYTES.cast(segment), offset)
                : (long) LONG.get(segment, offset);
    }

    private static void putLong(MemorySegment segment, long offset, long value) {
        if (segment.getClass() == NATIVE) {
            LONG.set(NATIVE.cast(segment), offset, value);
        } else if (segment.getClass() == BYTES) {
            LONG.set(BYTES.cast(segment), offset, value);
        } else {
            LONG.set(segment, offset, value);
        }
    }
}
