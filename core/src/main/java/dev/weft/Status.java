package dev.weft;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The state or result of an operation or an endpoint. Immutable. Two statuses are {@linkplain #equals equal} if they
 * are of the same kind, whatever their {@linkplain #detail() details}, so compare with {@code equals}, not {@code ==}.
 * Later releases may add kinds.
 */
public final class Status {
    /** Success. */
    public static final Status OK = new Status(0, "ok");

    /** Not done yet. */
    public static final Status IN_PROGRESS = new Status(1, "in progress");

    /** A system call failed. */
    public static final Status IO_ERROR = new Status(-3, "input/output error");

    /** The peer sent something that the protocol forbids. */
    public static final Status PROTOCOL_ERROR = new Status(-3, "protocol error");

    /** Memory ran out. */
    public static final Status NO_MEMORY = new Status(-4, "out of memory");

    /** A value is unusable, such as a misaligned atomic or an id without a handler. */
    public static final Status INVALID_PARAMETER = new Status(-5, "invalid parameter");

    /** The buffer's arena was closed, or is confined to another thread. */
    public static final Status INVALID_BUFFER = new Status(-5, "invalid buffer");

    /** The region does not permit this kind of access. */
    public static final Status ACCESS_DENIED = new Status(-5, "access denied");

    /** No transport reaches the peer. */
    public static final Status UNREACHABLE = new Status(-6, "unreachable");

    /** No open region is at that address. */
    public static final Status REGION_CLOSED = new Status(-7, "region closed");

    /** The message was longer than the buffer. */
    public static final Status TRUNCATED = new Status(-9, "truncated");

    /** The settings leave no usable transport or device. */
    public static final Status NO_DEVICE = new Status(-14, "no such device");

    /** The address is in use. */
    public static final Status BUSY = new Status(-15, "busy");

    /** The request was cancelled, or its endpoint or worker was closed locally. */
    public static final Status CANCELLED = new Status(-16, "cancelled");

    /** The waiting thread was interrupted. */
    public static final Status INTERRUPTED = new Status(-16, "interrupted");

    /** The access extends outside the region. */
    public static final Status OUT_OF_BOUNDS = new Status(-19, "out of bounds");

    /** A wait, a connect or a close timed out. */
    public static final Status TIMED_OUT = new Status(-20, "timed out");

    /** A limit was reached; the detail names it. */
    public static final Status LIMIT_EXCEEDED = new Status(-21, "limit exceeded");

    /** The peer or the transport cannot do this. */
    public static final Status UNSUPPORTED = new Status(-22, "unsupported");

    /** The listener rejected the connection, or the handler rejected the message. */
    public static final Status REJECTED = new Status(-23, "rejected");

    /**
     * A secret or certificate was not accepted, only one end is secured, or the bytes of a secured connection were changed on
     * their way.
     */
    public static final Status AUTHENTICATION_FAILED = new Status(-23, "authentication failed");

    /** The endpoint has been closed locally. */
    public static final Status NOT_CONNECTED = new Status(-24, "not connected");

    /** Nothing listens at the address. */
    public static final Status CONNECTION_REFUSED = new Status(-24, "connection refused");

    /** The peer died or aborted. A native UCX peer's graceful close looks the same. */
    public static final Status CONNECTION_RESET = new Status(-25, "connection reset");

    /** A Weft peer closed gracefully, and everything that it sent has arrived. */
    public static final Status CLOSED_BY_PEER = new Status(-25, "closed by peer");

    /** The peer ended its stream gracefully, and every byte has been received. */
    public static final Status END_OF_STREAM = new Status(-25, "end of stream");

    /** The peer's host has not responded for too long. */
    public static final Status PEER_TIMED_OUT = new Status(-80, "peer timed out");

    private static final List<Status> BY_CODE = List.of(
            OK,
            IN_PROGRESS,
            IO_ERROR,
            NO_MEMORY,
            INVALID_PARAMETER,
            UNREACHABLE,
            REGION_CLOSED,
            TRUNCATED,
            NO_DEVICE,
            BUSY,
            CANCELLED,
            OUT_OF_BOUNDS,
            TIMED_OUT,
            LIMIT_EXCEEDED,
            UNSUPPORTED,
            REJECTED,
            NOT_CONNECTED,
            CONNECTION_RESET,
            PEER_TIMED_OUT);

    private final int code;
    private final String name;
    private final String detail;

    private Status(int code, String name) {
        this(code, name, "");
    }

    private Status(int code, String name, String detail) {
        this.code = code;
        this.name = name;
        this.detail = detail;
    }

    /**
     * Returns the status for one of UCX's codes. Where several statuses share a code, it returns the most general.
     *
     * @param code from -128 to 1
     */
    public static Status ofCode(int code) {
        if (code < Byte.MIN_VALUE || code > 1) {
            throw new IllegalArgumentException("a UCX status code is from -128 to 1, not " + code);
        }
        for (Status status : BY_CODE) {
            if (status.code == code) {
                return status;
            }
        }
        return new Status(code, "UCX status " + code);
    }

    /** Returns the nearest {@code ucs_status_t}. */
    public int code() {
        return code;
    }

    /** Tells whether this is {@link #OK}. */
    public boolean isOk() {
        // The identity test decides the common case without loading a field.
        return this == OK || code == 0;
    }

    /** Returns a human-readable description of this particular case. It may be empty. */
    public String detail() {
        return detail;
    }

    /** Returns an equal status with this detail. */
    public Status withDetail(String detail) {
        return new Status(code, name, detail);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Status that && name.equals(that.name);
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }

    @Override
    public String toString() {
        return detail.isEmpty() ? name : name + ": " + detail;
    }
}
