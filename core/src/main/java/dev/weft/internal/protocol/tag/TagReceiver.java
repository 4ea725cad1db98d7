package dev.weft.internal.protocol.tag;

import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.protocol.rendezvous.Announcement;
import dev.weft.internal.session.FrameHandler;
import dev.weft.internal.session.LaneReceiver;
import dev.weft.internal.session.Session;
import dev.weft.internal.session.WorkerState;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.wire.AnnounceFrame;
import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.EagerFrame;
import dev.weft.internal.wire.MalformedException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Takes the frames of tagged messages. Each method that returns a number answers as {@link LaneEvents#onFrame}. */
public final class TagReceiver implements FrameHandler.Eager {
    private final BufferPool pool;
    private final TagMatcher matcher;
    private final IncomingMessages messages;
    private final PostedReceives posted;
    private final RepostableReceives repostable;

    public TagReceiver(WorkerState worker, TagMatcher matcher) {
        this.matcher = matcher;
        pool = worker.pool;
        messages = matcher.messages;
        posted = matcher.posted;
        repostable = matcher.repostable;
    }

    @Override
    public int onEagerFrame(LaneReceiver receiver, long body, int length) {
        return onWhole(receiver, false, body, length);
    }

    /** Takes a message that fits one frame. */
    public int onWhole(LaneReceiver receiver, boolean sync, long body, int length) {
        int headerLength = EagerFrame.headerLength(true, sync);
        Session session = checkHeader(receiver, sync, body, length, headerLength);
        int count = length - headerLength;
        session.grants.charge(CreditFrame.cost(count));
        if (!fillPosted(EagerFrame.tag(body), body + headerLength, count)) {
            return store(receiver, sync, body, headerLength, count, count, 0);
        }
        onWholeReceived(session, sync, body, count);
        if (posted.count() == 0) {
            matcher.direct.open(receiver);
        }
        return afterMatch();
    }

    /** Follows the copying of a whole message into its receive, whether that was posted or {@linkplain DirectReceive not}. */
    static void onWholeReceived(Session session, boolean sync, long body, int count) {
        session.traffic.countReceived(count);
        if (sync) {
            TagMatcher.acknowledge(session, EagerFrame.requestId(body, EagerFrame.SYNC_HEADER));
        }
    }

    /** Completes the earliest usable receive with a whole message, and returns false if none matches. */
    private boolean fillPosted(long tag, long data, int count) {
        for (TagReceive receive = posted.take(tag); receive != null; receive = posted.take(tag)) {
            long fitting = receive.fit(count);
            if (receive.payload.write(0, data, fitting)) {
                receive.reportTag(tag);
                receive.setTransferred(fitting);
                receive.complete();
                repostable.onMatched(tag);
                return true;
            }
            receive.fail(Payload.UNUSABLE);
        }
        return false;
    }

    /** Takes the first fragment of a longer eager message. */
    public int onFirst(LaneReceiver receiver, boolean sync, long body, int length) {
        int headerLength = EagerFrame.headerLength(false, sync);
        Session session = checkHeader(receiver, sync, body, length, headerLength);
        int count = length - headerLength;
        long total = EagerFrame.totalLength(body);
        long key = EagerFrame.messageId(body) ^ receiver.salt;
        if (count > total || (count < total && messages.assemblies.get(key) != null)) {
            throw new MalformedException("a first fragment is longer than its message, or repeats a message id");
        }
        session.grants.charge(CreditFrame.cost(total));
        return store(receiver, sync, body, headerLength, count, total, key);
    }

    private static Session checkHeader(LaneReceiver receiver, boolean sync, long body, int length, int headerLength) {
        EagerFrame.check(length, headerLength);
        return sync ? receiver.sessionNamed(EagerFrame.endpointId(body, headerLength)) : receiver.session();
    }

    /** Makes the {@link IncomingMessage} for a frame with the first {@code count} of {@code total} bytes. */
    private int store(
            LaneReceiver receiver, boolean sync, long body, int headerLength, int count, long total, long key) {
        Session session = receiver.session();
        long tag = EagerFrame.tag(body);
        long cost = CreditFrame.cost(total);
        TagReceive receive = matcher.takeReceive(tag);
        BufferPool.Block data = null;
        if (receive == null) {
            if (!session.account.admit(receiver, cost)) {
                return LaneEvents.REFUSED;
            }
            data = total == 0 ? null : pool.take(total);
        }
        session.traffic.countReceived(0);
        IncomingMessage message = messages.newEager(session, tag, total);
        message.data = data;
        message.sync = sync;
        message.senderId = sync ? EagerFrame.requestId(body, headerLength) : 0;
        message.assemblyKey = key;
        if (count < total) {
            messages.assemblies.put(key, message);
            messages.markIncomplete(message);
        }
        int verdict = deliverOrQueue(message, receive, cost);
        if (count > 0) {
            append(message, body + headerLength, count);
        }
        return verdict;
    }

    public void onMiddle(LaneReceiver receiver, long body, int length) {
        EagerFrame.check(length, EagerFrame.MIDDLE_HEADER);
        long key = EagerFrame.middleMessageId(body) ^ receiver.salt;
        int count = length - EagerFrame.MIDDLE_HEADER;
        IncomingMessage message = messages.assemblies.get(key);
        if (message == null
                || EagerFrame.middleOffset(body) != message.received
                || count > message.length - message.received) {
            throw new MalformedException("a fragment does not continue any message on its lane"
                    + " (a native peer must keep UCX_MAX_EAGER_RAILS at 1)");
        }
        if (message.received + count == message.length) {
            messages.assemblies.remove(key);
        }
        append(message, body + EagerFrame.MIDDLE_HEADER, count);
    }

    public int onAnnounce(LaneReceiver receiver, Announcement announcement, long body) {
        Session session = receiver.session();
        long tag = AnnounceFrame.tag(body);
        long total = AnnounceFrame.length(body);
        // Whatever can throw comes before a receive is taken out of the posted ones, or that would be lost.
        session.grants.charge(CreditFrame.BASE_COST);
        TagReceive receive = matcher.takeReceive(tag);
        if (receive == null && !session.account.admit(receiver, CreditFrame.BASE_COST)) {
            return LaneEvents.REFUSED;
        }
        IncomingMessage message =
                messages.newAnnounced(session, announcement, tag, AnnounceFrame.requestId(body), total);
        return deliverOrQueue(message, receive, CreditFrame.BASE_COST);
    }

    private int deliverOrQueue(IncomingMessage message, @Nullable TagReceive receive, long cost) {
        if (receive != null) {
            matcher.deliver(message, receive);
            return afterMatch();
        }
        message.cost = cost;
        message.session().account.holdMessage(cost);
        matcher.direct.close();
        matcher.unexpected.add(message);
        return LaneEvents.CONSUMED;
    }

    private void append(IncomingMessage message, long source, int count) {
        TagReceive receive = message.receive;
        if (receive != null) {
            receive.append(source, count);
        } else {
            Memory.copy(source, Objects.requireNonNull(message.data).address + message.received, count);
        }
        message.session().traffic.countBytesReceived(count);
        message.received += count;
        if (message.received == message.length) {
            IncomingMessages.markComplete(message);
            if (receive != null) {
                receive.complete();
                matcher.discard(message);
            }
        }
    }

    /**
     * Stops the lane once the last posted receive has matched. The next message would have to be copied twice, and the
     * user is likely to post a receive for it before the next progress call.
     */
    private int afterMatch() {
        return posted.count() == 0 ? LaneEvents.YIELD : LaneEvents.CONSUMED;
    }
}
