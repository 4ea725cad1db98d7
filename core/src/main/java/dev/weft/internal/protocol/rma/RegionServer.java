package dev.weft.internal.protocol.rma;

import dev.weft.Access;
import dev.weft.CompletionQueue;
import dev.weft.Counter;
import dev.weft.Region;
import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.bulk.DataFrames;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.region.LocalRegion;
import dev.weft.internal.region.RegionTable;
import dev.weft.internal.request.DefaultCompletionQueue;
import dev.weft.internal.request.DefaultCounter;
import dev.weft.internal.session.LaneReceiver;
import dev.weft.internal.session.Session;
import dev.weft.internal.session.SessionMap;
import dev.weft.internal.session.WorkerState;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.wire.AtomicFrame;
import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.EndpointFrame;
import dev.weft.internal.wire.Feature;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.GetFrame;
import dev.weft.internal.wire.NoticeFrame;
import dev.weft.internal.wire.PutFrame;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Serves peers' puts, gets and atomics, each checked against its region. A Weft peer is told why an access was refused.
 * UCX has no such answer, so a native peer loses its connection. Each method answers as {@link LaneEvents#onFrame}.
 */
public final class RegionServer {
    /** A peer is disconnected when it has so often named an address that no region has had lately. */
    private static final int MOST_GUESSES = 256;

    /** Is made for a peer when one of its accesses is first refused. */
    private static final class PeerState {
        /** How often it has named an address that no region has had. */
        int guesses;

        /** Why a part of the put that is arriving was refused. */
        @Nullable
        Status refusedPut;
    }

    private final WorkerState worker;
    private final RegionTable table;
    private final SessionMap<PeerState> peers = new SessionMap<>();

    private final DefaultCompletionQueue remoteCompletions;

    /** Why {@link #find} or {@link #open} returned null. */
    private Status refusal = Status.OK;

    public RegionServer(WorkerState worker, RegionTable table) {
        this.worker = worker;
        this.table = table;
        remoteCompletions = new DefaultCompletionQueue(worker.requests, 64);
    }

    public CompletionQueue remoteCompletions() {
        return remoteCompletions;
    }

    public void count(Region region, Counter reads, Counter writes) {
        table.count(
                region,
                worker.requests,
                new LocalRegion.Counts(
                        DefaultCounter.of(worker.requests, reads), DefaultCounter.of(worker.requests, writes)));
    }

    /** Takes a PUT, or a PUT_PART, whose outcome is told with the frame that ends its put. */
    public int onPut(LaneReceiver receiver, boolean last, long body, int length) {
        PutFrame.check(length);
        Session session = receiver.sessionNamed(PutFrame.endpointId(body));
        if (last && !accept(receiver)) {
            return LaneEvents.REFUSED;
        }
        long address = PutFrame.address(body);
        int count = length - PutFrame.HEADER;
        LocalRegion region = refusedPut(session) == null ? open(session, address, count, Access.WRITE) : null;
        if (region != null) {
            if (!Payload.write(body + PutFrame.HEADER, region.memory(), address - region.address(), count)) {
                refusePut(session, whyUnusable(region));
            }
            region.exit();
            session.traffic.countBytesReceived(count);
        } else {
            refusePut(session, refusal);
        }
        if (last) {
            endPut(session, region);
        }
        return LaneEvents.CONSUMED;
    }

    public void onNotice(Session session, long body, int length) {
        long address = NoticeFrame.readAddress(body, length);
        long count = NoticeFrame.length(body);
        session.grants.charge(2 * CreditFrame.BASE_COST);
        LocalRegion region = find(session, address, count, Access.WRITE);
        if (region != null) {
            if (refusedPut(session) == null) {
                // The entry is held against the peer until the user has read it.
                session.account.hold(CreditFrame.BASE_COST);
                remoteCompletions.addRemoteWrite(session, region.handle(), count, NoticeFrame.data(body));
            }
        } else {
            refusePut(session, refusal);
        }
        endPut(session, region);
    }

    private @Nullable Status refusedPut(Session session) {
        PeerState state = peers.get(session);
        return state == null ? null : state.refusedPut;
    }

    /** Records the first reason for refusing the put that is arriving. */
    private void refusePut(Session session, Status reason) {
        if (refusedPut(session) == null) {
            stateOf(session).refusedPut = reason;
        }
    }

    private PeerState stateOf(Session session) {
        PeerState known = peers.get(session);
        return known != null ? known : peers.put(session, new PeerState());
    }

    public void onEnded(Session session) {
        peers.remove(session);
    }

    private void endPut(Session session, @Nullable LocalRegion region) {
        Status refused = refusedPut(session);
        if (refused != null) {
            stateOf(session).refusedPut = null;
            refuse(session, 0, refused);
        } else {
            acknowledge(session, Objects.requireNonNull(region));
        }
    }

    public int onGet(LaneReceiver receiver, long body, int length) {
        GetFrame.check(length);
        Session session = receiver.sessionNamed(GetFrame.endpointId(body));
        if (!accept(receiver)) {
            return LaneEvents.REFUSED;
        }
        long address = GetFrame.address(body);
        long count = GetFrame.length(body);
        LocalRegion region = find(session, address, count, Access.READ);
        if (region == null) {
            refuse(session, GetFrame.requestId(body), refusal);
            return LaneEvents.CONSUMED;
        }
        GetReply.start(this, session, GetFrame.requestId(body), region, address, count);
        return LaneEvents.CONSUMED;
    }

    public int onAtomic(LaneReceiver receiver, long body, int length) {
        int width = AtomicFrame.readWidth(body, length);
        int operation = AtomicFrame.readOperation(
                body, length, width, receiver.session().has(Feature.MORE_ATOMICS));
        Session session = receiver.sessionNamed(AtomicFrame.endpointId(body));
        if (!accept(receiver)) {
            return LaneEvents.REFUSED;
        }
        long address = AtomicFrame.address(body);
        long requestId = AtomicFrame.requestId(body);
        LocalRegion region = open(session, address, width, Access.ATOMIC);
        if (region == null) {
            refuse(session, requestId, refusal);
            return LaneEvents.CONSUMED;
        }
        long earlier = 0;
        Status failure = null;
        try {
            long operand = AtomicFrame.operand(body, width);
            long replacement = AtomicFrame.replacement(body, operation, width);
            earlier = AtomicWords.apply(
                    region.memory(), address - region.address(), operation, width, operand, replacement);
        } catch (IllegalArgumentException misaligned) {
            failure = Status.INVALID_PARAMETER;
        } catch (IllegalStateException | WrongThreadException | InternalError unusable) {
            failure = whyUnusable(region);
        } finally {
            region.exit();
        }
        if (failure != null) {
            refuse(session, requestId, failure);
        } else if (requestId == 0) {
            acknowledge(session, region);
        } else {
            long reply = session.priorityFrames.begin(FrameId.ATOMIC_REPLY, AtomicFrame.replyLength(width));
            AtomicFrame.writeReply(reply, requestId, width, earlier);
            session.priorityFrames.commit();
            countAccess(region, true);
        }
        return LaneEvents.CONSUMED;
    }

    /** Charges for a frame that is owed an answer. */
    private boolean accept(LaneReceiver receiver) {
        receiver.session().grants.charge(CreditFrame.BASE_COST);
        return !worker.rails.awaitsPeerId(receiver)
                && receiver.session().account.admitRequest(receiver);
    }

    /** Returns the region, or null with {@link #refusal} set. */
    private @Nullable LocalRegion find(Session session, long address, long length, Access access) {
        LocalRegion region = table.find(address, length, access);
        if (region != null && !region.isClosed()) {
            return region;
        }
        refusal = region != null ? Status.REGION_CLOSED : explain(session, address, length);
        return null;
    }

    /** As {@link #find}, and enters the region. That takes two atomic instructions, so only an access to its memory does. */
    private @Nullable LocalRegion open(Session session, long address, long length, Access access) {
        LocalRegion region = find(session, address, length, access);
        if (region == null || region.enter()) {
            return region;
        }
        refusal = Status.REGION_CLOSED;
        return null;
    }

    /** It tells a peer nothing about regions near the address, since that would help it to guess one. */
    private Status explain(Session session, long address, long length) {
        if (table.holds(address, length)) {
            return Status.ACCESS_DENIED;
        }
        if (table.holds(address, 0)) {
            return Status.OUT_OF_BOUNDS;
        }
        if (!table.wasClosedAt(address) && ++stateOf(session).guesses > MOST_GUESSES) {
            throw new WeftException(Status.ACCESS_DENIED.withDetail(
                    "the peer named more than " + MOST_GUESSES + " addresses that belong to no region"));
        }
        return Status.REGION_CLOSED;
    }

    /** Explains a failed access to a region's memory. A confined arena is a mistake on this side, so that is also logged here. */
    Status whyUnusable(LocalRegion region) {
        MemorySegment memory = region.memory();
        Thread server = Thread.currentThread();
        if (region.isClosed() || !memory.scope().isAlive() || memory.isAccessibleBy(server)) {
            return Status.REGION_CLOSED;
        }
        worker.log.warnRarely(
                "confined region",
                "refused a peer's access to the " + region + ": its arena is confined to another thread than " + server
                        + ", which serves it; register memory of a shared arena");
        return Status.INVALID_BUFFER;
    }

    private void acknowledge(Session session, LocalRegion written) {
        EndpointFrame.write(session.priorityFrames.begin(FrameId.WRITE_ACK, EndpointFrame.HEADER), session.remoteId());
        if (session.isWeft()) {
            // The answer can wait and share a packet. Only a flush needs it, and the lane's confirmation of that sends
            // it.
            session.priorityFrames.commitDeferred();
        } else {
            session.priorityFrames.commit();
        }
        countAccess(written, false);
    }

    void countAccess(LocalRegion region, boolean read) {
        LocalRegion.Counts both = region.countsOf(worker.requests);
        if (both != null) {
            (read ? both.reads() : both.writes()).count(Status.OK);
        }
    }

    void refuse(Session session, long requestId, Status reason) {
        if (session.isWeft()) {
            DataFrames.refuse(session, requestId, reason);
        } else {
            worker.log.warnRarely("refused access", "dropped a native peer for an access that was refused: " + reason);
            session.end(
                    reason.withDetail("a native peer's access was refused, which UCX cannot be told in any other way"));
        }
    }
}
