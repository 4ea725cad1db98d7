package dev.weft.internal.protocol.remote;

import dev.weft.Access;
import dev.weft.CompletionQueue;
import dev.weft.Counter;
import dev.weft.OperationKind;
import dev.weft.Region;
import dev.weft.Status;
import dev.weft.internal.link.EntryQueue;
import dev.weft.internal.link.Flow;
import dev.weft.internal.link.Hub;
import dev.weft.internal.link.Inlet;
import dev.weft.internal.link.Link;
import dev.weft.internal.link.Operation;
import dev.weft.internal.link.Payload;
import dev.weft.internal.link.Sender;
import dev.weft.internal.link.Tally;
import dev.weft.internal.protocol.rendezvous.Fetches;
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
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Serves peers' puts, gets and atomics, each checked against its region. A Weft peer is told why an access was refused.
 * UCX has no such answer, so a native peer loses its connection. Each method answers as {@link LaneEvents#onFrame}.
 */
public final class RegionServer {
    private record Counts(Tally reads, Tally writes) {}

    private final Hub hub;
    private final RegionTable table;
    private final Sender getReply = this::sendGetReply;
    private final Map<LocalRegion, Counts> counts = new HashMap<>();
    private final EntryQueue remoteCompletions;

    /** Lets a put borrow the checked copy of {@link Payload}. */
    private final Payload window = new Payload();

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
        if (!(region instanceof LocalRegion local)) {
            throw new IllegalArgumentException("the region was not made by a Weft context");
        }
        Counts both = new Counts(Tally.of(hub, reads), Tally.of(hub, writes));
        local.markCounted(table);
        counts.keySet().removeIf(LocalRegion::isClosed);
        counts.put(local, both);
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
        LocalRegion region = link.refusedPut == null ? open(address, count, Access.WRITE) : null;
        if (region != null) {
            window.set(region.memory(), address - region.address(), count);
            if (!window.write(0, body + PutFrame.HEADER, count)) {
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
        LocalRegion region = open(address, count, Access.WRITE);
        if (region != null) {
            region.exit();
            if (link.refusedPut == null) {
                remoteCompletions.addRemoteWrite(link, region, count, NoticeFrame.data(body));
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
        LocalRegion region = open(address, count, Access.READ);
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
        LocalRegion region = open(address, width, Access.ATOMIC);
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
    private @Nullable LocalRegion open(long address, long length, Access access) {
        LocalRegion region = table.find(address, length, access);
        if (region == null) {
            refusal = Status.REGION_CLOSED;
        } else if (!region.covers(address, length)) {
            refusal = Status.OUT_OF_BOUNDS;
        } else if (!region.access().allows(access)) {
            refusal = Status.ACCESS_DENIED;
        } else if (region.enter()) {
            return region;
        } else {
            refusal = Status.REGION_CLOSED;
        }
        return null;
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
            link.replies.commitUnhurried();
        } else {
            link.replies.commit();
        }
        count(written, false);
    }

    private void count(LocalRegion region, boolean read) {
        Counts both = region.isCounted() ? counts.get(region) : null;
        if (both != null) {
            (read ? both.reads : both.writes).count(Status.OK);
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
