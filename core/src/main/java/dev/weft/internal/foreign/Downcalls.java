package dev.weft.internal.foreign;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;

/**
 * Calls C functions whose arguments are all pointers or integers, without capturing {@code errno}. On x86-64 and
 * aarch64 Linux the first six of those travel in registers whatever their width, and a function ignores those that it
 * does not take, so one method handle serves nearly all. The caller narrows the result to its real width.
 *
 * <p>Linking a method handle of a new shape costs tens of milliseconds, so each is linked on its first use.
 */
@SuppressWarnings("restricted")
public final class Downcalls {
    private static final class SixWords {
        static final MethodHandle CALL = Linker.nativeLinker().downcallHandle(words(6));
    }

    private static final class SevenWords {
        static final MethodHandle CALL = Linker.nativeLinker().downcallHandle(words(7));
    }

    private static final class Critical {
        static final MethodHandle CALL = Linker.nativeLinker().downcallHandle(words(3), Linker.Option.critical(false));
    }

    private Downcalls() {}

    /** Describes a function that takes this many 64-bit words, and returns one. */
    public static FunctionDescriptor words(int count) {
        MemoryLayout[] arguments = new MemoryLayout[count];
        Arrays.fill(arguments, ValueLayout.JAVA_LONG);
        return FunctionDescriptor.of(ValueLayout.JAVA_LONG, arguments);
    }

    public static long call(MemorySegment function, long first, long second, long third) {
        return call(function, first, second, third, 0, 0, 0);
    }

    public static long call(
            MemorySegment function, long first, long second, long third, long fourth, long fifth, long sixth) {
        try {
            return (long) SixWords.CALL.invokeExact(function, first, second, third, fourth, fifth, sixth);
        } catch (Throwable failure) {
            throw unchecked(failure);
        }
    }

    public static long call(
            MemorySegment function,
            long first,
            long second,
            long third,
            long fourth,
            long fifth,
            long sixth,
            long seventh) {
        try {
            return (long) SevenWords.CALL.invokeExact(function, first, second, third, fourth, fifth, sixth, seventh);
        } catch (Throwable failure) {
            throw unchecked(failure);
        }
    }

    /** Calls a function that returns at once and makes no upcall. It is faster, but holds up safepoints meanwhile. */
    public static long callCritical(MemorySegment function, long first, long second, long third) {
        try {
            return (long) Critical.CALL.invokeExact(function, first, second, third);
        } catch (Throwable failure) {
            throw unchecked(failure);
        }
    }

    /** A downcall throws no checked exception, although {@code invokeExact} declares one. */
    static RuntimeException unchecked(Throwable failure) {
        if (failure instanceof Error error) {
            throw error;
        }
        return failure instanceof RuntimeException exception ? exception : new IllegalStateException(failure);
    }
}
