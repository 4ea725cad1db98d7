package dev.weft.internal.io.nio;

import dev.weft.Status;
import java.io.Closeable;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.util.Locale;

/**
 * Turns the JDK's exceptions into statuses. It gives no error number, so some causes show only in the message. Where that is
 * in another language, the class of the exception gives the usual cause.
 */
public final class NioErrors {
    private NioErrors() {}

    /** Returns the status of a failure to open, bind or connect, with the detail "{@code action}: message". */
    public static Status status(String action, Exception failure) {
        return describe(kindOf(failure), action, failure);
    }

    /** As {@link #status}, for a socket that was connected. */
    static Status ofTransfer(String action, IOException failure) {
        return describe(isSilence(failure) ? Status.TIMED_OUT : Status.CONNECTION_RESET, action, failure);
    }

    /** Tells whether the system has given up waiting for the peer's host. */
    static boolean isSilence(IOException failure) {
        return says(failure, "timed out") || isUnreachable(failure);
    }

    private static Status kindOf(Exception failure) {
        if (says(failure, "too many open files")) {
            return Status.LIMIT_EXCEEDED;
        }
        if (says(failure, "timed out")) {
            return Status.TIMED_OUT;
        }
        if (says(failure, "reset")) {
            return Status.CONNECTION_RESET;
        }
        // The JDK throws the second for an address family that the host lacks.
        if (isUnreachable(failure) || failure instanceof UnsupportedOperationException) {
            return Status.UNREACHABLE;
        }
        if (failure instanceof BindException) {
            return says(failure, "assign") || says(failure, "permission") ? Status.IO_ERROR : Status.BUSY;
        }
        return failure instanceof ConnectException ? Status.CONNECTION_REFUSED : Status.IO_ERROR;
    }

    private static boolean isUnreachable(Exception failure) {
        return failure instanceof NoRouteToHostException
                || says(failure, "unreachable")
                || says(failure, "no route")
                || says(failure, "is down");
    }

    private static boolean says(Exception failure, String words) {
        return String.valueOf(failure.getMessage()).toLowerCase(Locale.ROOT).contains(words);
    }

    private static Status describe(Status kind, String action, Exception failure) {
        return kind.withDetail(action + ": " + (failure.getMessage() == null ? failure : failure.getMessage()));
    }

    public static void closeQuietly(Closeable resource) {
        try {
            resource.close();
        } catch (IOException ignored) {
            // The system frees a descriptor even if closing it reports an error.
        }
    }
}
