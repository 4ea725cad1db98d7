package dev.weft.internal.protocol.tag;

import dev.weft.OperationKind;
import dev.weft.internal.link.Flow;
import dev.weft.internal.link.Link;
import dev.weft.internal.link.Operation;
import dev.weft.internal.link.Outlet;
import dev.weft.internal.link.Sender;
import dev.weft.internal.link.Stage;
import dev.weft.internal.protocol.rendezvous.Rendezvous;
import dev.weft.internal.wire.AckFrame;
import dev.weft.internal.wire.AnnounceFrame;
import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.EagerFrame;
import dev.weft.internal.wire.FrameId;
import java.lang.foreign.MemorySegment;

/** Sends a tagged message in one frame, in fragments or by rendezvous. Its first frame fixes its place in matching. */
public final class TagSender implements Sender {
    private static final TagSender INSTANCE = new TagSender();

    /** The variant of a synchronous send that has not been acknowledged. */
    private static final int AWAITS_MATCH = 1;

    private TagSender() {}

    public static void send(Link link, Operation send, long tag) {
        send.tag = tag;
        if (!link.outlet.isClear()) {
            link.outlet.submit(send, INSTANCE);
        } else if (!sendShort(link, send, tag)) {
            link.outlet.resume(send, INSTANCE, sendFirst(link, send));
        }
    }

    public static void sendSync(Link link, Operation send, long tag) {
        send.tag = tag;
        send.variant = AWAITS_MATCH;
        link.outlet.submit(send, INSTANCE);
    }

    public static void onMatched(Link link, long body, int length) {
        AckFrame.check(length);
        long requestId = AckFrame.requestId(body);
        Operation send = link.find(requestId);
        if (send == null
                || send.kind() != OperationKind.SEND
                || (send.stage != Stage.UNMATCHED && send.stage != Stage.RUNNING)) {
            throw Link.unexpectedAnswer(requestId);
        }
        send.spoil(AckFrame.status(body));
        send.variant = 0;
        link.forget(send);
        if (send.stage == Stage.UNMATCHED) {
            link.outlet.finish(send);
        }
    }

    /** The commonest case, kept small enough to be inlined. Whatever it cannot do, {@link #advance} does. */
    private static boolean sendShort(Link link, Operation send, long tag) {
        Outlet outlet = link.outlet;
        long length = send.payload.length();
        long cost = CreditFrame.cost(length);
        if (length > outlet.shortLimit() || !link.credit.coversEager(cost)) {
            return false;
        }
        long body = outlet.lane().reserve(FrameId.EAGER_ONLY, EagerFrame.ONLY_HEADER + (int) length);
        if (body == 0 || !send.payload.read(0, body + EagerFrame.ONLY_HEADER, length)) {
            return false;
        }
        EagerFrame.writeTag(body, tag);
        outlet.commit(send);
        link.credit.spend(cost);
        link.traffic.sentEager++;
        link.traffic.bytesSent += length;
        send.moved = length;
        outlet.finish(send);
        return true;
    }

    @Override
    public Flow advance(Link link, Operation send) {
        if (send.stage != Stage.UNSENT) {
            return sendMiddle(link, send);
        }
        return send.variant != AWAITS_MATCH && sendShort(link, send, send.tag) ? Flow.DONE : sendFirst(link, send);
    }

    private static Flow sendFirst(Link link, Operation send) {
        Outlet outlet = link.outlet;
        long length = send.payload.length();
        long cost = CreditFrame.cost(length);
        if (length >= outlet.rendezvousThreshold() || !link.credit.allowsEager(cost)) {
            return Rendezvous.announce(link, send, AnnounceFrame.TAGGED, send.tag, MemorySegment.NULL);
        }
        if (!link.credit.secure(cost, false)) {
            return Flow.BLOCKED;
        }
        boolean sync = send.variant == AWAITS_MATCH;
        boolean whole = EagerFrame.headerLength(true, sync) + length <= outlet.fragmentLength();
        if (!whole && !send.payload.isUsable()) {
            return outlet.abandon(send);
        }
        int headerLength = EagerFrame.headerLength(whole, sync);
        long body = outlet.reservePiece(send, EagerFrame.id(whole, sync), headerLength, whole ? length : 0, length);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        EagerFrame.writeTag(body, send.tag);
        if (!whole) {
            send.sequence = link.hub.nextMessageId();
            EagerFrame.writeFirst(body, length, send.sequence);
        }
        if (sync) {
            EagerFrame.writeSync(body, headerLength, link.remoteId, link.publish(send));
        }
        if (!outlet.commitPiece(send)) {
            return outlet.abandon(send);
        }
        link.credit.spend(cost);
        link.traffic.countEager(whole);
        return afterFrame(link, send);
    }

    private static Flow sendMiddle(Link link, Operation send) {
        long rest = send.payload.length() - send.moved;
        long body = link.outlet.reservePiece(send, FrameId.EAGER_MIDDLE, EagerFrame.MIDDLE_HEADER, 0, rest);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        EagerFrame.writeMiddle(body, send.sequence, send.moved);
        return link.outlet.commitPiece(send) ? afterFrame(link, send) : link.outlet.abandon(send);
    }

    private static Flow afterFrame(Link link, Operation send) {
        if (send.moved < send.payload.length()) {
            return Flow.MORE;
        }
        if (send.variant == AWAITS_MATCH) {
            link.await(send, Stage.UNMATCHED);
            return Flow.DONE;
        }
        return link.outlet.finish(send);
    }
}
