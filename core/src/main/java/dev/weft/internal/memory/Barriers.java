package dev.weft.internal.memory;

import dev.weft.internal.foreign.Libc;
import dev.weft.internal.foreign.Machine;
import java.lang.foreign.MemorySegment;

/**
 * Asymmetric fences, by {@code membarrier}: the rare side of a race makes other threads execute a full fence, so that
 * the frequent side needs none. Any thread may call any method.
 *
 * <p>A local barrier ({@code PRIVATE_EXPEDITED}) reaches every thread of this process. The kernel picks the processors
 * to interrupt by the tasks that they are running, so it is reliable.
 *
 * <p>A global barrier ({@code GLOBAL_EXPEDITED}) should reach every process that has registered for it, but <b>may skip
 * one</b>. Since Linux 5.4 the kernel picks processors by a cached flag, which it refreshes only when a processor
 * switches address spaces. The flag is wrong on a processor that was idle during the registration, and on one where a
 * thread of the process has just exited. A process can neither detect nor prevent that, so a caller must also be
 * correct, if slower, when the barrier has no effect.
 */
public final class Barriers {
    private static final MemorySegment SYSCALL = Libc.function("syscall");
    private static final long MEMBARRIER = Machine.X86 ? 324 : 283;

    private static final int QUERY = 0;
    private static final int GLOBAL = 2;
    private static final int REGISTER_GLOBAL = 4;
    private static final int LOCAL = 8;
    private static final int REGISTER_LOCAL = 16;

    private enum Registration {
        NOT_REQUESTED,
        REQUESTED,
        REGISTERED
    }

    private static volatile Registration globalRegistration = Registration.NOT_REQUESTED;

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
    public static synchronized void registerForGlobal() {
        if (globalRegistration == Registration.NOT_REQUESTED) {
            globalRegistration = Registration.REQUESTED;
            Thread registration = new Thread(null, null, "weft-membarrier", 0, false) {
                @Override
                public void run() {
                    if (call(REGISTER_GLOBAL) == 0) {
                        globalRegistration = Registration.REGISTERED;
                    }
                }
            };
            registration.setDaemon(true);
            try {
                registration.start();
            } catch (OutOfMemoryError noThread) {
                // An unregistered process executes its own fences, which is only slower.
                globalRegistration = Registration.NOT_REQUESTED;
            }
        }
    }

    /** Tells whether {@link #registerForGlobal()} has taken effect. */
    public static boolean isRegisteredForGlobal() {
        return globalRegistration == Registration.REGISTERED;
    }

    /** Fences the threads of registered processes, though it may skip some. Returns false if it is denied. */
    public static boolean global() {
        return call(GLOBAL) == 0;
    }

    private static boolean supports(int commands) {
        int offered = call(QUERY);
        return offered > 0 && (offered & commands) == commands;
    }

    private static int call(int command) {
        return Libc.callInt(SYSCALL, MEMBARRIER, command, 0, 0, 0);
    }
}
