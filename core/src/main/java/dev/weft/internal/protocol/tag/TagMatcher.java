package dev.weft.internal.protocol.tag;

import dev.weft.OperationKind;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.TaggedMessage;
import dev.weft.internal.link.Hub;
import dev.weft.internal.link.Link;
import dev.weft.internal.link.LongMap;
import dev.weft.internal.link.Operation;
import dev.weft.internal.link.Payload;
import dev.weft.internal.link.Spares;
import dev.weft.internal.link.Stage;
import dev.weft.internal.protocol.rendezvous.RendezvousReceiver;
import dev.weft.internal.wire.AckFrame;
import dev.weft.internal.wire.FrameId;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Brings one worker's tagged receives and messages together, whichever comes first. */
public final class TagMatcher {
    /** One round resumes a paused lane, and the next reads it. */
    private static final int PROBE_ROUNDS = 2;

    final PostedReceives posted;
    final UnexpectedMessages unexpected;
    public final Shortcut shortcut;

    /** The messages whose fragments are still coming. */
    final LongMap<Arrival> assemblies;

    private final Hub hub;
    private final Spares<Arrival> spares = new Spares<>(Arrival::new);

    /** The last round of progress in which a probe that found nothing counts as waiting. */
    private long probingUntil = -1;

    public TagMatcher(Hub hub) {
        this.hub = hub;
        posted = new PostedReceives(hub.random.nextLong());
        unexpected = new UnexpectedMessages(hub.random.nextLong());
        shortcut = new Shortcut(hub);
        assemblies = new LongMap<>(hub.random.nextLong());
    }

    /** Starts a receive on a request that is {@linkplain Operation#idle idle}. */
    public void receive(Operation receive, MemorySegment buffer, long offset, long length, long tag, long mask) {
        if (!shortcut.takeOther(receive, buffer, offset, length, tag, mask)) {
            receive(receive.begin(OperationKind.RECEIVE, null).with(buffer, offset, length), tag, mask);
        }
    }

    public void receive(Operation receive, long tag, long mask) {
        Arrival arrival = unexpected.find(tag, mask);
        if (arrival == null) {
            receive.tag = tag;
            receive.mask = mask;
            shortcut.close();
            posted.post(receive);
        } else if (receive.payload.isUsable()) {
            unexpected.remove(arrival);
            deliver(arrival, receive);
        } else {
            receive.fail(Payload.UNUSABLE);
        }
    }

    public boolean probe(long tag, long mask, Request result) {
        Arrival arrival = look(tag, mask);
        if (arrival == null) {
            return false;
        }
        Operation probe = Operation.begin(hub, result, OperationKind.PROBE, null);
        probe.tag = arrival.tag;
        probe.moved = arrival.length;
        probe.complete();
        return true;
    }

    public @Nullable TaggedMessage claim(long tag, long mask) {
        Arrival arrival = look(tag, mask);
        if (arrival == null) {
            return null;
        }
        unexpected.remove(arrival);
        return new ClaimedMessage(hub, this, arrival);
    }

    private @Nullable Arrival look(long tag, long mask) {
        Arrival arrival = unexpected.find(tag, mask);
        probingUntil = arrival == null ? hub.rounds + PROBE_ROUNDS : -1;
        return arrival;
    }

    public void cancel(Operation receive) {
        posted.withdraw(receive);
        receive.fail(Status.CANCELLED);
    }

    public void cancelAll(Status reason) {
        posted.failAll(reason);
        unexpected.removeAll(_ -> true).forEach(this::discard);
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

    /** Drops the messages that can no longer be received. Those that are whole stay. */
    public void onEnded(Link link) {
        shortcut.onEnded(link);
        if (link.incompleteMessages == 0) {
            return;
        }
        for (Arrival arrival : assemblies.values()) {
            if (arrival.link == link) {
                assemblies.remove(arrival.assemblyKey);
                if (arrival.receive != null) {
                    discard(arrival);
                }
            }
        }
        unexpected
                .removeAll(arrival -> arrival.link == link && arrival.isIncomplete())
                .forEach(this::discard);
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
        if (arrival.announced) {
            RendezvousReceiver.fetch(link, receive, arrival.senderId, arrival.length);
            discard(arrival);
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
            arrival.receive = receive;
            link.await(receive, Stage.RUNNING);
        } else {
            receive.complete();
            discard(arrival);
        }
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

    Arrival newArrival(Link link, long tag, long length, boolean announced) {
        Arrival arrival = spares.take();
        arrival.link = link;
        arrival.tag = tag;
        arrival.length = length;
        arrival.announced = announced;
        arrival.sync = false;
        arrival.received = 0;
        if (arrival.isIncomplete()) {
            link.incompleteMessages++;
        }
        return arrival;
    }

    void discard(Arrival arrival) {
        if (arrival.isIncomplete()) {
            arrival.link().incompleteMessages--;
        }
        releaseStorage(arrival);
        arrival.link = null;
        arrival.receive = null;
        spares.give(arrival);
    }

    private void releaseStorage(Arrival arrival) {
        arrival.link().account.release(arrival.cost);
        arrival.cost = 0;
        if (arrival.data != null) {
            hub.pool.give(arrival.data);
            arrival.data = null;
        }
    }
}
