package org.openucx.jucx.ucp;

import dev.weft.Status;
import dev.weft.WeftException;
import java.util.function.Supplier;
import org.openucx.jucx.UcxException;

/** Converts Weft's failures to JUCX's exceptions. */
final class Errors {
    private Errors() {}

    static System.Logger log() {
        return System.getLogger("dev.weft.jucx");
    }

    static UcxException of(Status status) {
        return wrap(status, new WeftException(status));
    }

    static UcxException invalid(String detail) {
        return of(Status.INVALID_PARAMETER.withDetail(detail));
    }

    static UcxException unsupported(String detail) {
        return of(Status.UNSUPPORTED.withDetail(detail));
    }

    /** Translates what a call into Weft threw. Exceptions from application callbacks must not come here. */
    static RuntimeException translate(RuntimeException thrown) {
        return switch (thrown) {
            case WeftException failure -> wrap(failure.status(), failure);
            case IllegalArgumentException _, IllegalStateException _, IndexOutOfBoundsException _ ->
                wrap(Status.INVALID_PARAMETER, thrown);
            default -> thrown;
        };
    }

    static <T> T translating(Supplier<T> call) {
        try {
            return call.get();
        } catch (RuntimeException thrown) {
            throw translate(thrown);
        }
    }

    private static UcxException wrap(Status status, Throwable cause) {
        UcxException exception = new UcxException(text(status), status.code());
        exception.initCause(cause);
        return exception;
    }

    /** UCX has no status for a failed authentication, and a handler gets no cause, so that message says more. */
    static String text(Status status) {
        String text = text(status.code());
        return status.equals(Status.AUTHENTICATION_FAILED) ? text + " (" + status + ")" : text;
    }

    /** Returns the text of UCX's {@code ucs_status_string}, since programs compare it. See the NOTICE file. */
    private static String text(int code) {
        return switch (code) {
            case -3 -> "Input/output error";
            case -4 -> "Out of memory";
            case -5 -> "Invalid parameter";
            case -6 -> "Destination is unreachable";
            case -7 -> "Address not valid";
            case -9 -> "Message truncated";
            case -14 -> "No such device";
            case -15 -> "Device is busy";
            case -16 -> "Request canceled";
            case -19 -> "Index out of range";
            case -20 -> "Operation timed out";
            case -21 -> "User-defined limit was reached";
            case -22 -> "Unsupported operation";
            case -23 -> "Operation rejected by remote peer";
            case -24 -> "Endpoint is not connected";
            case -25 -> "Connection reset by remote peer";
            case -80 -> "Endpoint timeout";
            default -> "Unknown error " + code;
        };
    }
}
