package dev.weft.internal.session;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.ReceiveTarget;
import dev.weft.internal.util.QueueNode;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.MalformedException;
import org.jspecify.annotations.Nullable;

/** The receiving end of one lane. Whatever is wrong with a frame ends its link, and nothing else. */
public final class Inlet extends QueueNode implements LaneEvents {
    public final Lane lane;

    /** Keeps the message ids of different senders apart in one table. */
    public final long salt;

    // Held here, because on the data path each step along a chain of references is a measurable wait.
    private final Owner owner;
    private final EagerSink eagerSink;

    private Link link;

    /** The anonymous link of a {@linkplain Lane#isMultiplexed() shared} lane, which a frame leaves only while it is read. */
    private final @Nullable Link home;

    /** The link that it delivered to before its peer said who it is, and whose messages may still be arriving. */
    private @Nullable Link formerLink;

    private boolean closed;
    private long framesRead;

    /** The cost of the frame that it was paused at. */
    long refusedCost;

    /** The rendezvous protocol's landing for this lane, made on first use. */
    public @Nullable ReceiveTarget landing;

    Inlet(Link link, Lane lane) {
        this.link = link;
        this.lane = lane;
        owner = link.hub.owner;
        eagerSink = owner.eagerSink();
        home = lane.isMultiplexed() ? link : null;
        salt = link.hub.random.nextLong();
    }

    public Link link() {
        return link;
    }

    /** Returns the link that a frame names, which must be this lane's. */
    public Link named(long endpointId) {
        if (endpointId != link.id || link.isAnonymous()) {
            Link other = link.hub.links.get(endpointId);
            if (other == null || other.isAnonymous() || other.isWeft() || !link.isAnonymous()) {
                throw new MalformedException("a frame names the foreign endpoint 0x" + Long.toHexString(endpointId));
            }
            moveTo(other);
        }
        return link;
    }

    /** Returns the link of an answer, which starts with the id of its request. */
    public Link answering(long body, int length) {
        if (home != null && length >= Long.BYTES) {
            Operation request = home.hub.requests.get(Memory.getLong(body));
            if (request != null && request.trackedBy != null && !request.trackedBy.isWeft()) {
                link = request.trackedBy;
            }
        }
        return link;
    }

    /** Hands an anonymous lane to the link that its peer has named. */
    public void moveTo(Link named) {
        if (home != null) {
            link = named;
            return;
        }
        Link anonymous = link;
        anonymous.inlets().remove(this);
        named.inlets().add(this);
        link = named;
        if (anonymous.incompleteMessages == 0) {
            anonymous.end(Status.CANCELLED);
        } else {
            formerLink = anonymous;
        }
    }

    /** Returns how many frames it has delivered, if its peer is Weft, whose frames are never refused. */
    public long framesRead() {
        return framesRead;
    }

    /** Counts a frame that was taken from the lane without being delivered. */
    public void countFrame() {
        framesRead++;
    }

    public boolean isPaused() {
        return isLinked();
    }

    /** Closes the lane and leaves the link, without telling its supervisor. */
    public void close(Status reason) {
        if (closed) {
            return;
        }
        closed = true;
        unlink();
        goHome();
        link.inlets().remove(this);
        link.outlet.leave(lane);
        lane.close();
        if (formerLink != null) {
            formerLink.end(reason);
        }
    }

    @Override
    public int onFrame(int frameId, long body, int length) {
        try {
            framesRead++;
            return frameId == FrameId.EAGER_ONLY
                    ? eagerSink.onWhole(this, body, length)
                    : owner.onFrame(this, frameId, body, length);
        } catch (MalformedException | WeftException violation) {
            reject(violation);
            return YIELD;
        } finally {
            goHome();
        }
    }

    private void goHome() {
        if (home != null) {
            link = home;
        }
    }

    @Override
    public @Nullable ReceiveTarget receiveTarget(int frameId, long header, int length) {
        try {
            ReceiveTarget place = owner.receiveTarget(this, frameId, header, length);
            framesRead += place == null ? 0 : 1;
            return place;
        } catch (MalformedException | WeftException violation) {
            reject(violation);
            return null;
        }
    }

    private void reject(RuntimeException violation) {
        Status reason = violation instanceof WeftException failure
                ? failure.status()
                : ((MalformedException) violation).status();
        if (link == home && violation instanceof MalformedException) {
            // Most likely its endpoint has ended here. The lane's other peers are not to blame.
            link.hub.log.warnRarely("stray frame", "dropped a frame over " + lane.name() + ": " + reason);
            return;
        }
        link.hub.log.warnRarely("bad frame", "dropped a connection over " + lane.name() + ": " + reason);
        link.end(reason);
    }

    @Override
    public void onWritable() {
        link.outlet.completeReleased();
        link.flushes.review();
        link.outlet.wake();
    }

    @Override
    public void onClosed(Status reason) {
        link.outlet.completeReleased();
        link.flushes.review();
        close(reason);
        link.supervisor.onLaneClosed(link, this, reason);
    }
}
