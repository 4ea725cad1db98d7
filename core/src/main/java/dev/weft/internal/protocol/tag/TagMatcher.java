package dev.weft.internal.protocol.tag;

import dev.weft.OperationKind;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.TaggedMessage;
import dev.weft.Worker;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.protocol.rendezvous.Announcement;
import dev.weft.internal.protocol.rendezvous.RendezvousReceiver;
import dev.weft.internal.session.Hub;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Operation;
import dev.weft.internal.session.Stage;
import dev.weft.internal.util.LongMap;
import dev.weft.internal.util.ObjectPool;
import dev.weft.internal.wire.AckFrame;
import dev.weft.internal.wire.FrameId;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Brings one worker's tagged receives and messages together, whichever comes first. */
public final class TagMatcher {
    /** One round resumes a paused lane, and the next reads it. */
    private static final int PROBE_ROUNDS = 2;

    public final Shortcut shortcut;
    public final WithheldSearches searches;

    final PostedReceives posted;
    final TagQueue<Arrival> unexpected;
    final Refillable refillable;

    /** The messages whose fragments are still coming. */
    final LongMap<Arrival> assemblies;

    /** Whether any of the {@link #searches} is running. It is here so that a receive need not ask them. */
    boolean searching;

    /** Whether {@link #refillable} has anything, for the same reason. */
    boolean refilling;

    private final Hub hub;
    private final ObjectPool<Arrival> spares = new ObjectPool<>(() -> new Arrival(this));

    /** The last round of progress in which a probe that found nothing counts as waiting. */
    private long probingUntil = -1;

    public TagMatcher(Hub hub) {
        this.hub = hub;
        posted = new PostedReceives(hub.random.nextLong());
        unexpected = new TagQueue<>(hub.random.nextLong());
        refillable = new Refillable(hub.random.nextLong(), this);
        shortcut = new Shortcut(hub, this);
        searches = new WithheldSearches(hub, this);
        assemblies = new LongMap<>(hub.random.nextLong());
    }

    /** Starts a receive on a request that is {@linkplain Operation#idle idle}. */
    public void receive(Operation receive, MemorySegment buffer, long offset, long length, long tag, long mask) {
        if (!shortcut.takeOther(receive, buffer, offset, length, tag, mask)) {
            receive(receive.begin(OperationKind.RECEIVE, null).with(buffer, offset, length), tag, mask);
        }
    }

    public void receive(Operation receive, long tag, long mask) {
        receive.mask = mask;
        posted.number(receive);
        if (searching) {
            if (!takeWaiting(receive, tag, mask)) {
                post(receive, tag);
                posted.addToOrder(receive);
                searches.onPosted();
            }
        } else if (unexpected.count() == 0 || !takeWaiting(receive, tag, mask)) {
            post(receive, tag);
        }
    }

    private void post(Operation receive, long tag) {
        receive.tag = tag;
        shortcut.close();
        posted.post(receive);
    }

    /** Gives a receive the earliest message that waits for it, and returns false if there is none. */
    private boolean takeWaiting(Operation receive, long tag, long mask) {
        Sighting sighting = searches.findSighting(tag, mask);
        Arrival arrival = sighting == null ? unexpected.find(tag, mask) : null;
        if (sighting == null && arrival == null) {
            return false;
        }
        if (receive.payload.isUsable()) {
            deliver(takeOut(sighting, arrival), receive);
        } else {
            receive.fail(Payload.UNUSABLE);
        }
        return true;
    }

    private Arrival takeOut(@Nullable Sighting sighting, @Nullable Arrival arrival) {
        if (sighting != null) {
            return sighting.take();
        }
        unexpected.remove(Objects.requireNonNull(arrival));
        return arrival;
    }

    public boolean probe(long tag, long mask, Request result) {
        Sighting sighting = searches.findSighting(tag, mask);
        Arrival arrival = sighting == null ? look(tag, mask) : null;
        if (sighting != null) {
            report(result, sighting.tag(), sighting.length());
        } else if (arrival != null) {
            report(result, arrival.tag, arrival.length);
        }
        return sighting != null || arrival != null;
    }

    private void report(Request result, long tag, long length) {
        Operation.idle(hub, result).succeed(OperationKind.PROBE, null, tag, length);
    }

    public @Nullable TaggedMessage claim(long tag, long mask) {
        Sighting sighting = searches.findSighting(tag, mask);
        Arrival arrival = sighting == null ? look(tag, mask) : null;
        if (sighting == null && arrival == null) {
            return null;
        }
        Arrival claimed = takeOut(sighting, arrival);
        claimed.claimed = true;
        refillable.onMatched(claimed.tag);
        return new ClaimedMessage(hub, this, claimed);
    }

    private @Nullable Arrival look(long tag, long mask) {
        Arrival arrival = unexpected.find(tag, mask);
        probingUntil = arrival == null ? hub.rounds + PROBE_ROUNDS : -1;
        if (arrival == null && searching) {
            searches.onProbeMissed(tag, mask);
        }
        return arrival;
    }

    public void cancel(Operation receive) {
        posted.withdraw(receive);
        receive.fail(Status.CANCELLED);
    }

    public void cancelAll(Status reason) {
        posted.failAll(reason);
        for (Arrival arrival; (arrival = unexpected.find(0, Worker.MASK_ANY)) != null; ) {
            discard(arrival);
        }
    }

    public boolean awaitsMessage() {
        return posted.count() > 0 || hub.rounds <= probingUntil;
    }

    public int postedCount() {
        return posted.count();
    }

    public int unexpectedCount() {
        return unexpected.count();
    }

    /** Tells whether a message that goes straight from its lane to a receive needs nothing here to be looked at. */
    boolean isIdle() {
        return unexpected.count() == 0 && !refilling && !searching;
    }

    /** As {@link #isIdle()}, for a receive with this tag and mask. */
    boolean isIdleFor(long tag, long mask) {
        return unexpected.find(tag, mask) == null
                && !refillable.mayOverlap(tag, mask)
                && searches.findSighting(tag, mask) == null;
    }

    /** Drops the messages that can no longer be received. Those that are whole stay. */
    public void onEnded(Link link) {
        shortcut.onEnded(link);
        if (link.tags instanceof TagPeer peer) {
            searches.onHeldBackChanged(link);
            for (Arrival.Dependence each = peer.incomplete.poll(); each != null; each = peer.incomplete.poll()) {
                if (!each.arrival.announced) {
                    assemblies.remove(each.arrival.assemblyKey);
                }
                onForgotten(each.arrival);
            }
            link.tags = null;
        }
    }

    /** Lets go of a message that its sender will not complete, or whose fetch is over. */
    void onForgotten(Arrival arrival) {
        refillable.remove(arrival);
        if (!arrival.claimed) {
            discard(arrival);
        }
    }

    /** Has a receive wait again whose message was withdrawn, if that keeps the order of matching. */
    void onWithdrawn(Arrival arrival, Operation receive) {
        boolean waitsAgain = refillable.remove(arrival) && !receive.cancelWanted;
        long tag = arrival.tag;
        receive.mask = arrival.dependence().receiveMask;
        receive.sequence = arrival.dependence().receiveSequence;
        discard(arrival);
        if (!waitsAgain) {
            receive.fail(RendezvousReceiver.WITHDRAWN);
        } else if (!takeWaiting(receive, tag, receive.mask)) {
            receive.tag = tag;
            shortcut.close();
            posted.repost(receive);
            searches.onReposted(receive.sequence);
        }
    }

    /** Takes the earliest matching receive whose buffer is still there, so that a closed arena loses no message. */
    @Nullable
    Operation takeReceive(long tag) {
        Operation receive = posted.take(tag);
        while (receive != null && !receive.payload.isUsable()) {
            receive.fail(Payload.UNUSABLE);
            receive = posted.take(tag);
        }
        return receive;
    }

    /** Gives a message that is out of matching to its receive. */
    void deliver(Arrival arrival, Operation receive) {
        Link link = arrival.link();
        receive.tag = arrival.tag;
        receive.stage = Stage.RUNNING;
        if (!arrival.claimed) {
            refillable.onMatched(arrival.tag);
        }
        if (arrival.announced) {
            fetch(arrival, receive);
            return;
        }
        if (arrival.isIncomplete() && link.isEnded()) {
            receive.fail(link.status());
            discard(arrival);
            return;
        }
        receive.expected = receive.fit(arrival.length);
        if (arrival.sync) {
            acknowledge(link, arrival.senderId);
        }
        if (arrival.data != null) {
            place(receive, arrival.data.address, arrival.received);
        }
        if (arrival.isIncomplete()) {
            releaseStorage(arrival);
            arrival.claimed = false;
            arrival.receive = receive;
            link.await(receive, Stage.RUNNING);
        } else {
            receive.complete();
            discard(arrival);
        }
    }

    /** The arrival lives on as the keeper of its announcement, until that is forgotten. */
    private void fetch(Arrival arrival, Operation receive) {
        Link link = arrival.link();
        long senderId = arrival.senderId;
        long length = arrival.length;
        if (!RendezvousReceiver.isAnnounced(link, senderId)) {
            discard(arrival);
        } else {
            releaseStorage(arrival);
            if (!arrival.claimed) {
                receive.cancelWanted = false;
                arrival.dependence().receiveMask = receive.mask;
                arrival.dependence().receiveSequence = receive.sequence;
                refillable.add(arrival);
                shortcut.close();
            }
            arrival.claimed = false;
        }
        RendezvousReceiver.fetch(link, receive, senderId, length);
    }

    /** Copies a message's next bytes, as far as the buffer goes. */
    static void place(Operation receive, long source, long count) {
        long fitting = Math.min(count, receive.expected - receive.moved);
        if (fitting > 0 && !receive.payload.write(receive.moved, source, fitting)) {
            receive.spoil(Payload.UNUSABLE);
        }
        receive.moved += fitting;
    }

    static void acknowledge(Link link, long senderId) {
        if (!link.isEnded()) {
            AckFrame.write(link.replies.begin(FrameId.SYNC_ACK, AckFrame.SYNC_LENGTH), senderId, Status.OK);
            link.replies.commit();
        }
    }

    /** Makes the arrival of an eager message. */
    Arrival newArrival(Link link, long tag, long length) {
        Arrival arrival = spares.take();
        arrival.link = link;
        arrival.tag = tag;
        arrival.length = length;
        arrival.announced = false;
        arrival.sync = false;
        arrival.claimed = false;
        arrival.received = 0;
        return arrival;
    }

    Arrival newAnnounced(Link link, Announcement announcement, long tag, long senderId, long length) {
        Arrival arrival = newArrival(link, tag, length);
        arrival.announced = true;
        arrival.senderId = senderId;
        announcement.keepIn(arrival);
        link.traffic.messagesReceived++;
        dependOnSender(arrival);
        return arrival;
    }

    /** Has the end of a message's link drop it. */
    static void dependOnSender(Arrival arrival) {
        if (arrival.dependence == null) {
            arrival.dependence = new Arrival.Dependence(arrival);
        }
        TagPeer.of(arrival.link()).incomplete.add(arrival.dependence);
        arrival.link().incompleteMessages++;
    }

    static void endDependence(Arrival arrival) {
        if (arrival.dependence != null && arrival.dependence.isLinked()) {
            arrival.dependence.unlink();
            arrival.link().incompleteMessages--;
        }
    }

    void discard(Arrival arrival) {
        if (arrival.isQueued()) {
            unexpected.remove(arrival);
        }
        endDependence(arrival);
        releaseStorage(arrival);
        arrival.link = null;
        arrival.receive = null;
        spares.give(arrival);
    }

    private void releaseStorage(Arrival arrival) {
        arrival.link().account.holdMessage(-arrival.cost);
        arrival.cost = 0;
        if (arrival.data != null) {
            hub.pool.give(arrival.data);
            arrival.data = null;
        }
    }
}
