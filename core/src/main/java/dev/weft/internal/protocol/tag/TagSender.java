package dev.weft.internal.protocol.tag;

import dev.weft.OperationKind;
import dev.weft.SegmentList;
import dev.weft.internal.bulk.BulkPaths;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.session.Credit;
import dev.weft.internal.session.PendingOperations;
import dev.weft.internal.session.SendQueue;
import dev.weft.internal.session.Session;
import dev.weft.internal.session.SessionMap;
import dev.weft.internal.wire.AckFrame;
import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.EagerFrame;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.WithheldFrame;
import java.lang.foreign.MemorySegment;

/** Starts one worker's tagged sends, and takes the frames that answer them. */
public final class TagSender {
    final BulkPaths paths;
    private final SessionMap<WithheldSends> withheld = new SessionMap<>();

    public TagSender(BulkPaths paths) {
        this.paths = paths;
    }

    /**
     * Sends a short message by copying it from the arguments into the lane, which needs no state.
     *
     * @return false, having changed nothing, if the send has to be {@linkplain #submit submitted} instead
     */
    public static boolean trySendShort(
            SendQueue sendQueue, DefaultRequest request, MemorySegment buffer, long offset, long length, long tag) {
        Credit credit = sendQueue.session.credit;
        long cost = CreditFrame.cost(length);
        if (sendQueue.canSendShort(length) && credit.admitsAtOnce(cost)) {
            long body = sendQueue.lane().reserve(FrameId.EAGER_ONLY, EagerFrame.ONLY_HEADER + (int) length);
            if (body != 0 && Payload.read(buffer, offset, body + EagerFrame.ONLY_HEADER, length)) {
                EagerFrame.writeTag(body, tag);
                credit.spend(cost);
                sendQueue.commitShort(request, OperationKind.SEND, tag, length);
                credit.prepareFor(cost);
                return true;
            }
        }
        return false;
    }

    /** Sends a message in one frame and without a request, or returns false. */
    public static boolean trySend(Session session, MemorySegment buffer, long offset, int length, long tag) {
        SendQueue sendQueue = session.sendQueue;
        int frameLength = EagerFrame.ONLY_HEADER + length;
        long cost = CreditFrame.cost(length);
        boolean admitted =
                sendQueue.admitsImmediate(frameLength) && !session.credit.isHeldBack() && session.credit.acquire(cost);
        // Drawing credit may have queued a frame, which must go first.
        long body = admitted && sendQueue.canSendNow() ? sendQueue.reserve(FrameId.EAGER_ONLY, frameLength) : 0;
        if (body == 0) {
            return session.writability.refuse();
        }
        Payload.readOrThrow(buffer, offset, body + EagerFrame.ONLY_HEADER, length);
        EagerFrame.writeTag(body, tag);
        session.credit.spend(cost);
        sendQueue.commitImmediate(OperationKind.SEND, tag, length);
        return true;
    }

    /** Starts a send with a {@link TagSend}. A synchronous one completes only once a receive has matched. */
    public void submit(
            Session session,
            DefaultRequest request,
            MemorySegment buffer,
            long offset,
            long length,
            long tag,
            boolean sync) {
        TagSend send = TagSend.begin(request, this, session, tag, sync);
        send.payload.set(buffer, offset, length);
        session.sendQueue.submit(send);
    }

    public void submit(Session session, DefaultRequest request, SegmentList buffers, long tag, boolean sync) {
        TagSend send = TagSend.begin(request, this, session, tag, sync);
        send.payload.set(buffers);
        session.sendQueue.submit(send);
    }

    /** Takes a SYNC_ACK frame. */
    public static void onMatched(Session session, long body, int length) {
        AckFrame.check(length);
        long requestId = AckFrame.requestId(body);
        if (!(session.operations.find(requestId) instanceof TagSend send
                && send.onMatched(session, AckFrame.status(body)))) {
            throw PendingOperations.unexpectedAnswer(requestId);
        }
    }

    public void onQuery(Session session, long body, int length) {
        withheldSends(session).onQuery(body, length);
    }

    public static void onTake(Session session, long body, int length) {
        long requestId = WithheldFrame.readTakenId(body, length);
        if (!session.operations.mayHaveWithdrawn(requestId)
                && !(session.operations.find(requestId) instanceof TagSend send && send.onTaken(session))) {
            throw PendingOperations.unexpectedAnswer(requestId);
        }
    }

    WithheldSends withheldSends(Session session) {
        WithheldSends known = withheld.get(session);
        return known != null ? known : withheld.put(session, new WithheldSends(session));
    }

    public void onEnded(Session session) {
        withheld.remove(session);
    }
}
