package dev.weft.internal.protocol.tag;

import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.protocol.rendezvous.Announcement;
import dev.weft.internal.request.Callbacks;
import dev.weft.internal.session.FrameHandler;
import dev.weft.internal.session.LaneReceiver;
import dev.weft.internal.session.Rails;
import dev.weft.internal.session.Session;
import dev.weft.internal.session.WorkerState;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.wire.AnnounceFrame;
import dev.weft.internal.wire.BatchFrame;
import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.EagerFrame;
import dev.weft.internal.wire.MalformedException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Takes the frames of tagged messages. Each method that returns a number answers as {@link LaneEvents#onFrame}. */
public final class TagReceiver implements FrameHandler.Eager {
    private final BufferPool pool;
    private final Rails rails;
    private final Callbacks callbacks;
    private final DirectReceive direct;
    private final TagMatcher matcher;
    private final IncomingMessages messages;
    private final PostedReceives posted;
    private final RepostableReceives repostable;

    public TagReceiver(WorkerState worker, TagMatcher matcher) {
        this.matcher = matcher;
        pool = worker.pool;
        rails = worker.rails;
        callbacks = worker.requests.callbacks;
        messages = matcher.messages;
        posted = matcher.posted;
        direct = matcher.direct;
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
        // A charge that leads to a review cannot be undone.
        boolean isRefundable = session.grants.tryCharge(CreditFrame.cost(count));
        if (!isRefundable) {
            session.grants.charge(CreditFrame.cost(count));
        }
        if (!fillPosted(session, EagerFrame.tag(body), body + headerLength, count)) {
            return sync
                    ? store(receiver, true, body, headerLength, count, count, 0)
                    : onUnmatched(receiver, body, length, isRefundable);
        }
        onWholeReceived(session, sync, body, count);
        direct.onMatched(receiver, EagerFrame.tag(body));
        if (posted.count() == 0) {
            direct.open();
        } else if (posted.keepsPeersApart() && direct.tryOpenForPeer()) {
            // That was the last receive for this peer, so the lane stops as it does after the last of all.
            return LaneEvents.YIELD;
        }
        return afterMatch();
    }

    /** Takes an EAGER_ONLY frame that matches no posted receive. */
    private int onUnmatched(LaneReceiver receiver, long body, int length, boolean isRefundable) {
        Session session = receiver.session();
        long tag = EagerFrame.tag(body);
        long data = body + EagerFrame.ONLY_HEADER;
        int count = length - EagerFrame.ONLY_HEADER;
        BatchCollector collector = matcher.collector;
        if (collector != null && collector.take(session, tag, data, count, 1) == 1) {
            session.traffic.countReceived(count);
            return collector.wantsMore(length) ? LaneEvents.CONSUMED : LaneEvents.YIELD;
        }
        if (isRefundable && defers(receiver)) {
            session.grants.refund(CreditFrame.cost(count));
            return LaneEvents.DEFERRED;
        }
        if (!session.account.admit(receiver, CreditFrame.cost(count))) {
            return LaneEvents.REFUSED;
        }
        session.traffic.countReceived(count);
        queueWhole(session, tag, data, count);
        return LaneEvents.CONSUMED;
    }

    private boolean defers(LaneReceiver receiver) {
        return receiver.defers(posted.nextSequence(), callbacks.hasReceive());
    }

    private void queueWhole(Session session, long tag, long data, int count) {
        BufferPool.Block copy = count == 0 ? null : pool.take(count);
        if (copy != null) {
            Memory.copy(data, copy.address, count);
        }
        IncomingMessage message = messages.newEager(session, tag, count);
        message.data = copy;
        message.received = count;
        matcher.queue(message, CreditFrame.cost(count));
    }

    /** Takes a BATCH frame, as if each of its messages had come in a frame of its own. */
    public int onBatch(Session session, long body, int length) {
        long end = body + length;
        for (long run = body, shape; run < end; run += BatchFrame.runLength(shape)) {
            shape = BatchFrame.readShape(run, end);
            session.grants.charge(BatchFrame.cost(shape));
            onRun(
                    session,
                    BatchFrame.tag(run),
                    run + BatchFrame.RUN_HEADER,
                    BatchFrame.length(shape),
                    BatchFrame.count(shape));
        }
        BatchCollector collector = matcher.collector;
        return collector != null && collector.wantsMore(length) ? LaneEvents.CONSUMED : afterMatch();
    }

    private void onRun(Session session, long tag, long data, int length, int count) {
        session.traffic.countReceivedRun(length, count);
        long stride = BatchFrame.stride(length);
        int done = 0;
        while (done < count && fillPosted(session, tag, data + done * stride, length)) {
            done++;
        }
        if (matcher.collector != null) {
            done += matcher.collector.take(session, tag, data + done * stride, length, count - done);
        }
        for (; done < count; done++) {
            queueWhole(session, tag, data + done * stride, length);
        }
    }

    /** Follows the copying of a whole message into its receive, whether that was posted or {@linkplain DirectReceive not}. */
    static void onWholeReceived(Session session, boolean sync, long body, int count) {
        session.traffic.countReceived(count);
        if (sync) {
            TagMatcher.acknowledge(session, EagerFrame.requestId(body, EagerFrame.SYNC_HEADER));
        }
    }

    /** Completes the earliest usable receive with a whole message, and returns false if none matches. */
    private boolean fillPosted(Session session, long tag, long data, int count) {
        for (TagReceive receive = posted.take(session, tag); receive != null; receive = posted.take(session, tag)) {
            long fitting = receive.fit(count);
            if (receive.payload.write(0, data, fitting)) {
                receive.report(session.asSender(), tag);
                receive.setTransferred(fitting);
                receive.complete();
                repostable.onMatched(session, tag);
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
        if (posted.find(session, EagerFrame.tag(body)) == null && defers(receiver)) {
            return LaneEvents.DEFERRED;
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
        // Over several rails, a peer begins all its messages before it ends any, so most may find their receives in
        // time.
        long reserved = session.lanes.hasRails() ? Math.min(total, Math.max(1, count)) : total;
        long cost = CreditFrame.cost(reserved);
        TagReceive receive = matcher.takeReceive(session, tag);
        BufferPool.Block data = null;
        if (receive == null) {
            if (!session.account.admit(receiver, cost)) {
                return LaneEvents.REFUSED;
            }
            data = total == 0 ? null : pool.take(reserved);
        }
        session.traffic.countReceived(0);
        IncomingMessage message = messages.newEager(session, tag, total);
        message.data = data;
        message.reserved = reserved;
        message.sync = sync;
        message.senderId = sync ? EagerFrame.requestId(body, headerLength) : 0;
        message.assemblyKey = key;
        if (count < total) {
            messages.assemblies.put(key, message);
            messages.markIncomplete(message);
            rails.onFirstFragment(receiver, key ^ receiver.salt, count);
        }
        int verdict = deliverOrQueue(message, receive, cost);
        if (count > 0) {
            append(message, body + headerLength, count);
        }
        return verdict;
    }

    public int onMiddle(LaneReceiver receiver, long body, int length) {
        EagerFrame.check(length, EagerFrame.MIDDLE_HEADER);
        long id = EagerFrame.middleMessageId(body);
        long offset = EagerFrame.middleOffset(body);
        int count = length - EagerFrame.MIDDLE_HEADER;
        IncomingMessage message = rails.find(receiver, messages.assemblies, id);
        if (message != null && (offset < message.received || count > message.length - offset)) {
            throw new MalformedException("a fragment repeats a part of its message, or lies beyond its end");
        }
        if (message == null || offset > message.received) {
            return rails.awaitTurn(receiver, id, offset, message != null);
        }
        if (message.data != null && offset + count > message.reserved && !enlarge(receiver, message, offset + count)) {
            return LaneEvents.REFUSED;
        }
        if (offset + count == message.length) {
            messages.assemblies.remove(message.assemblyKey);
        }
        append(message, body + EagerFrame.MIDDLE_HEADER, count);
        rails.onFragment(id, offset + count);
        return LaneEvents.CONSUMED;
    }

    /** Makes room for more of a message that waits for its receive. Returns false if the lane has to pause. */
    private boolean enlarge(LaneReceiver receiver, IncomingMessage message, long needed) {
        long reserved = Math.min(message.length, Math.max(needed, 2 * message.reserved));
        long addedCost = CreditFrame.cost(reserved) - message.cost;
        if (!receiver.session().account.admit(receiver, addedCost)) {
            return false;
        }
        BufferPool.Block smaller = Objects.requireNonNull(message.data);
        message.data = pool.take(reserved);
        Memory.copy(smaller.address, message.data.address, message.received);
        pool.give(smaller);
        message.reserved = reserved;
        message.cost += addedCost;
        message.session().account.holdMessage(addedCost);
        return true;
    }

    public int onAnnounce(LaneReceiver receiver, Announcement announcement, long body) {
        Session session = receiver.session();
        long tag = AnnounceFrame.tag(body);
        long total = AnnounceFrame.length(body);
        // Whatever can throw comes before a receive is taken out of the posted ones, or that would be lost.
        session.grants.charge(CreditFrame.BASE_COST);
        TagReceive receive = matcher.takeReceive(session, tag);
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
        matcher.queue(message, cost);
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
