package dev.weft.internal.os;

import dev.weft.internal.foreign.Libc;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import java.lang.foreign.MemorySegment;

/** Calls on any kind of descriptor. A failure is a negated {@link Errno}. */
public final class Descriptors {
    /** {@code O_NONBLOCK | O_CLOEXEC}, which sockets, event counters and timers all take when they are made. */
    static final int NONBLOCKING_PRIVATE = 0x800 | 0x80000;

    /**
     * How many descriptors below the limit sockets leave free. A JVM that cannot open a file fails to load classes,
     * time zones and its logging, and never retries.
     */
    private static final int RESERVE = 8;

    private static final int O_CLOEXEC = 0x80000;
    private static final int F_DUPFD_CLOEXEC = 1030;
    private static final int RLIMIT_NOFILE = 7;
    private static final MemorySegment CLOSE = Libc.function("close");
    private static final MemorySegment DUP3 = Libc.function("dup3");
    private static final MemorySegment READ = Libc.function("read");
    private static final MemorySegment WRITE = Libc.function("write");
    private static final MemorySegment FCNTL = Libc.function("fcntl");
    private static final MemorySegment GETRLIMIT = Libc.function("getrlimit");

    private Descriptors() {}

    /** Closes a descriptor, unless it is negative. Linux frees it whatever the call returns. */
    public static void close(int descriptor) {
        if (descriptor >= 0) {
            Libc.callInt(CLOSE, descriptor, 0, 0, 0, 0);
        }
    }

    /** Makes an open descriptor refer to the same thing as another, in one step. */
    public static int duplicate(int source, int target) {
        return Libc.callInt(DUP3, source, target, O_CLOEXEC, 0, 0);
    }

    /** Returns a second descriptor for the same file. */
    public static int duplicate(int source) {
        return Libc.callInt(FCNTL, source, F_DUPFD_CLOEXEC, 0, 0, 0);
    }

    public static long read(int descriptor, long address, long length) {
        return Libc.callLong(READ, descriptor, address, length, 0, 0, 0);
    }

    public static long write(int descriptor, long address, long length) {
        return Libc.callLong(WRITE, descriptor, address, length, 0, 0, 0);
    }

    /**
     * Tells whether the next descriptor would come out of the reserve. The kernel always allocates the lowest free one.
     */
    static boolean areScarce(int anyOpen) {
        int next = duplicate(anyOpen);
        close(next);
        return isReserved(next);
    }

    static boolean isReserved(int descriptor) {
        return descriptor >= limit() - RESERVE;
    }

    /** Returns how many descriptors this process may have. */
    public static long limit() {
        try (Scratch limits = Scratch.of(2 * Long.BYTES)) {
            Libc.callInt(GETRLIMIT, RLIMIT_NOFILE, limits.address(), 0, 0, 0);
            return Memory.getLong(limits.address());
        }
    }
}
