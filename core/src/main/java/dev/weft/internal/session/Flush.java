package dev.weft.internal.session;

import dev.weft.OperationKind;
import dev.weft.Status;
import dev.weft.internal.request.DefaultRequest;
import org.jspecify.annotations.Nullable;

/** A flush of one session. It notes how far the session had got when its turn came, so later operations cannot delay it. */
final class Flush extends Operation {
    // What it waits for: the lane's position, and the counts of remote writes, remote fetches and frames.
    long position;
    long writes;
    long fetches;
    long frames;

    /** The flush of the whole worker that this is a part of, if any. */
    private @Nullable WorkerFlush parent;

    private Flush(DefaultRequest request) {
        super(request);
    }

    static Flush begin(DefaultRequest request, Session session, @Nullable WorkerFlush parent) {
        Flush known = request.reuseState(Flush.class);
        Flush flush = known != null ? known : request.addState(new Flush(request));
        flush.begin(OperationKind.FLUSH, session, 0);
        flush.parent = parent;
        return flush;
    }

    @Override
    protected Flow advance(Session session) {
        return session.flushes.start(this);
    }

    @Override
    public void complete() {
        WorkerFlush whole = parent;
        Status outcome = request.outcome();
        parent = null;
        super.complete();
        if (whole != null) {
            whole.onPartDone(outcome);
        }
    }
}
