package dev.weft.internal.protocol.stream;

import dev.weft.OperationKind;
import dev.weft.Status;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Session;
import dev.weft.internal.session.Transfer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A receive from a stream. */
final class StreamReceive extends Transfer {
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
        receive.begin(OperationKind.STREAM_RECEIVE, session, 0);
        receive.fully = fully;
        return receive;
    }

    /** Copies what fits, and returns how much that was. Bytes that meet an unusable buffer stay for the next receive. */
    long append(long source, long count) {
        long fitting = Math.min(count, remaining());
        if (!payload.write(transferred(), source, fitting)) {
            recordError(Payload.UNUSABLE);
            return 0;
        }
        addTransferred(fitting);
        return fitting;
    }

    @Override
    protected Flow advance(Session session) {
        throw new IllegalStateException("a stream receive sends nothing");
    }

    @Override
    protected void cancel() {
        recordError(Status.CANCELLED);
        Objects.requireNonNull(reader).finish(this);
    }
}
