package dev.weft.internal.session;

import dev.weft.OperationKind;
import dev.weft.Status;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.request.OperationState;

/** A flush of every endpoint that is in use. It completes with the first error. */
public final class WorkerFlush extends OperationState {
    private int unfinishedParts;

    private WorkerFlush(DefaultRequest request) {
        super(request);
    }

    /** Starts one on an idle request. */
    public static void start(WorkerState worker, DefaultRequest request) {
        WorkerFlush known = request.reuseState(WorkerFlush.class);
        WorkerFlush whole = known != null ? known : request.addState(new WorkerFlush(request));
        request.begin(OperationKind.FLUSH, null, 0);
        request.recordError(worker.losses.report());
        // The extra part keeps it from completing while the others are still being started.
        whole.unfinishedParts = 1;
        for (int slot = 0; slot < worker.sessions.slots(); slot++) {
            Session session = worker.sessions.at(slot);
            if (session != null
                    && session.isEndpointExposed()
                    && !(session.isReleased() && session.flushes.isSettled())) {
                whole.unfinishedParts++;
                session.flushes.submitEvenIfClosing(Flush.begin(worker.requests.takeInternal(), session, whole));
            }
        }
        whole.onPartDone(Status.OK);
    }

    void onPartDone(Status outcome) {
        request.recordError(outcome);
        if (--unfinishedParts == 0) {
            request.complete();
        }
    }

    /** Its parts have started, so it is too late. */
    @Override
    protected void cancel() {}
}
