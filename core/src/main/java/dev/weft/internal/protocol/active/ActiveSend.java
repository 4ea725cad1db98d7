package dev.weft.internal.protocol.active;

import dev.weft.ActiveMessage;
import dev.weft.ActiveOptions;
import dev.weft.OperationKind;
import dev.weft.Status;
import dev.weft.internal.bulk.BulkPaths;
import dev.weft.internal.protocol.rendezvous.MessageSend;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.SendQueue;
import dev.weft.internal.session.Session;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.wire.ActiveFrame;
import dev.weft.internal.wire.AnnounceFrame;
import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.FrameId;
import java.lang.foreign.MemorySegment;

/** An active message that needs more than one short frame, or has to wait. */
final class ActiveSend extends MessageSend {
    /** The most that a frame needs beside a header. Only a lane to a native peer can be too narrow for both. */
    private static final int HEADER_OVERHEAD = Lane.SMALLEST_FRAME_LIMIT - ActiveMessage.MAX_HEADER_LENGTH;

    /** The id, the reply flag and the header's length, as {@link ActiveFrame} packs them. */
    private long word;

    private MemorySegment header = MemorySegment.NULL;
    private ActiveOptions options = ActiveOptions.REPLY;

    /** Ties its fragments together. */
    private long messageId;

    private ActiveSend(DefaultRequest request, BulkPaths paths) {
        super(request, paths);
    }

    static ActiveSend begin(
            DefaultRequest request,
            BulkPaths paths,
            Session session,
            int id,
            MemorySegment header,
            ActiveOptions options) {
        ActiveSend known = request.reuseState(ActiveSend.class);
        ActiveSend send = known != null ? known : request.addState(new ActiveSend(request, paths));
        send.beginSend(OperationKind.ACTIVE_SEND, session, 0);
        send.word = ActiveFrame.word(id, options.hasReply(), (int) header.byteSize());
        send.header = header;
        send.options = options;
        return send;
    }

    @Override
    protected Flow advanceEager(Session session) {
        if (isStarted()) {
            return sendMiddle(session);
        }
        SendQueue sendQueue = session.sendQueue;
        if (header.byteSize() > sendQueue.frameLimit() - HEADER_OVERHEAD) {
            fail(Status.LIMIT_EXCEEDED.withDetail("the header does not fit in UCX_TCP_TX_SEG_SIZE"));
            return Flow.DONE;
        }
        if (options.isRendezvous() || (!options.isEager() && payload.length() >= sendQueue.rendezvousThreshold())) {
            return announce(session, AnnounceFrame.ACTIVE, word, header);
        }
        long frameLength = ActiveSender.wholeLength(word, payload.length());
        // The peer copies fragments once more to join them, so one frame is used for as long as it can be.
        if (frameLength <= sendQueue.frameLimit()) {
            return sendWhole(session, (int) frameLength);
        }
        long cost = CreditFrame.cost(payload.length() + header.byteSize());
        return switch (session.credit.admit(cost)) {
            case EAGER -> sendFirst(session, cost);
            case RENDEZVOUS -> announce(session, AnnounceFrame.ACTIVE, word, header);
            case WAIT -> Flow.BLOCKED;
        };
    }

    private Flow sendWhole(Session session, int frameLength) {
        long body = session.sendQueue.reserve(ActiveSender.wholeFrameId(word), frameLength);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        if (!copyStart(body, payload.length())) {
            return session.sendQueue.failUnusable(this);
        }
        ActiveSender.writeWhole(session, body, word, frameLength);
        session.traffic.countEager(true);
        return commit(session, payload.length());
    }

    private Flow sendFirst(Session session, long cost) {
        int overhead = ActiveFrame.HEADER + (int) header.byteSize() + ActiveFrame.FIRST_FOOTER;
        int count = Math.max(0, session.sendQueue.fragmentLength() - overhead);
        long body = session.sendQueue.reserve(FrameId.ACTIVE_FIRST, overhead + count);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        if (!payload.isUsable() || !copyStart(body, count)) {
            return session.sendQueue.failUnusable(this);
        }
        messageId = session.worker.nextMessageId();
        ActiveFrame.writeStart(body, word);
        long footer = body + overhead + count - ActiveFrame.FIRST_FOOTER;
        ActiveFrame.writeFirstFooter(footer, messageId, session.remoteId(), payload.length());
        session.credit.spend(cost);
        session.traffic.countEager(false);
        return commit(session, count);
    }

    /** Copies the first bytes of the data, and the header after them. Returns false if either is unusable. */
    private boolean copyStart(long body, long count) {
        long data = body + ActiveFrame.HEADER;
        return payload.readIntoFrame(0, data, count) && payload.readHeader(header, data + count);
    }

    private Flow sendMiddle(Session session) {
        int overhead = ActiveFrame.HEADER + ActiveFrame.MIDDLE_FOOTER;
        int count = (int) Math.min(remaining(), session.sendQueue.fragmentLength() - overhead);
        long body = session.sendQueue.reserve(FrameId.ACTIVE_MIDDLE, overhead + count);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        if (!payload.readIntoFrame(transferred(), body + ActiveFrame.HEADER, count)) {
            return session.sendQueue.failUnusable(this);
        }
        ActiveFrame.writeStart(body, transferred());
        ActiveFrame.writeMiddleFooter(body + ActiveFrame.HEADER + count, messageId, session.remoteId());
        return commit(session, count);
    }

    private Flow commit(Session session, long count) {
        session.sendQueue.commit(this);
        session.traffic.countBytesSent(count);
        addTransferred(count);
        return remaining() > 0 ? Flow.MORE : session.sendQueue.finish(this);
    }

    @Override
    protected String describe() {
        return " of id " + ActiveFrame.id(word);
    }

    @Override
    protected String awaited() {
        return "the peer's handler to fetch its data";
    }

    @Override
    protected Status explain(Status reason) {
        Status ofHeader = reason.equals(Status.INVALID_BUFFER) ? payload.whyUnusable(header) : null;
        if (ofHeader != null) {
            return ofHeader.withDetail("the header: " + ofHeader.detail());
        }
        if (isAnnounced() && reason.equals(Status.INVALID_PARAMETER)) {
            return reason.withDetail("the peer has no handler for active messages with id " + ActiveFrame.id(word)
                    + ", or that has rejected it with this status");
        }
        if (isAnnounced() && reason.equals(Status.REJECTED)) {
            return reason.withDetail(
                    "the peer's handler for id " + ActiveFrame.id(word) + " has rejected it, or thrown");
        }
        return super.explain(reason);
    }

    @Override
    public void complete() {
        header = MemorySegment.NULL;
        super.complete();
    }
}
