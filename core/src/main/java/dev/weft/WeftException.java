package dev.weft;

import org.jspecify.annotations.Nullable;

/** A {@link Status} other than success, where there is no request to carry it. */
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
