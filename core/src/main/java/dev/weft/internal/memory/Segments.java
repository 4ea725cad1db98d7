package dev.weft.internal.memory;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.weft.internal.foreign.Libc;
import dev.weft.internal.foreign.NativeAccess;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Objects;

/**
 * Copies between users' segments and Weft's {@link Memory}, which must not overlap. A copy throws what the JDK throws
 * for a segment that is closed, confined to another thread, too short or read-only. A long copy allows safepoints, so
 * another thread may close a shared arena when part of it is done.
 *
 * <p>Native segments of confined and automatic arenas are mostly copied by the C library, and so are long sources in shared
 * arenas. All others, and all on the portable path, are copied by the JDK. The short paths are close to the compiler's limits for inlining.
 */
public final class Segments {
    /**
     * Once a JVM has used both heap and native segments, the JDK's shared access code checks the kind at each access.
     * Branching on the exact class and casting to it lets the compiler specialise each branch again.
     */
    private static final Class<? extends MemorySegment> NATIVE = MemorySegment.NULL.getClass();

    private static final Class<? extends MemorySegment> BYTES =
            MemorySegment.ofArray(new byte[0]).getClass();

    /**
     * The class of a shared arena's scope. Holding such an arena open during a downcall takes two atomic instructions,
     * and makes closing it throw meanwhile.
     */
    private static final Class<?> SHARED = Arena.ofShared().scope().getClass();

    /** A global segment may be a mapped file. If that shrinks, the JDK's copy throws, but the C library's crashes. */
    private static final MemorySegment.Scope GLOBAL = Arena.global().scope();

    private static final VarHandle WORD =
            ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN).varHandle();

    /** From this length on, the C library's faster copy outweighs the cost of holding a shared arena open. */
    public static final int BLOCK = 4096;

    /**
     * {@code memmove} has less overhead than the JDK's copy, and overwrites whole cache lines without reading them,
     * where the JDK's loop first fetches each line from the core that read it last. Linking a downcall slows start-up,
     * so this class does it on first use.
     */
    @SuppressWarnings("restricted")
    private static final class Memmove {
        /** The extra argument keeps a segment's arena open during the call. */
        static final MethodHandle CALL = Linker.nativeLinker()
                .downcallHandle(
                        Libc.function("memmove"),
                        FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_LONG, ADDRESS),
                        Linker.Option.critical(false));
    }

    private Segments() {}

    public static void read(MemorySegment source, long offset, long target, long length) {
        if (source.getClass() != NATIVE) {
            readOther(source, offset, target, length);
        } else if (length == Long.BYTES) {
            Memory.putLong(target, (long) WORD.get(NATIVE.cast(source), offset));
        } else {
            readNative(NATIVE.cast(source), offset, target, length);
        }
    }

    public static void write(long source, MemorySegment target, long offset, long length) {
        if (target.getClass() != NATIVE) {
            writeOther(source, target, offset, length);
        } else if (length == Long.BYTES) {
            WORD.set(NATIVE.cast(target), offset, Memory.getLong(source));
        } else {
            writeNative(source, NATIVE.cast(target), offset, length);
        }
    }

    private static void readNative(MemorySegment source, long offset, long target, long length) {
        if (NativeAccess.AVAILABLE
                && isOnePiece(length)
                && (isCheapToHold(source) || (length >= BLOCK && source.scope().getClass() == SHARED))) {
            checkRange(source, offset, length);
            memmove(target, source.address() + offset, length, source);
        } else if (length > Memory.LONGEST_COPY) {
            readInPieces(source, offset, target, length);
        } else {
            MemorySegment.copy(source, offset, Memory.segmentOf(target), Memory.offsetOf(target), length);
        }
    }

    private static void writeNative(long source, MemorySegment target, long offset, long length) {
        if (NativeAccess.AVAILABLE
                && isOnePiece(length)
                && !suitsVectors(length)
                && isCheapToHold(target)
                && !target.isReadOnly()) {
            checkRange(target, offset, length);
            memmove(target.address() + offset, source, length, target);
        } else if (length > Memory.LONGEST_COPY) {
            writeInPieces(source, target, offset, length);
        } else {
            MemorySegment.copy(Memory.segmentOf(source), Memory.offsetOf(source), target, offset, length);
        }
    }

    private static void readOther(MemorySegment source, long offset, long target, long length) {
        if (length > Memory.LONGEST_COPY) {
            readInPieces(source, offset, target, length);
        } else if (source.getClass() != BYTES) {
            copyAny(source, offset, Memory.segmentOf(target), Memory.offsetOf(target), length, source.isMapped());
        } else if (length == Long.BYTES) {
            Memory.putLong(target, (long) WORD.get(BYTES.cast(source), offset));
        } else {
            MemorySegment.copy(BYTES.cast(source), offset, Memory.segmentOf(target), Memory.offsetOf(target), length);
        }
    }

    private static void writeOther(long source, MemorySegment target, long offset, long length) {
        if (length > Memory.LONGEST_COPY) {
            writeInPieces(source, target, offset, length);
        } else if (target.getClass() != BYTES) {
            copyAny(Memory.segmentOf(source), Memory.offsetOf(source), target, offset, length, target.isMapped());
        } else if (length == Long.BYTES) {
            WORD.set(BYTES.cast(target), offset, Memory.getLong(source));
        } else {
            MemorySegment.copy(Memory.segmentOf(source), Memory.offsetOf(source), BYTES.cast(target), offset, length);
        }
    }

    private static void readInPieces(MemorySegment source, long offset, long target, long length) {
        checkRange(source, offset, length);
        for (long done = 0, piece; done < length; done += piece) {
            piece = Memory.nextPiece(length - done);
            read(source, offset + done, target + done, piece);
        }
    }

    private static void writeInPieces(long source, MemorySegment target, long offset, long length) {
        checkRange(target, offset, length);
        for (long done = 0, piece; done < length; done += piece) {
            piece = Memory.nextPiece(length - done);
            write(source + done, target, offset + done, piece);
        }
    }

    /**
     * If a mapped file has shrunk, compiled code carries on past the fault and the JVM throws an {@link InternalError}
     * some time later. Returning from a native method is such a time, so calling one makes the error come from here.
     */
    private static void copyAny(
            MemorySegment source, long from, MemorySegment target, long to, long length, boolean mapped) {
        MemorySegment.copy(source, from, target, to, length);
        if (mapped) {
            var _ = Runtime.getRuntime().maxMemory();
        }
    }

    /**
     * The C library copies these lengths with the string instruction, which is slow to start on cache lines that another
     * core has just written. The JDK's vector loop takes a sixth less time.
     */
    private static boolean suitsVectors(long length) {
        return length > 2048 && length <= 24 * 1024;
    }

    /**
     * Prepares a target whose contents do not matter for a copy from this source. The JDK's loop waits for each cache line
     * that another core has read, so overwriting them first halves the time of a long copy into a mailbox.
     */
    static void prefetchTarget(MemorySegment source, long target, long length) {
        if (length >= 2 * BLOCK && length <= 16 * BLOCK && (source.getClass() != NATIVE || source.scope() == GLOBAL)) {
            Memory.overwrite(target, 0, length);
        }
    }

    /** Tells in one comparison whether a length is neither zero nor too long. */
    private static boolean isOnePiece(long length) {
        return Long.compareUnsigned(length - 1, Memory.LONGEST_COPY) < 0;
    }

    /**
     * Tells whether this thread may use a segment by its address, for as long as it keeps it reachable. No other thread can
     * close such a segment, and it is no mapped file, which could shrink.
     */
    public static boolean isStable(MemorySegment segment) {
        return NativeAccess.AVAILABLE
                && segment.getClass() == NATIVE
                && isCheapToHold(segment)
                && segment.isAccessibleBy(Thread.currentThread())
                && segment.scope().isAlive();
    }

    private static boolean isCheapToHold(MemorySegment segment) {
        MemorySegment.Scope scope = segment.scope();
        return scope != GLOBAL && scope.getClass() != SHARED;
    }

    /** Throws unless a range lies in its segment. */
    public static void checkRange(MemorySegment segment, long offset, long length) {
        long size = segment.byteSize();
        // The JDK's own check is shared by so many callers that it is not always inlined.
        if ((offset | length) < 0 || length > size - offset) {
            Objects.checkFromIndexSize(offset, length, size);
        }
    }

    private static void memmove(long target, long source, long length, MemorySegment held) {
        try {
            Memmove.CALL.invokeExact(target, source, length, held);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }
}
