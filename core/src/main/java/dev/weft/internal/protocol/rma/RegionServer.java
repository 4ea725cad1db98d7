package dev.weft.internal.protocol.rma;

import dev.weft.Access;
import dev.weft.CompletionQueue;
import dev.weft.Counter;
import dev.weft.OperationKind;
import dev.weft.Region;
import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.protocol.rendezvous.Fetches;
import dev.weft.internal.session.EntryQueue;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Hub;
import dev.weft.internal.session.Inlet;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Operation;
import dev.weft.internal.session.Sender;
import dev.weft.internal.session.Tally;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.wire.AtomicFrame;
import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.DataFrame;
import dev.weft.internal.wire.EndpointFrame;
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

    private final Hub hub;
    private final RegionTable table;
    private final Sender getReply = this::sendGetReply;

    private final EntryQueue remoteCompletions;

    /** Why {@link #open} returned null. */
    private Status refusal = Status.OK;

    public RegionServer(Hub hub, RegionTable table) {
        this.hub = hub;
        this.table = table;
        remoteCompletions = new EntryQueue(hub, 64);
    }

    public CompletionQueue remoteCompletions() {
        return remoteCompletions;
    }

    public void count(Region region, Counter reads, Counter writes) {
        if (!(region instanceof DefaultRegion own)) {
            throw new IllegalArgumentException("the region was not made by a Weft context");
        }
        own.local.countIn(table, hub, new LocalRegion.Counts(Tally.of(hub, reads), Tally.of(hub, writes)));
    }

    /** Takes a PUT, or a PUT_PART, whose outcome is told with the frame that ends its put. */
    public int onPut(Inlet inlet, boolean last, long body, int length) {
        PutFrame.check(length);
        Link link = inlet.named(PutFrame.endpointId(body));
        if (last && !accept(inlet)) {
            return LaneEvents.REFUSED;
        }
        long address = PutFrame.address(body);
        int count = length - PutFrame.HEADER;
        LocalRegion region = link.refusedPut == null ? open(link, address, count, Access.WRITE) : null;
        if (region != null) {
            if (!Payload.write(body + PutFrame.HEADER, region.memory(), address - region.address(), count)) {
                link.refusedPut = whyUnusable(region);
            }
            region.exit();
            link.traffic.bytesReceived += count;
        } else if (link.refusedPut == null) {
            link.refusedPut = refusal;
        }
        if (last) {
            endPut(link, region);
        }
        return LaneEvents.CONSUMED;
    }

    public void onNotice(Link link, long body, int length) {
        long address = NoticeFrame.readAddress(body, length);
        long count = NoticeFrame.length(body);
        link.grants.arrive(2 * CreditFrame.BASE_COST);
        LocalRegion region = open(link, address, count, Access.WRITE);
        if (region != null) {
            region.exit();
            if (link.refusedPut == null) {
                remoteCompletions.addRemoteWrite(link, region.handle(), count, NoticeFrame.data(body));
            }
        } else if (link.refusedPut == null) {
            link.refusedPut = refusal;
        }
        endPut(link, region);
    }

    private void endPut(Link link, @Nullable LocalRegion region) {
        Status refused = link.refusedPut;
        link.refusedPut = null;
        if (refused != null) {
            refuse(link, 0, refused);
        } else {
            acknowledge(link, Objects.requireNonNull(region));
        }
    }

    public int onGet(Inlet inlet, long body, int length) {
        GetFrame.check(length);
        Link link = inlet.named(GetFrame.endpointId(body));
        if (!accept(inlet)) {
            return LaneEvents.REFUSED;
        }
        long address = GetFrame.address(body);
        long count = GetFrame.length(body);
        LocalRegion region = open(link, address, count, Access.READ);
        if (region == null) {
            refuse(link, GetFrame.requestId(body), refusal);
            return LaneEvents.CONSUMED;
        }
        region.exit();
        Operation reply =
                hub.beginInternal(OperationKind.GET, link).with(region.memory(), address - region.address(), count);
        reply.subject = region;
        reply.remoteId = GetFrame.requestId(body);
        link.outlet.transfer(reply.owing(CreditFrame.BASE_COST), getReply);
        return LaneEvents.CONSUMED;
    }

    /** Copies rather than lends, because the region may be closed between two frames. */
    private Flow sendGetReply(Link link, Operation reply) {
        int count =
                (int) Math.min(reply.payload.length() - reply.moved, link.outlet.fragmentLength() - DataFrame.HEADER);
        long body = link.outlet.reserve(FrameId.GET_REPLY, DataFrame.HEADER + count);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        LocalRegion region = (LocalRegion) Objects.requireNonNull(reply.subject);
        boolean copied = region.enter();
        if (copied) {
            copied = reply.payload.read(reply.moved, body + DataFrame.HEADER, count);
            region.exit();
        }
        if (!copied) {
            long requestId = reply.remoteId;
            reply.complete();
            refuse(link, requestId, whyUnusable(region));
            return Flow.DONE;
        }
        DataFrame.write(body, reply.remoteId, reply.moved);
        link.outlet.commitReply();
        link.traffic.bytesSent += count;
        reply.moved += count;
        if (reply.moved < reply.payload.length()) {
            return Flow.MORE;
        }
        count(region, true);
        reply.complete();
        return Flow.DONE;
    }

    public int onAtomic(Inlet inlet, long body, int length) {
        int width = AtomicFrame.readWidth(body, length);
        int operation = AtomicFrame.readOperation(body, length, width);
        Link link = inlet.named(AtomicFrame.endpointId(body));
        if (!accept(inlet)) {
            return LaneEvents.REFUSED;
        }
        long address = AtomicFrame.address(body);
        long requestId = AtomicFrame.requestId(body);
        LocalRegion region = open(link, address, width, Access.ATOMIC);
        if (region == null) {
            refuse(link, requestId, refusal);
            return LaneEvents.CONSUMED;
        }
        long earlier = 0;
        Status failure = null;
        try {
            long operand = AtomicFrame.operand(body, width);
            long replacement = AtomicFrame.replacement(body, operation, width);
            earlier = Words.apply(region.memory(), address - region.address(), operation, width, operand, replacement);
        } catch (IllegalArgumentException misaligned) {
            failure = Status.INVALID_PARAMETER;
        } catch (IllegalStateException | WrongThreadException | InternalError unusable) {
            failure = whyUnusable(region);
        } finally {
            region.exit();
        }
        if (failure != null) {
            refuse(link, requestId, failure);
        } else if (requestId == 0) {
            acknowledge(link, region);
        } else {
            long reply = link.replies.begin(FrameId.ATOMIC_REPLY, AtomicFrame.replyLength(width));
            AtomicFrame.writeReply(reply, requestId, width, earlier);
            link.replies.commit();
            count(region, true);
        }
        return LaneEvents.CONSUMED;
    }

    /** Charges for a frame that is owed an answer. */
    private static boolean accept(Inlet inlet) {
        inlet.link().grants.arrive(CreditFrame.BASE_COST);
        return inlet.link().account.admitQuestion(inlet);
    }

    /** Returns the region, entered, or null with {@link #refusal} set. */
    private @Nullable LocalRegion open(Link link, long address, long length, Access access) {
        LocalRegion region = table.find(address, length, access);
        if (region != null && region.enter()) {
            return region;
        }
        refusal = region != null ? Status.REGION_CLOSED : explain(link, address, length);
        return null;
    }

    /** Says nothing of a region to a peer that has not hit it, since a near miss would help its next guess. */
    private Status explain(Link link, long address, long length) {
        if (table.holds(address, length)) {
            return Status.ACCESS_DENIED;
        }
        if (table.holds(address, 0)) {
            return Status.OUT_OF_BOUNDS;
        }
        if (!table.hasHeld(address) && ++link.guesses > MOST_GUESSES) {
            throw new WeftException(Status.ACCESS_DENIED.withDetail(
                    "the peer named more than " + MOST_GUESSES + " addresses that belong to no region"));
        }
        return Status.REGION_CLOSED;
    }

    /** Explains a failed access to a region's memory. Only its owner can mend a confined arena, so it is warned. */
    private Status whyUnusable(LocalRegion region) {
        MemorySegment memory = region.memory();
        Thread server = Thread.currentThread();
        if (region.isClosed() || !memory.scope().isAlive() || memory.isAccessibleBy(server)) {
            return Status.REGION_CLOSED;
        }
        hub.log.warnRarely(
                "confined region",
                "refused a peer's access to the " + region + ": its arena is confined to another thread than " + server
                        + ", which serves it; register memory of a shared arena");
        return Status.INVALID_BUFFER;
    }

    private void acknowledge(Link link, LocalRegion written) {
        EndpointFrame.write(link.replies.begin(FrameId.WRITE_ACK, EndpointFrame.HEADER), link.remoteId);
        if (link.isWeft()) {
            // Only a flush waits for it, and that also waits for the lane's confirmation, which takes this along.
            link.replies.commitDeferred();
        } else {
            link.replies.commit();
        }
        count(written, false);
    }

    private void count(LocalRegion region, boolean read) {
        LocalRegion.Counts both = region.countsOf(hub);
        if (both != null) {
            (read ? both.reads() : both.writes()).count(Status.OK);
        }
    }

    private void refuse(Link link, long requestId, Status reason) {
        if (link.isWeft()) {
            Fetches.refuse(link, requestId, reason);
        } else {
            hub.log.warnRarely("refused access", "dropped a native peer for an access that was refused: " + reason);
            link.end(
                    reason.withDetail("a native peer's access was refused, which UCX cannot be told in any other way"));
        }
    }
}
