package dev.weft.internal.os;

import dev.weft.internal.foreign.Libc;
import dev.weft.internal.foreign.Machine;
import java.lang.foreign.MemorySegment;

/**
 * The system calls that glibc 2.17 and musl 1.1 have no function for, made by their numbers. A kernel that lacks one
 * answers {@code ENOSYS}.
 */
enum SystemCall {
    GETRANDOM(318, 278),
    MEMFD_CREATE(319, 279),
    STATX(332, 291);

    private static final MemorySegment SYSCALL = Libc.function("syscall");

    private final int number;

    SystemCall(int onX86, int onAarch64) {
        number = Machine.X86 ? onX86 : onAarch64;
    }

    /** Returns the result, or a negated {@code errno}. */
    int call(long one, long two, long three, long four, long five) {
        return (int) Libc.callLong(SYSCALL, number, one, two, three, four, five);
    }
}
