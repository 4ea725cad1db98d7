package dev.weft.internal.os;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Objects;

/**
 * Copies with the C library, which knows the processor's instruction for overwriting whole cache lines. The JDK's loop
 * first fetches each line from the core that read it last, which between distant cores takes four times as long.
 */
@SuppressWarnings("restricted")
final class BlockCopy {
    /** The extra argument keeps the source's arena open during the call. */
    private static final MethodHandle MOVE = Linker.nativeLinker()
            .downcallHandle(
                    Libc.function("memmove"),
                    FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_LONG, ADDRESS),
                    Linker.Option.critical(false));

    private BlockCopy() {}

    /** Copies from a native segment that maps no file, and throws as {@link MemorySegment#copy} does. */
    static void copy(MemorySegment source, long offset, long target, long length) {
        Objects.checkFromIndexSize(offset, length, source.byteSize());
        try {
            MOVE.invokeExact(target, source.address() + offset, length, source);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }
}
