package dev.weft;

import org.jspecify.annotations.Nullable;

/**
 * Reports a {@link Status} other than success. When a wait for one operation throws it, the operation has ended and its
 * buffer can be reused. Any thread may use it.
 */
public final class WeftException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int code;
    private final transient @Nullable Status status;

    /** Creates an exception whose message is the status. */
    public WeftException(Status status) {
        super(status.toString());
        this.code = status.code();
        this.status = status;
    }

    /** Returns the status. After deserialization it is the general status for its code. */
    public Status status() {
        return status != null ? status : Status.ofCode(code);
    }
}
