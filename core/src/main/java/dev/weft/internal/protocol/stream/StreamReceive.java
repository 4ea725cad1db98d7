package dev.weft.internal.protocol.stream;

import dev.weft.OperationKind;
import dev.weft.Status;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.request.OperationState;
import dev.weft.internal.session.Session;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A receive from a stream. */
final class StreamReceive extends OperationState {
    final Payload payload = new Payload();

    /** Whether it waits until its buffer is full. */
    boolean fully;

    /** The reader in which it waits. */
    @Nullable
    StreamReader reader;

    private StreamReceive(DefaultRequest request) {
        super(request);
    }

    static StreamReceive begin(DefaultRequest request, Session session, boolean fully) {
        StreamReceive known = request.reuseState(StreamReceive.class);
        StreamReceive receive = known != null ? known : request.addState(new StreamReceive(request));
        request.begin(OperationKind.STREAM_RECEIVE, session, 0);
        receive.fully = fully;
        return receive;
    }

    /** Copies what fits, and returns how much that was. Bytes that meet an unusable buffer stay for the next receive. */
    long append(long source, long count) {
        long fitting = Math.min(count, remaining());
        if (!payload.write(request.length(), source, fitting)) {
            request.recordError(Payload.UNUSABLE);
            return 0;
        }
        request.setLength(request.length() + fitting);
        return fitting;
    }

    long remaining() {
        return payload.length() - request.length();
    }

    boolean hasError() {
        return !request.outcome().isOk();
    }

    /** Ends it with this status, unless it has an error already. */
    void complete(Status outcome) {
        request.recordError(outcome);
        payload.release();
        request.complete();
    }

    @Override
    protected void cancel() {
        Objects.requireNonNull(reader).finish(this, Status.CANCELLED);
    }
}
