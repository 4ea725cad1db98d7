package dev.weft.internal.protocol.tag;

import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.protocol.rendezvous.Announcement;
import dev.weft.internal.session.EagerSink;
import dev.weft.internal.session.Hub;
import dev.weft.internal.session.Inlet;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Operation;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.wire.AnnounceFrame;
import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.EagerFrame;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.MalformedException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Takes the frames of tagged messages. Each method that returns a number answers as {@link LaneEvents#onFrame}. */
public final class TagReceiver implements EagerSink {
    private final Hub hub;
    private final TagMatcher matcher;
    private final PostedReceives posted;

    public TagReceiver(Hub hub, TagMatcher matcher) {
        this.hub = hub;
        this.matcher = matcher;
        posted = matcher.posted;
    }

    @Override
    public int onWhole(Inlet inlet, long body, int length) {
        EagerFrame.check(length, EagerFrame.ONLY_HEADER);
        int count = length - EagerFrame.ONLY_HEADER;
        if (!fillPosted(EagerFrame.tag(body), body + EagerFrame.ONLY_HEADER, count)) {
            return onFirst(inlet, FrameId.EAGER_ONLY, body, length);
        }
        return afterWhole(inlet, count);
    }

    public int onWholeSync(Inlet inlet, long body, int length) {
        EagerFrame.check(length, EagerFrame.SYNC_HEADER);
        Link link = inlet.named(EagerFrame.endpointId(body, EagerFrame.SYNC_HEADER));
        int count = length - EagerFrame.SYNC_HEADER;
        if (!fillPosted(EagerFrame.tag(body), body + EagerFrame.SYNC_HEADER, count)) {
            return onFirst(inlet, FrameId.SYNC_ONLY, body, length);
        }
        TagMatcher.acknowledge(link, EagerFrame.requestId(body, EagerFrame.SYNC_HEADER));

        return afterWhole(inlet, count);
    }

    /** Completes the earliest usable receive with a whole message, and returns false if none matches. */
    private boolean fillPosted(long tag, long data, int count) {
        for (Operation receive = posted.take(tag); receive != null; receive = posted.take(tag)) {
            long fitting = receive.fit(count);
            if (receive.payload.write(0, data, fitting)) {
                receive.tag = tag;
                receive.moved = fitting;
                receive.complete();
                if (matcher.refilling) {
                    matcher.refillable.onMatched(tag);
                }
                return true;
            }
            receive.fail(Payload.UNUSABLE);
        }
        return false;
    }

    private int afterWhole(Inlet inlet, int length) {
        Link link = inlet.link();
        link.traffic.countReceived(length);
        link.grants.arrive(CreditFrame.cost(length));
        if (posted.count() == 0) {
            matcher.shortcut.open(inlet);
        }
        return afterMatch();
    }

    /** Takes the first, or only, frame of any eager message. */
    public int onFirst(Inlet inlet, int frameId, long body, int length) {
        boolean whole = EagerFrame.isWhole(frameId);
        boolean sync = EagerFrame.isSync(frameId);
        int headerLength = EagerFrame.headerLength(whole, sync);
        EagerFrame.check(length, headerLength);
        Link link = sync ? inlet.named(EagerFrame.endpointId(body, headerLength)) : inlet.link();
        long tag = EagerFrame.tag(body);
        int count = length - headerLength;
        long total = whole ? count : EagerFrame.totalLength(body);
        long key = whole ? 0 : EagerFrame.messageId(body) ^ inlet.salt;
        if (count > total || (count < total && matcher.assemblies.get(key) != null)) {
            throw new MalformedException("a first fragment is longer than its message, or repeats a message id");
        }
        long cost = CreditFrame.cost(total);
        Operation receive = match(link, tag, cost);
        BufferPool.Block data = null;
        if (receive == null) {
            if (!link.account.admit(inlet, cost)) {
                return LaneEvents.REFUSED;
            }
            data = total == 0 ? null : hub.pool.take(total);
        }
        link.traffic.messagesReceived++;
        Arrival arrival = matcher.newArrival(link, tag, total);
        arrival.data = data;
        arrival.sync = sync;
        arrival.senderId = sync ? EagerFrame.requestId(body, headerLength) : 0;
        arrival.assemblyKey = key;
        if (count < total) {
            matcher.assemblies.put(key, arrival);
            TagMatcher.dependOnSender(arrival);
        }
        int verdict = settle(arrival, receive, cost);
        if (count > 0) {
            absorb(arrival, body + headerLength, count);
        }
        return verdict;
    }

    public void onMiddle(Inlet inlet, long body, int length) {
        EagerFrame.check(length, EagerFrame.MIDDLE_HEADER);
        long key = EagerFrame.middleMessageId(body) ^ inlet.salt;
        int count = length - EagerFrame.MIDDLE_HEADER;
        Arrival arrival = matcher.assemblies.get(key);
        if (arrival == null
                || EagerFrame.middleOffset(body) != arrival.received
                || count > arrival.length - arrival.received) {
            throw new MalformedException("a fragment does not continue any message on its lane"
                    + " (a native peer must keep UCX_MAX_EAGER_RAILS at 1)");
        }
        if (arrival.received + count == arrival.length) {
            matcher.assemblies.remove(key);
        }
        absorb(arrival, body + EagerFrame.MIDDLE_HEADER, count);
    }

    public int onAnnounce(Inlet inlet, Announcement announcement, long body) {
        Link link = inlet.link();
        long tag = AnnounceFrame.tag(body);
        long total = AnnounceFrame.length(body);
        Operation receive = match(link, tag, CreditFrame.BASE_COST);
        if (receive == null && !link.account.admit(inlet, CreditFrame.BASE_COST)) {
            return LaneEvents.REFUSED;
        }
        Arrival arrival = matcher.newAnnounced(link, announcement, tag, AnnounceFrame.requestId(body), total);
        return settle(arrival, receive, CreditFrame.BASE_COST);
    }

    /** Charges a message first, because a violation must not throw with a receive in hand. */
    private @Nullable Operation match(Link link, long tag, long cost) {
        link.grants.arrive(cost);
        return matcher.takeReceive(tag);
    }

    private int settle(Arrival arrival, @Nullable Operation receive, long cost) {
        if (receive != null) {
            matcher.deliver(arrival, receive);
            return afterMatch();
        }
        arrival.cost = cost;
        arrival.link().account.holdMessage(cost);
        matcher.shortcut.close();
        matcher.unexpected.add(arrival);
        return LaneEvents.CONSUMED;
    }

    private void absorb(Arrival arrival, long source, int count) {
        Link link = arrival.link();
        Operation receive = arrival.receive;
        if (receive != null) {
            TagMatcher.place(receive, source, count);
        } else {
            Memory.copy(source, Objects.requireNonNull(arrival.data).address + arrival.received, count);
        }
        link.traffic.bytesReceived += count;
        arrival.received += count;
        if (arrival.received == arrival.length) {
            TagMatcher.endDependence(arrival);
            if (receive != null) {
                receive.complete();
                matcher.discard(arrival);
            }
        }
    }

    /** With no receive left, the next message would be copied twice; the user is likely to post one first. */
    private int afterMatch() {
        return posted.count() == 0 ? LaneEvents.YIELD : LaneEvents.CONSUMED;
    }
}
