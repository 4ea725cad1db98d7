package dev.weft.internal.protocol.tag;

import dev.weft.OperationKind;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.protocol.rendezvous.RendezvousSender;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Operation;
import dev.weft.internal.session.Outlet;
import dev.weft.internal.session.Sender;
import dev.weft.internal.session.Stage;
import dev.weft.internal.wire.AckFrame;
import dev.weft.internal.wire.AnnounceFrame;
import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.EagerFrame;
import dev.weft.internal.wire.FrameId;
import java.lang.foreign.MemorySegment;

/** Sends a tagged message in one frame, in fragments or by rendezvous. Its first frame fixes its place in matching. */
public final class TagSender implements Sender {
    static final TagSender INSTANCE = new TagSender();

    /** The variant of a synchronous send that has not been acknowledged. */
    private static final int AWAITS_MATCH = 1;

    private TagSender() {}

    /** Sends from one range of a segment, with a request that is {@linkplain Operation#idle idle}. */
    public static void send(Outlet outlet, Operation send, MemorySegment buffer, long offset, long length, long tag) {
        Link link = outlet.link;
        long cost = CreditFrame.cost(length);
        if (outlet.isExpress(length) && link.credit.coversEager(cost)) {
            long body = outlet.lane().reserve(FrameId.EAGER_ONLY, EagerFrame.ONLY_HEADER + (int) length);
            if (body != 0 && Payload.read(buffer, offset, body + EagerFrame.ONLY_HEADER, length)) {
                EagerFrame.writeTag(body, tag);
                link.credit.spend(cost);
                outlet.commitExpress(send, OperationKind.SEND, tag, length);
                link.credit.prepareFor(cost);
                return;
            }
        }
        submit(link, send.begin(OperationKind.SEND, link).with(buffer, offset, length), tag);
    }

    public static void submit(Link link, Operation send, long tag) {
        send.tag = tag;
        link.outlet.submit(send, INSTANCE);
    }

    /** As {@link #send}, but the request completes only once a receive has matched. */
    public static void sendSync(
            Outlet outlet, Operation send, MemorySegment buffer, long offset, long length, long tag) {
        Link link = outlet.link;
        long cost = CreditFrame.cost(length);
        send.begin(OperationKind.SEND, link).with(buffer, offset, length);
        if (outlet.isExpress(length + EagerFrame.SYNC_HEADER) && link.credit.coversEager(cost)) {
            long body = outlet.lane().reserve(FrameId.SYNC_ONLY, EagerFrame.SYNC_HEADER + (int) length);
            if (body != 0 && Payload.read(buffer, offset, body + EagerFrame.SYNC_HEADER, length)) {
                EagerFrame.writeTag(body, tag);
                EagerFrame.writeSync(body, EagerFrame.SYNC_HEADER, link.remoteId, link.publish(send));
                outlet.commit(send);
                link.credit.spend(cost);
                link.traffic.countShort(length);
                send.tag = tag;
                send.moved = length;
                // Its id is enough for the link's end to find it, and a chain would cost as much as all the rest.
                send.stage = Stage.UNMATCHED;
                link.credit.prepareFor(cost);
                return;
            }
        }
        submitSync(link, send, tag);
    }

    public static void submitSync(Link link, Operation send, long tag) {
        send.variant = AWAITS_MATCH;
        submit(link, send, tag);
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

    @Override
    public Flow advance(Link link, Operation send) {
        return send.stage == Stage.UNSENT ? sendFirst(link, send) : sendMiddle(link, send);
    }

    private static Flow sendFirst(Link link, Operation send) {
        if (link.credit.isHeldBack()) {
            return WithheldSends.add(link, send);
        }
        Outlet outlet = link.outlet;
        long length = send.payload.length();
        long cost = CreditFrame.cost(length);
        if (length >= outlet.rendezvousThreshold() || !link.credit.allowsEager(cost)) {
            return RendezvousSender.announce(link, send, AnnounceFrame.TAGGED, send.tag, MemorySegment.NULL);
        }
        if (!link.credit.secureEager(cost)) {
            return Flow.BLOCKED;
        }
        boolean sync = send.variant == AWAITS_MATCH;
        boolean whole = EagerFrame.headerLength(true, sync) + length <= outlet.fragmentLength();
        if (!whole && !send.payload.isUsable()) {
            return outlet.abandon(send);
        }
        int headerLength = EagerFrame.headerLength(whole, sync);
        long body = outlet.pieces.reserve(send, EagerFrame.id(whole, sync), headerLength, whole ? length : 0, length);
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
        if (!outlet.pieces.commit(send)) {
            return outlet.abandon(send);
        }
        link.credit.spend(cost);
        link.traffic.countEager(whole);
        return afterFrame(link, send);
    }

    private static Flow sendMiddle(Link link, Operation send) {
        long rest = send.payload.length() - send.moved;
        long body = link.outlet.pieces.reserve(send, FrameId.EAGER_MIDDLE, EagerFrame.MIDDLE_HEADER, 0, rest);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        EagerFrame.writeMiddle(body, send.sequence, send.moved);
        return link.outlet.pieces.commit(send) ? afterFrame(link, send) : link.outlet.abandon(send);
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
