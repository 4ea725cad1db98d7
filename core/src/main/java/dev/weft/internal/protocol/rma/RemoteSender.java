package dev.weft.internal.protocol.rma;

import dev.weft.OperationKind;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Operation;
import dev.weft.internal.session.Outlet;
import dev.weft.internal.session.Stage;
import dev.weft.internal.wire.AtomicFrame;
import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.GetFrame;
import dev.weft.internal.wire.NoticeFrame;
import dev.weft.internal.wire.PutFrame;

/** Sends the puts, gets and atomics that the peer's worker has to serve, and takes their answers. */
public final class RemoteSender {
    /** The variant of a put that carries completion data in its {@code mask}. */
    static final int WITH_DATA = 1;

    // An atomic's variant is its operation and these flags. Its operand is in mask, and a replacement in expected.
    static final int WIDE = 1 << 8;
    static final int FETCHES = 1 << 9;

    private RemoteSender() {}

    static int operation(int variant) {
        return variant & 0xFF;
    }

    static int width(int variant) {
        return (variant & WIDE) != 0 ? Long.BYTES : Integer.BYTES;
    }

    static Flow put(Link link, Operation put, int memoryType) {
        Outlet outlet = link.outlet;
        long rest = put.payload.length() - put.moved;
        boolean withData = put.variant == WITH_DATA;
        if (rest == 0 && withData) {
            return notice(link, put);
        }
        // Between Weft peers only a put's last frame is answered, so that the put is counted or refused as a whole.
        boolean answered = !link.isWeft() || (!withData && PutFrame.HEADER + rest <= outlet.fragmentLength());
        if (answered && !link.credit.secure(CreditFrame.BASE_COST)) {
            return Flow.BLOCKED;
        }
        int frameId = answered ? FrameId.PUT : FrameId.PUT_PART;
        long least = answered && link.isWeft() ? rest : 0;
        long body = outlet.pieces.reserve(put, frameId, PutFrame.HEADER, least, answered || withData ? rest : rest - 1);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        PutFrame.write(body, put.remoteAddress + put.moved, link.remoteId, memoryType);
        if (!outlet.pieces.commit(put)) {
            return outlet.abandon(put);
        }
        if (answered) {
            link.credit.spend(CreditFrame.BASE_COST);
            link.flushes.onWriteIssued();
        }
        return put.moved < put.payload.length() || withData ? Flow.MORE : outlet.finish(put);
    }

    /** Tells the peer of a put whose bytes have gone before, by frames or directly. */
    static Flow notice(Link link, Operation put) {
        long body = reserve(link, FrameId.PUT_NOTICE, NoticeFrame.LENGTH, 2 * CreditFrame.BASE_COST);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        NoticeFrame.write(body, put.remoteAddress, put.moved, put.mask);
        return commitWrite(link, put);
    }

    static Flow get(Link link, Operation get, int memoryType) {
        if (!get.payload.isUsable()) {
            return link.outlet.abandon(get);
        }
        long body = reserve(link, FrameId.GET, GetFrame.LENGTH, CreditFrame.BASE_COST);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        get.expected = get.payload.length();
        GetFrame.write(body, get.remoteAddress, get.expected, link.remoteId, link.publish(get), memoryType);
        link.outlet.commitReply();
        return link.flushes.awaitFetch(get);
    }

    static Flow atomic(Link link, Operation atomic) {
        int operation = operation(atomic.variant);
        int width = width(atomic.variant);
        long body = reserve(link, FrameId.ATOMIC, AtomicFrame.length(operation, width), CreditFrame.BASE_COST);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        // UCX has no swap without an answer.
        boolean fetches = (atomic.variant & FETCHES) != 0 || operation == AtomicFrame.SWAP;
        AtomicFrame.write(body, atomic.remoteAddress, link.remoteId, fetches ? link.publish(atomic) : 0);
        AtomicFrame.writeOperation(body, operation, width, atomic.mask, atomic.expected);
        atomic.moved = width;
        if (fetches) {
            link.outlet.commit(atomic);
            return link.flushes.awaitFetch(atomic);
        }
        return commitWrite(link, atomic);
    }

    public static void onAtomicReply(Link link, long body, int length) {
        long requestId = AtomicFrame.readReplyId(body, length);
        Operation atomic = link.expect(requestId, Stage.FETCHING);
        if (atomic.kind() != OperationKind.ATOMIC) {
            throw Link.unexpectedAnswer(requestId);
        }
        long earlier = AtomicFrame.readReplyValue(body, length, width(atomic.variant));
        atomic.value = (atomic.variant & FETCHES) != 0 ? earlier : 0;
        atomic.complete();
        link.flushes.onAnswer();
    }

    /** Takes credit and room for a frame that is sure to be committed, or returns 0. */
    private static long reserve(Link link, int frameId, int length, long cost) {
        long body = link.credit.secure(cost) ? link.outlet.reserve(frameId, length) : 0;
        if (body != 0) {
            link.credit.spend(cost);
        }
        return body;
    }

    private static Flow commitWrite(Link link, Operation write) {
        link.outlet.commit(write);
        link.flushes.onWriteIssued();
        return link.outlet.finish(write);
    }
}
