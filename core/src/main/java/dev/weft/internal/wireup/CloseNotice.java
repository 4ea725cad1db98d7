package dev.weft.internal.wireup;

import dev.weft.OperationKind;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Operation;
import dev.weft.internal.session.Session;
import dev.weft.internal.wire.CloseFrame;
import dev.weft.internal.wire.FrameId;

/** Sends a Weft peer the CLOSE frame, behind all other operations. */
final class CloseNotice extends Operation {
    private CloseNotice(DefaultRequest request) {
        super(request);
    }

    /** Runs a task once the frame has left this process, or the session has ended. */
    static void send(Session session, Runnable next) {
        DefaultRequest request = session.worker.requests.newRequest();
        request.onCompletion(_ -> next.run());
        CloseNotice notice = request.addState(new CloseNotice(request));
        notice.begin(OperationKind.CLOSE, session, 0);
        session.sendQueue.enqueue(notice);
    }

    @Override
    protected Flow advance(Session session) {
        long body = session.sendQueue.reserve(FrameId.CLOSE, CloseFrame.LENGTH);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        CloseFrame.write(body, session.lanes.framesRead());
        return session.sendQueue.commitUncountedAndFinish(this);
    }
}
