package dev.weft;

import org.jspecify.annotations.Nullable;

/**
 * A {@link Status} other than success. From a wait for one operation, it means that the operation has ended and its
 * buffer is free. Any thread may use it.
 */
public final class WeftException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int code;
    private final transient @Nullable Status status;

    /** Makes an exception whose message is the status. */
    public WeftException(Status status) {
        super(status.toString());
        this.code = status.code();
        this.status = status;
    }

    /** Returns the status. After deserialization it is the general one for its code. */
    public Status status() {
        return status != null ? status : Status.ofCode(code);
    }
}
