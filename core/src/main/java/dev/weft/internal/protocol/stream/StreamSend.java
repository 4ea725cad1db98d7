package dev.weft.internal.protocol.stream;

import dev.weft.OperationKind;
import dev.weft.Status;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Fragmenter;
import dev.weft.internal.session.Send;
import dev.weft.internal.session.SendQueue;
import dev.weft.internal.session.Session;
import dev.weft.internal.wire.EndpointFrame;
import dev.weft.internal.wire.FrameId;

/** Sends stream bytes, as many at a time as there is credit for; or the end of the stream, behind the sends before it. */
final class StreamSend extends Send {
    /** With less credit than this, waiting for more is better than sending a tiny frame. */
    private static final long SMALLEST_FRAGMENT = 1024;

    private boolean endsStream;

    private StreamSend(DefaultRequest request) {
        super(request);
    }

    static StreamSend begin(DefaultRequest request, Session session, boolean endsStream) {
        StreamSend known = request.reuseState(StreamSend.class);
        StreamSend send = known != null ? known : request.addState(new StreamSend(request));
        send.begin(OperationKind.STREAM_SEND, session, 0);
        send.endsStream = endsStream;
        return send;
    }

    @Override
    protected Flow advance(Session session) {
        if (endsStream && !session.isWeft()) {
            fail(Status.UNSUPPORTED.withDetail("UCX's streams have no end, so finishing one needs a Weft peer"));
            return Flow.DONE;
        }
        if (session.sendQueue.isBehindStream(this)) {
            return session.sendQueue.waitWithStream(this);
        }
        return endsStream ? sendEnd(session.sendQueue) : sendBytes(session);
    }

    private Flow sendBytes(Session session) {
        SendQueue sendQueue = session.sendQueue;
        if (remaining() == 0) {
            return sendQueue.finish(this);
        }
        long most = session.credit.acquireStream(Math.min(remaining(), SMALLEST_FRAGMENT), remaining());
        if (most == 0) {
            return session.credit.isHeldBack() ? sendQueue.waitWithStream(this) : Flow.BLOCKED;
        }
        Fragmenter fragmenter = sendQueue.fragmenter;
        long body = fragmenter.reserve(this, FrameId.STREAM, EndpointFrame.HEADER, 0, most);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        EndpointFrame.write(body, session.remoteId());
        if (!fragmenter.commit(this)) {
            return sendQueue.failUnusable(this);
        }
        session.credit.spend(fragmenter.length());
        if (remaining() > 0) {
            return Flow.MORE;
        }
        session.traffic.countEager(fragmenter.length() == transferred());
        return sendQueue.finish(this);
    }

    private Flow sendEnd(SendQueue sendQueue) {
        if (sendQueue.reserve(FrameId.STREAM_END, 0) == 0) {
            return Flow.BLOCKED;
        }
        sendQueue.commit(this);
        return sendQueue.finish(this);
    }
}
