package dev.weft.internal.session;

import dev.weft.OperationKind;
import dev.weft.internal.request.DefaultRequest;

/** A short send whose frame the lane has copied but not yet written out. It only waits for that. */
final class BufferedSend extends Operation {
    private BufferedSend(DefaultRequest request) {
        super(request);
    }

    static BufferedSend begin(DefaultRequest request, OperationKind kind, Session session, long tag, long length) {
        BufferedSend known = request.reuseState(BufferedSend.class);
        BufferedSend send = known != null ? known : request.addState(new BufferedSend(request));
        send.begin(kind, session, tag);
        request.setLength(length);
        return send;
    }

    @Override
    protected Flow advance(Session session) {
        return session.sendQueue.finish(this);
    }

    @Override
    protected boolean isOutgoing() {
        return true;
    }

    @Override
    protected long outgoingLength() {
        return request.length();
    }
}
