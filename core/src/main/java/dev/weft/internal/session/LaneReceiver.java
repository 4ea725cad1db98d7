package dev.weft.internal.session;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.security.Credentials;
import dev.weft.internal.transport.FramePeeker;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.ReceiveTarget;
import dev.weft.internal.util.QueueNode;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.MalformedException;
import org.jspecify.annotations.Nullable;

/**
 * Takes the events of one lane to its session. Whatever is wrong with a frame ends that session, and nothing else. While
 * its lane is paused, it is a node in the {@link Budget}'s queue of such lanes.
 */
public final class LaneReceiver extends QueueNode implements LaneEvents {

    public final Lane lane;

    /** Mixed into message ids, so that those of different senders stay apart in one table. */
    public final long salt;

    /** The lane's, if it has one. */
    public final @Nullable FramePeeker peeker;

    // These are held directly, because each further load on the way to a protocol adds to the latency.
    private final FrameHandler frames;
    private final FrameHandler.Eager eagerFrames;

    /**
     * The anonymous session of a {@linkplain Lane#isMultiplexed() multiplexed} lane. A frame that names another session
     * goes there, and the lane returns to this one afterwards.
     */
    private final @Nullable Session multiplexedSession;

    private Session session;

    /** The anonymous session that it had before the peer named itself, if fragments for that are still to come. */
    private @Nullable Session formerSession;

    private boolean closed;
    private long framesRead;
    private long wireupFramesRead;

    /** What the peer has proved in a handshake inside the lane. */
    private @Nullable Credentials credentials;

    private final Deferrals deferrals = new Deferrals();

    /** The cost of the frame at which the lane was paused. */
    long refusedCost;

    private Rails.@Nullable Wait railWait;

    LaneReceiver(Session session, Lane lane) {
        this(session, lane, session.worker.random.nextLong());
    }

    private LaneReceiver(Session session, Lane lane, long salt) {
        this.session = session;
        this.lane = lane;
        peeker = lane.peeker();
        frames = session.worker.frames;
        eagerFrames = frames.eager();
        multiplexedSession = lane.isMultiplexed() ? session : null;
        this.salt = salt;
    }

    /** Returns a receiver that goes on from here, for a lane that has taken this one's over. */
    LaneReceiver successorOn(Lane replacement) {
        LaneReceiver successor = new LaneReceiver(session, replacement, salt);
        successor.framesRead = framesRead;
        successor.credentials = credentials();
        closed = true;
        return successor;
    }

    /** Ends an anonymous session, and leaves its lane open for the caller to bind. */
    public Lane release() {
        closed = true;
        session.lanes.remove(this);
        session.end(Status.CANCELLED);
        return lane;
    }

    /** Takes back the count of the frame being delivered, which is not one of the session's. */
    public void uncountFrame() {
        framesRead--;
    }

    public Session session() {
        return session;
    }

    /** Returns null unless the lane has had a handshake of its own. */
    public @Nullable Credentials credentials() {
        return credentials != null ? credentials : lane.credentials();
    }

    public void setCredentials(Credentials proved) {
        credentials = proved;
    }

    /** Returns the session that a frame names. An anonymous lane moves to it; any other must belong to it already. */
    public Session sessionNamed(long endpointId) {
        if (endpointId != session.id || session.isAnonymous()) {
            Session named = session.worker.sessions.get(endpointId);
            // Only native peers name an endpoint so. In a secured worker, it would join a lane to another peer's
            // session.
            if (named == null
                    || named.isAnonymous()
                    || named.isWeft()
                    || !session.isAnonymous()
                    || session.worker.settings.config().isSecured()) {
                throw new MalformedException("a frame names the foreign endpoint 0x" + Long.toHexString(endpointId));
            }
            moveTo(named);
        }
        return session;
    }

    /** Returns the session of a frame that answers a request, and starts with that request's id. */
    public Session sessionOfAnswer(long body, int length) {
        if ((multiplexedSession != null || session.isAnonymous()) && length >= Long.BYTES) {
            Operation asked = session.worker.operations.get(Memory.getLong(body));
            if (asked != null && asked.session != null && !asked.session.isWeft()) {
                if (multiplexedSession != null) {
                    session = asked.session;
                } else {
                    session.worker.rails.joinByAnswer(this, asked.session);
                }
            }
        }
        return session;
    }

    /** Hands an anonymous lane, and any rails that have joined it, to the session that its peer has named. */
    public void moveTo(Session named) {
        Session anonymous = session;
        session = named;
        if (multiplexedSession != null || anonymous == named) {
            return;
        }
        anonymous.lanes.handOver(named.lanes);
        if (anonymous.hasIncompleteMessages()) {
            formerSession = anonymous;
        } else {
            anonymous.end(Status.CANCELLED);
        }
    }

    void setSession(Session adopter) {
        session = adopter;
    }

    /** Returns how many frames it has delivered. That is exact for a Weft peer, whose frames are never refused. */
    long framesRead() {
        return framesRead;
    }

    /** Says that the frame being delivered is WIREUP. */
    public void countWireupFrame() {
        wireupFramesRead++;
    }

    boolean hasCarriedOperations() {
        return framesRead > wireupFramesRead;
    }

    /** Counts a frame that was taken through the lane's {@link FramePeeker}. */
    public void countFrame() {
        framesRead++;
    }

    /**
     * Tells whether the message being delivered, which matches no receive, is to be answered with {@link #DEFERRED}.
     *
     * @param posts a number that grows as receives are posted
     * @param morePostsDue whether a receive is likely even if that number has not changed
     */
    public boolean defers(long posts, boolean morePostsDue) {
        long position = session.grants.arrived() + framesRead * Deferrals.FRAME_COST;
        if (peeker == null
                || !deferrals.mayDefer(position, posts, morePostsDue)
                || !deferrals.defer(position, session.worker.loop.nanoTime())) {
            return false;
        }
        framesRead--;
        return true;
    }

    public boolean isPaused() {
        return isLinked();
    }

    Rails.Wait railWait() {
        if (railWait == null) {
            railWait = new Rails.Wait();
        }
        return railWait;
    }

    /** Tells whether it is paused at a fragment that is ahead of those on other {@link Rails}. */
    boolean awaitsTurn() {
        return railWait != null && railWait.pending;
    }

    /** Closes the lane and leaves the session, without telling the session's owner. */
    public void close(Status reason) {
        if (closed) {
            return;
        }
        closed = true;
        unlink();
        if (awaitsTurn()) {
            session.worker.rails.forget(this);
        }
        leaveNamedSession();
        session.lanes.remove(this);
        lane.close();
        if (formerSession != null) {
            formerSession.lanes.endAnonymous(reason);
        }
    }

    @Override
    public int onFrame(int frameId, long body, int length) {
        try {
            framesRead++;
            return frameId == FrameId.EAGER_ONLY
                    ? eagerFrames.onEagerFrame(this, body, length)
                    : frames.onFrame(this, frameId, body, length);
        } catch (MalformedException violation) {
            onMalformed(violation);
        } catch (WeftException failure) {
            endSession(failure.status());
        } finally {
            leaveNamedSession();
        }
        return YIELD;
    }

    private void leaveNamedSession() {
        if (multiplexedSession != null) {
            session = multiplexedSession;
        }
    }

    @Override
    public @Nullable ReceiveTarget receiveTarget(int frameId, long header, int length) {
        try {
            ReceiveTarget target = frames.receiveTarget(this, frameId, header, length);
            framesRead += target == null ? 0 : 1;
            return target;
        } catch (MalformedException violation) {
            onMalformed(violation);
        } catch (WeftException failure) {
            endSession(failure.status());
        }
        return null;
    }

    private void onMalformed(MalformedException violation) {
        if (session == multiplexedSession) {
            // Most likely the frame's endpoint has ended here. Closing the lane would fail all its other peers too.
            session.worker.log.warnRarely(
                    "stray frame", "dropped a frame over " + lane.name() + ": " + violation.status());
        } else {
            endSession(violation.status());
        }
    }

    void endSession(Status reason) {
        session.worker.log.warnRarely("bad frame", "dropped a connection over " + lane.name() + ": " + reason);
        session.end(reason);
    }

    @Override
    public void onWritable() {
        session.sendQueue.completeReleased();
        session.flushes.review();
        session.sendQueue.wake();
        session.lanes.onWritable();
    }

    @Override
    public void onWriteRefused(long position, Status reason) {
        session.flushes.onDeviceRefusal(position, reason);
    }

    @Override
    public void onClosed(Status reason) {
        session.sendQueue.completeReleased();
        session.flushes.review();
        close(reason);
        session.onLaneClosed(this, reason);
    }
}
