package dev.weft.uct.binding;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.weft.internal.memory.Memory;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.charset.StandardCharsets;
import java.util.Collections;

/**
 * Calls C functions whose arguments are all pointers or integers. On x86-64 and aarch64 the first six of those travel in
 * registers, so one shape serves all but the longest. The caller narrows the result to its real width.
 */
@SuppressWarnings("restricted")
final class Calls {
    private static final MethodHandle CALL = link(6);
    private static final MethodHandle LONG_CALL = link(7);

    private Calls() {}

    static long call(MemorySegment function, long first, long second, long third, long fourth, long fifth, long sixth) {
        try {
            return (long) CALL.invokeExact(function, first, second, third, fourth, fifth, sixth);
        } catch (RuntimeException | Error failure) {
            throw failure;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }

    static long call(
            MemorySegment function,
            long first,
            long second,
            long third,
            long fourth,
            long fifth,
            long sixth,
            long last) {
        try {
            return (long) LONG_CALL.invokeExact(function, first, second, third, fourth, fifth, sixth, last);
        } catch (RuntimeException | Error failure) {
            throw failure;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }

    static long call(MemorySegment function, long first, long second, long third) {
        return call(function, first, second, third, 0, 0, 0);
    }

    static MemorySegment functionAt(long pointer) {
        return MemorySegment.ofAddress(Memory.getLong(pointer));
    }

    static MemorySegment libc(String name) {
        return Linker.nativeLinker().defaultLookup().findOrThrow(name);
    }

    /** Describes a function that takes so many words, and returns one. */
    static FunctionDescriptor words(int arity) {
        return FunctionDescriptor.of(
                JAVA_LONG, Collections.nCopies(arity, JAVA_LONG).toArray(new MemoryLayout[0]));
    }

    private static MethodHandle link(int arity) {
        return Linker.nativeLinker().downcallHandle(words(arity));
    }

    static String string(long address) {
        int length = 0;
        while (Memory.getByte(address + length) != 0) {
            length++;
        }
        return new String(Memory.getBytes(address, length), StandardCharsets.UTF_8);
    }
}
