package dev.weft.internal.wire;

import dev.weft.Status;

/** Bytes from a peer violate their format or the protocol. It ends that peer's connection, and affects no other. */
public final class MalformedException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    public MalformedException(String message) {
        super(message);
    }

    public Status status() {
        return Status.PROTOCOL_ERROR.withDetail(String.valueOf(getMessage()));
    }
}
