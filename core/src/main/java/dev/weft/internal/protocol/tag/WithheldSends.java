package dev.weft.internal.protocol.tag;

import dev.weft.internal.protocol.rendezvous.RendezvousSender;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Operation;
import dev.weft.internal.session.Sender;
import dev.weft.internal.session.Stage;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.MalformedException;
import dev.weft.internal.wire.WithheldFrame;
import java.util.Objects;

/**
 * The tagged sends that one link keeps because its peer has no room for them. The peer hears of each, and may ask for the
 * earliest that matches a receive and take that out of turn. The rest go in order once there is room.
 */
public final class WithheldSends implements Sender {
    private static final class Entry extends TagQueue.Entry {
        final Operation send;

        Entry(Operation send) {
            this.send = send;
            tag = send.tag;
        }
    }

    private final TagQueue<Entry> entries;

    /** Marks the last reply to a query among the link's replies. */
    private long lastReply;

    private WithheldSends(Link link) {
        entries = new TagQueue<>(link.hub.random.nextLong());
    }

    private static WithheldSends of(Link link) {
        TagPeer peer = TagPeer.of(link);
        if (peer.sends == null) {
            peer.sends = new WithheldSends(link);
        }
        return peer.sends;
    }

    /** Sets aside a send whose turn has come. */
    static Flow add(Link link, Operation send) {
        long body = link.outlet.reserve(FrameId.WITHHELD, WithheldFrame.ENVELOPE_LENGTH);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        WithheldFrame.writeEnvelope(body, send.tag, link.publish(send), send.payload.length());
        link.outlet.commitReply();
        WithheldSends sends = of(link);
        Entry entry = new Entry(send);
        send.subject = entry;
        sends.entries.add(entry);
        link.outlet.withhold(send, sends);
        return Flow.DONE;
    }

    /** Sends the earliest in the usual way, now that the peer has room. */
    @Override
    public Flow advance(Link link, Operation send) {
        if (send.stage != Stage.WITHHELD) {
            return TagSender.INSTANCE.advance(link, send);
        }
        Entry entry = entryOf(send);
        send.stage = Stage.UNSENT;
        Flow flow = TagSender.INSTANCE.advance(link, send);
        if (flow == Flow.BLOCKED) {
            send.stage = Stage.WITHHELD;
        } else {
            entries.remove(entry);
        }
        return flow;
    }

    public static void onQuery(Link link, long body, int length) {
        long tag = WithheldFrame.readQueryTag(body, length);
        WithheldSends sends = of(link);
        // Replies take no credit, so a peer that asked without reading could make them pile up.
        if (!link.replies.hasSent(sends.lastReply)) {
            throw new MalformedException("the peer sent a query before the last was answered");
        }
        Entry match = sends.entries.find(tag, WithheldFrame.mask(body));
        long reply = link.replies.begin(FrameId.QUERY_REPLY, WithheldFrame.ENVELOPE_LENGTH);
        if (match == null) {
            WithheldFrame.writeEnvelope(reply, 0, 0, 0);
        } else {
            WithheldFrame.writeEnvelope(reply, match.tag, link.publish(match.send), match.send.payload.length());
        }
        link.replies.commit();
        sends.lastReply = link.replies.mark();
    }

    public static void onTake(Link link, long body, int length) {
        long requestId = WithheldFrame.readTakenId(body, length);
        if (link.find(requestId) == null && link.hasWithdrawn) {
            return;
        }
        Operation send = link.expect(requestId, Stage.WITHHELD);
        of(link).entries.remove(entryOf(send));
        link.traffic.sentRendezvous++;
        link.await(send, Stage.ANNOUNCED);
        link.outlet.wake();
    }

    public static void cancel(Link link, Operation send) {
        of(link).entries.remove(entryOf(send));
        RendezvousSender.withdraw(link, send);
    }

    private static Entry entryOf(Operation send) {
        return (Entry) Objects.requireNonNull(send.subject);
    }
}
