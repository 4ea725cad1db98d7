package dev.weft.internal.session;

import dev.weft.internal.request.DefaultRequest;

/** A transfer from a user's buffer to the peer. */
public abstract class Send extends Transfer {
    protected Send(DefaultRequest request) {
        super(request);
    }

    @Override
    protected final boolean isOutgoing() {
        return true;
    }

    @Override
    protected final long outgoingLength() {
        return payload.length();
    }
}
