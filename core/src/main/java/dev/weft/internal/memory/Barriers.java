package dev.weft.internal.memory;

import dev.weft.internal.foreign.Libc;
import dev.weft.internal.foreign.Machine;
import dev.weft.internal.foreign.NativeAccess;
import java.lang.foreign.MemorySegment;

/**
 * Asymmetric fences, by {@code membarrier}: the rare side of a race makes other threads execute a full fence, so that
 * the frequent side needs none. Any thread may call any method.
 *
 * <p>It uses {@code PRIVATE_EXPEDITED}, which reaches every thread of this process. The kernel picks the processors to
 * interrupt by the tasks that they are running, so that is reliable, unlike the command that reaches other processes.
 */
public final class Barriers {
    private static final MemorySegment SYSCALL = NativeAccess.AVAILABLE ? Libc.function("syscall") : MemorySegment.NULL;
    private static final long MEMBARRIER = Machine.X86 ? 324 : 283;

    private static final int QUERY = 0;

    private static final int LOCAL = 8;
    private static final int REGISTER_LOCAL = 16;

    /** Registers on first use. */
    private static final class Local {
        static final boolean REGISTERED = call(REGISTER_LOCAL) == 0;
    }

    private Barriers() {}

    /** Tells whether the kernel offers local barriers, without registering. */
    public static boolean supportsLocal() {
        int offered = call(QUERY);
        return offered > 0 && (offered & (LOCAL | REGISTER_LOCAL)) == (LOCAL | REGISTER_LOCAL);
    }

    /** Registers for local barriers once, which can take many milliseconds. Returns false if that is denied. */
    public static boolean enableLocal() {
        return Local.REGISTERED;
    }

    /** Fences every thread of this process, registering first if needed. Returns false if that is denied. */
    public static boolean local() {
        return enableLocal() && call(LOCAL) == 0;
    }

    private static int call(int command) {
        return NativeAccess.AVAILABLE ? Libc.callInt(SYSCALL, MEMBARRIER, command, 0, 0, 0) : -1;
    }
}
