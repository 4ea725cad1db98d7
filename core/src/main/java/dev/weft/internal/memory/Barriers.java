package dev.weft.internal.memory;

import dev.weft.internal.foreign.Libc;
import dev.weft.internal.foreign.Machine;
import java.lang.foreign.MemorySegment;

/**
 * Asymmetric fences, by {@code membarrier}: the rare side of a race makes other threads execute a full fence, so that
 * the frequent side needs none. A local barrier reaches this process; a global one reaches every process that has
 * registered for it. Any thread may call any method.
 */
public final class Barriers {
    private static final MemorySegment SYSCALL = Libc.function("syscall");
    private static final long MEMBARRIER = Machine.X86 ? 324 : 283;

    private static final int QUERY = 0;
    private static final int GLOBAL = 2;
    private static final int REGISTER_GLOBAL = 4;
    private static final int LOCAL = 8;
    private static final int REGISTER_LOCAL = 16;

    private static boolean globalRequested;
    private static volatile boolean reachedByGlobal;

    /** Registers on first use. */
    private static final class Local {
        static final boolean REGISTERED = call(REGISTER_LOCAL) == 0;
    }

    private Barriers() {}

    /** Tells whether the kernel offers local barriers, without registering. */
    public static boolean supportsLocal() {
        return supports(LOCAL | REGISTER_LOCAL);
    }

    /** Registers for local barriers once, which can take many milliseconds. Returns false if that is denied. */
    public static boolean enableLocal() {
        return Local.REGISTERED;
    }

    /** Fences every thread of this process, registering first if needed. Returns false if that is denied. */
    public static boolean local() {
        return enableLocal() && call(LOCAL) == 0;
    }

    /** Tells whether this process can issue global barriers, which needs no registration. */
    public static boolean supportsGlobal() {
        return supports(GLOBAL);
    }

    /** Starts registering for the global barriers of others, on a short-lived thread because it is slow. */
    public static synchronized void acceptGlobal() {
        if (!globalRequested) {
            globalRequested = true;
            Thread registration = new Thread(null, null, "weft-membarrier", 0, false) {
                @Override
                public void run() {
                    reachedByGlobal = call(REGISTER_GLOBAL) == 0;
                }
            };
            registration.setDaemon(true);
            try {
                registration.start();
            } catch (OutOfMemoryError noThread) {
                // Until it is registered, this process just goes on with its own fences.
                globalRequested = false;
            }
        }
    }

    /** Tells whether {@link #acceptGlobal()} has taken effect. */
    public static boolean isReachedByGlobal() {
        return reachedByGlobal;
    }

    /** Fences every thread of every registered process. Returns false if that is denied. */
    public static boolean global() {
        return call(GLOBAL) == 0;
    }

    private static boolean supports(int commands) {
        int offered = call(QUERY);
        return offered > 0 && (offered & commands) == commands;
    }

    private static int call(int command) {
        return MEMBARRIER < 0 ? -1 : Libc.callInt(SYSCALL, MEMBARRIER, command, 0, 0, 0);
    }
}
