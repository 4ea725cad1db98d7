package dev.weft.internal.session;

import dev.weft.Status;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.request.DefaultRequest;

/** An operation that moves bytes to or from a user's buffer. */
public abstract class Transfer extends Operation {
    public final Payload payload = new Payload();

    protected Transfer(DefaultRequest request) {
        super(request);
    }

    /** Returns the bytes that have been sent or placed so far. */
    public final long transferred() {
        return request.length();
    }

    public final void setTransferred(long count) {
        request.setLength(count);
    }

    public final void addTransferred(long count) {
        request.setLength(request.length() + count);
    }

    /** Returns the bytes of the buffer that are left. */
    public final long remaining() {
        return payload.length() - request.length();
    }

    /** Returns how much of a message fits in the buffer, and records a truncation if that is not all of it. */
    public final long fit(long messageLength) {
        long capacity = payload.length();
        if (messageLength <= capacity) {
            return messageLength;
        }
        request.setOverflow(messageLength - capacity);
        recordError(
                Status.TRUNCATED.withDetail("a message of " + messageLength + " bytes met a buffer of " + capacity));
        return capacity;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    protected Status explain(Status reason) {
        return reason == Payload.UNUSABLE ? payload.whyUnusable() : reason;
    }

    @Override
    public void complete() {
        payload.release();
        super.complete();
    }
}
