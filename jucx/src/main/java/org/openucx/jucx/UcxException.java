package org.openucx.jucx;

import org.jspecify.annotations.Nullable;

/** A failure. Where it has a status, the message is UCX's text for it and the cause holds the details. */
public class UcxException extends RuntimeException {
    /** The same as in JUCX, so that each library can deserialize the other's exceptions. */
    private static final long serialVersionUID = 1795343608955780522L;

    /** A {@code ucs_status_t}. */
    private final int status;

    /** Makes an exception with neither message nor status. */
    public UcxException() {
        this(null);
    }

    /** Makes an exception without a status. */
    public UcxException(@Nullable String message) {
        this(message, 0);
    }

    /** Makes an exception with a {@code ucs_status_t}. */
    public UcxException(@Nullable String message, int status) {
        super(message);
        this.status = status;
    }

    /** Returns the {@code ucs_status_t}, or 0 if there is none. */
    public int getStatus() {
        return status;
    }
}
