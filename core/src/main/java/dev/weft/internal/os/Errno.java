package dev.weft.internal.os;

import dev.weft.Status;
import dev.weft.internal.foreign.Libc;
import java.lang.foreign.MemorySegment;

/** Linux's error numbers, which x86-64 and aarch64 share. A failed call returns one of them, negated. */
public final class Errno {
    public static final int EPERM = 1;
    public static final int ENOENT = 2;
    public static final int ESRCH = 3;
    public static final int EINTR = 4;
    public static final int EBADF = 9;
    public static final int EAGAIN = 11;
    public static final int ENOMEM = 12;
    public static final int EACCES = 13;
    public static final int EFAULT = 14;
    public static final int EINVAL = 22;
    public static final int ENFILE = 23;
    public static final int EMFILE = 24;
    public static final int ENOSPC = 28;
    public static final int EPIPE = 32;
    public static final int ENOSYS = 38;
    public static final int EAFNOSUPPORT = 97;
    public static final int EADDRINUSE = 98;
    public static final int EADDRNOTAVAIL = 99;
    public static final int ENETDOWN = 100;
    public static final int ENETUNREACH = 101;
    public static final int ECONNABORTED = 103;
    public static final int ECONNRESET = 104;
    public static final int ENOBUFS = 105;
    public static final int ENOTCONN = 107;
    public static final int ETOOMANYREFS = 109;
    public static final int ETIMEDOUT = 110;
    public static final int ECONNREFUSED = 111;
    public static final int EHOSTDOWN = 112;
    public static final int EHOSTUNREACH = 113;
    public static final int EINPROGRESS = 115;

    private static final MemorySegment STRERROR = Libc.function("strerror");

    private Errno() {}

    /** Tells whether a result only means that the call should be tried again later. */
    public static boolean isTransient(long result) {
        return result == -EAGAIN || result == -EINTR;
    }

    /** Describes an error number of either sign. If a limit was reached, the text names it and how to raise it. */
    public static String text(long result) {
        int number = (int) Math.abs(result);
        return switch (number) {
            case EMFILE ->
                "too many open files: this process may have " + Descriptors.limit()
                        + " descriptors (RLIMIT_NOFILE); raise that with ulimit -n";
            case ENFILE -> "too many open files on this host; raise the sysctl fs.file-max";
            default -> Libc.string(Libc.callLong(STRERROR, number, 0, 0, 0, 0, 0));
        };
    }

    /** Returns the status for a failed call, with the detail "{@code action}: text". */
    public static Status status(String action, long result) {
        Status kind = switch ((int) Math.abs(result)) {
            case EMFILE, ENFILE, ENOSPC, ETOOMANYREFS -> Status.LIMIT_EXCEEDED;
            case ENOMEM, ENOBUFS -> Status.NO_MEMORY;
            case EADDRINUSE -> Status.BUSY;
            case ECONNREFUSED -> Status.CONNECTION_REFUSED;
            case ECONNRESET, ECONNABORTED, EPIPE, ENOTCONN -> Status.CONNECTION_RESET;
            case ETIMEDOUT -> Status.TIMED_OUT;
            case ENETDOWN, ENETUNREACH, EHOSTDOWN, EHOSTUNREACH, EAFNOSUPPORT -> Status.UNREACHABLE;
            default -> Status.IO_ERROR;
        };
        return kind.withDetail(action + ": " + text(result));
    }
}
