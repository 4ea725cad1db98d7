package dev.weft.internal.protocol.tag;

import dev.weft.OperationKind;
import dev.weft.Request;
import dev.weft.SegmentList;
import dev.weft.Status;
import dev.weft.TaggedMessage;
import dev.weft.WeftException;
import dev.weft.Worker;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.protocol.rendezvous.RendezvousReceiver;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.session.Session;
import dev.weft.internal.session.WorkerState;
import dev.weft.internal.wire.AckFrame;
import dev.weft.internal.wire.FrameId;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Brings one worker's tagged receives and messages together, whichever comes first. */
public final class TagMatcher {
    /** One round of progress resumes a paused lane, and the next reads it. */
    private static final int PROBE_ROUNDS = 2;

    private static final Status NAMELESS = Status.UNSUPPORTED.withDetail(
            "native UCX does not say who has sent a tagged message; receive on the worker");

    public final DirectReceive direct;
    public final WithheldSearches searches;

    final RendezvousReceiver rendezvous;
    final IncomingMessages messages;
    final PostedReceives posted;
    final UnexpectedMessages unexpected;
    final RepostableReceives repostable;

    /** The batch that takes new messages during its read, as long as no earlier match for it is waiting. */
    @Nullable
    BatchCollector collector;

    private final WorkerState worker;

    /** The last round of progress in which a probe that found nothing counts as waiting. */
    private long probingUntil = -1;

    public TagMatcher(WorkerState worker, RendezvousReceiver rendezvous) {
        this.worker = worker;
        this.rendezvous = rendezvous;
        messages = new IncomingMessages(worker, this);
        posted = new PostedReceives(worker.random.nextLong());
        unexpected = new UnexpectedMessages(worker.random.nextLong());
        repostable = new RepostableReceives(worker.random.nextLong());
        direct = new DirectReceive(worker, this);
        searches = new WithheldSearches(worker, this);
    }

    /** Starts a receive on an idle request, after {@link DirectReceive#tryUsual} has declined it. */
    public void receive(DefaultRequest request, MemorySegment buffer, long offset, long length, long tag, long mask) {
        if (!direct.tryOther(request, buffer, offset, length, tag, mask)) {
            TagReceive receive = TagReceive.begin(request, this, tag, mask);
            receive.payload.set(buffer, offset, length);
            matchOrPost(receive);
        }
    }

    public void receive(DefaultRequest request, SegmentList buffers, long tag, long mask) {
        TagReceive receive = TagReceive.begin(request, this, tag, mask);
        receive.payload.set(buffers);
        matchOrPost(receive);
    }

    /** Starts a receive from one peer. */
    public void receiveFrom(
            Session from, DefaultRequest request, MemorySegment buffer, long offset, long length, long tag, long mask) {
        if (whyNotFrom(from) != null || !direct.tryFrom(from, request, buffer, offset, length, tag, mask)) {
            TagReceive receive = TagReceive.begin(request, this, tag, mask);
            receive.payload.set(buffer, offset, length);
            matchOrPostFrom(from, receive);
        }
    }

    public void receiveFrom(Session from, DefaultRequest request, SegmentList buffers, long tag, long mask) {
        TagReceive receive = TagReceive.begin(request, this, tag, mask);
        receive.payload.set(buffers);
        matchOrPostFrom(from, receive);
    }

    private void matchOrPostFrom(Session from, TagReceive receive) {
        receive.limitTo(from);
        Status end = whyNotFrom(from);
        if (end == null) {
            matchOrPost(receive);
        } else if (!from.isWeft() || !takeWaiting(receive)) {
            receive.fail(end);
        }
    }

    /** Returns why a receive from this peer cannot wait for a message, or null. */
    private static @Nullable Status whyNotFrom(Session from) {
        return isNative(from) ? NAMELESS : from.whyNoMoreMessages();
    }

    private static boolean isNative(Session session) {
        return session.isConnected() && !session.isWeft();
    }

    /** Fails the posted receives from a peer, if it has turned out that they cannot succeed. */
    public void reviewReceivesFrom(Session from) {
        Status end = from.isReleased() ? Status.CANCELLED.withDetail("the endpoint was closed") : whyNotFrom(from);
        if (end != null) {
            posted.failFrom(from, end);
        }
    }

    /** Receives each waiting message of a peer into nothing, and returns their number. */
    public int discardFrom(Session from) {
        requireNamed(from);
        int count = 0;
        for (IncomingMessage message; (message = unexpected.find(from, 0, Worker.MASK_ANY)) != null; count++) {
            receiveClaimed(claim(null, message), worker.requests.takeInternal(), MemorySegment.NULL, 0, 0);
        }
        return count;
    }

    private static void requireNamed(@Nullable Session from) {
        if (from != null && isNative(from)) {
            throw new WeftException(NAMELESS);
        }
    }

    private void matchOrPost(TagReceive receive) {
        posted.number(receive);
        if (searches.isActive()) {
            if (!takeWaiting(receive)) {
                post(receive);
                posted.addToOrder(receive);
                searches.onPosted();
            }
        } else if (unexpected.count() == 0 || !takeWaiting(receive)) {
            post(receive);
        }
    }

    private void post(TagReceive receive) {
        direct.close();
        posted.post(receive);
    }

    /** Gives a receive the earliest message that waits for it, and returns false if there is none. */
    private boolean takeWaiting(TagReceive receive) {
        ProbeResult withheld = searches.findResult(receive.from, receive.tag, receive.mask);
        IncomingMessage message = withheld == null ? unexpected.find(receive.from, receive.tag, receive.mask) : null;
        if (withheld == null && message == null) {
            return false;
        }
        if (receive.payload.isUsable()) {
            deliver(takeOut(withheld, message), receive);
        } else {
            receive.fail(Payload.UNUSABLE);
        }
        return true;
    }

    private IncomingMessage takeOut(@Nullable ProbeResult withheld, @Nullable IncomingMessage message) {
        if (withheld != null) {
            return withheld.take();
        }
        unexpected.remove(Objects.requireNonNull(message));
        return message;
    }

    /** Looks among one peer's messages, or among all. */
    public boolean probe(@Nullable Session from, long tag, long mask, Request result) {
        requireNamed(from);
        ProbeResult withheld = searches.findResult(from, tag, mask);
        IncomingMessage message = withheld == null ? probeUnexpected(from, tag, mask) : null;
        if (withheld != null) {
            report(result, withheld.search().session(), withheld.tag(), withheld.length());
        } else if (message != null) {
            report(result, message.session(), message.tag, message.length);
        }
        return withheld != null || message != null;
    }

    private void report(Request result, Session sender, long tag, long length) {
        DefaultRequest.requireIdle(worker.requests, result)
                .succeed(OperationKind.PROBE, sender.asSender(), tag, length);
    }

    public @Nullable TaggedMessage claim(@Nullable Session from, long tag, long mask) {
        requireNamed(from);
        ProbeResult withheld = searches.findResult(from, tag, mask);
        IncomingMessage message = withheld == null ? probeUnexpected(from, tag, mask) : null;
        if (withheld == null && message == null) {
            return null;
        }
        return new ClaimedMessage(worker.requests, this, claim(withheld, message));
    }

    /** Takes a withheld message out of matching, or else an unexpected one. */
    IncomingMessage claim(@Nullable ProbeResult withheld, @Nullable IncomingMessage message) {
        IncomingMessage claimed = takeOut(withheld, message);
        claimed.claimed = true;
        repostable.onMatched(claimed.session(), claimed.tag);
        return claimed;
    }

    /** Receives a claimed message, on an idle request and into a buffer that is known to be usable. */
    void receiveClaimed(
            IncomingMessage message, DefaultRequest request, MemorySegment buffer, long offset, long length) {
        TagReceive receive = TagReceive.begin(request, this, message.tag, Worker.MASK_EXACT);
        receive.payload.set(buffer, offset, length);
        deliver(message, receive);
    }

    /** Makes a message wait for a receive. */
    void queue(IncomingMessage message, long cost) {
        message.cost = cost;
        message.session().account.holdMessage(cost);
        direct.close();
        if (collector != null && collector.matches(message.tag)) {
            collector = null;
        }
        unexpected.add(message);
    }

    @Nullable
    IncomingMessage probeUnexpected(@Nullable Session from, long tag, long mask) {
        IncomingMessage message = unexpected.find(from, tag, mask);
        probingUntil = message == null ? worker.rounds() + PROBE_ROUNDS : -1;
        if (message == null && searches.isActive()) {
            searches.onProbeMissed(tag, mask);
        }
        return message;
    }

    public void cancelAll(Status reason) {
        posted.failAll(reason);
        for (IncomingMessage message; (message = unexpected.find(null, 0, Worker.MASK_ANY)) != null; ) {
            discard(message);
        }
    }

    public boolean awaitsMessage() {
        return posted.count() > 0 || worker.rounds() <= probingUntil;
    }

    public int postedCount() {
        return posted.count();
    }

    public int unexpectedCount() {
        return unexpected.count();
    }

    /** Tells whether, with no receive posted, the next message of a lane is the right one for any receive it matches. */
    boolean isIdle() {
        return unexpected.count() == 0 && repostable.isEmpty() && !searches.isActive();
    }

    /** As {@link #isIdle()}, for a receive with this tag and mask. */
    boolean isIdleFor(long tag, long mask) {
        return unexpected.find(null, tag, mask) == null
                && !repostable.mayOverlap(tag, mask)
                && searches.findResult(null, tag, mask) == null;
    }

    /** Tells whether the next message of this peer is the right one for any receive from it that it matches. */
    boolean isIdleFor(Session peer) {
        return !posted.mayTakeFrom(peer)
                && !unexpected.mayHave(peer, 0, Worker.MASK_ANY)
                && repostable.isEmpty()
                && !searches.isActive();
    }

    public void onEnded(Session session) {
        direct.onEnded(session);
        searches.onEnded(session);
        messages.onEnded(session);
        unexpected.onEnded(session);
        reviewReceivesFrom(session);
    }

    /** Lets go of a message that its sender will not complete, or whose fetch is over. */
    void onAnnouncementEnded(IncomingMessage message) {
        repostable.remove(message);
        if (!message.claimed) {
            discard(message);
        }
    }

    /** Posts the receive of a withdrawn message again, if that keeps the order of matching, and otherwise fails it. */
    void onWithdrawn(IncomingMessage message) {
        TagReceive receive = message.receive();
        boolean postsAgain = repostable.remove(message) && !receive.cancelRequested;
        discard(message);
        if (!postsAgain) {
            receive.fail(RendezvousReceiver.WITHDRAWN);
            return;
        }
        receive.report(receive.from, 0);
        if (!takeWaiting(receive)) {
            direct.close();
            posted.repost(receive);
            searches.onReposted(receive.sequence);
            if (receive.from != null) {
                reviewReceivesFrom(receive.from);
            }
        }
    }

    /** Takes the earliest matching receive whose buffer is still usable, so that a closed arena loses no message. */
    @Nullable
    TagReceive takeReceive(Session sender, long tag) {
        TagReceive receive = posted.take(sender, tag);
        while (receive != null && !receive.payload.isUsable()) {
            receive.fail(Payload.UNUSABLE);
            receive = posted.take(sender, tag);
        }
        return receive;
    }

    /** Gives a message that is out of matching to its receive. */
    void deliver(IncomingMessage message, TagReceive receive) {
        Session session = message.session();
        receive.report(session.asSender(), message.tag);
        if (!message.claimed) {
            repostable.onMatched(session, message.tag);
        }
        if (message.announced) {
            fetch(message, receive);
            return;
        }
        if (message.isIncomplete() && session.isEnded()) {
            receive.fail(session.status());
            discard(message);
            return;
        }
        receive.expect(receive.fit(message.length));
        if (message.sync) {
            acknowledge(session, message.senderId);
        }
        if (message.data != null) {
            receive.append(message.data.address, message.received);
        }
        if (message.isIncomplete()) {
            messages.releaseStorage(message);
            message.claimed = false;
            message.receive = receive;
            session.operations.await(receive);
        } else {
            receive.complete();
            discard(message);
        }
    }

    /** The message stays as the holder of its announcement, so that it hears if the sender withdraws it. */
    private void fetch(IncomingMessage message, TagReceive receive) {
        Session session = message.session();
        long senderId = message.senderId;
        long length = message.length;
        if (!rendezvous.isAnnounced(session, senderId)) {
            discard(message);
        } else {
            messages.releaseStorage(message);
            message.receive = receive;
            if (!message.claimed) {
                receive.cancelRequested = false;
                repostable.add(message);
                direct.close();
            }
            message.claimed = false;
        }
        rendezvous.fetch(session, receive, senderId, length);
    }

    /** Tells the sender of a synchronous message that it has matched. */
    static void acknowledge(Session session, long senderId) {
        if (!session.isEnded()) {
            AckFrame.write(session.priorityFrames.begin(FrameId.SYNC_ACK, AckFrame.SYNC_LENGTH), senderId, Status.OK);
            session.priorityFrames.commit();
        }
    }

    void discard(IncomingMessage message) {
        if (message.isQueued()) {
            unexpected.remove(message);
        }
        messages.free(message);
    }
}
