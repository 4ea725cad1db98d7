package dev.weft.collectives;

import dev.weft.Request;
import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.collectives.GroupException.Reason;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A send to one rank, or a receive. It may be reused once it has ended. */
final class Transfer extends Task {
    final Request request;

    private final Communicator group;
    private final LocalRank local;

    /** The other rank, or {@link Group#ANY_SOURCE}. */
    private int rank;

    private boolean receives;

    private Transfer(Communicator group) {
        this.group = group;
        local = group.local;
        request = local.worker.newRequest();
    }

    /** Does a blocking transfer, and returns it. */
    static Transfer run(Communicator group, MemorySegment buffer, int rank, int tag, boolean receives) {
        check(group, buffer, rank, tag, receives);
        Transfer transfer = group.spareTransfer != null ? group.spareTransfer : new Transfer(group);
        group.spareTransfer = transfer;
        transfer.begin(buffer, rank, tag, receives);
        group.local.waiter.await(transfer, Long.MAX_VALUE);
        RuntimeException error = transfer.error();
        if (error != null) {
            throw error;
        }
        return transfer;
    }

    static GroupRequest start(Communicator group, MemorySegment buffer, int rank, int tag, boolean receives) {
        check(group, buffer, rank, tag, receives);
        Transfer transfer = new Transfer(group);
        transfer.begin(buffer, rank, tag, receives);
        if (!transfer.request.isDone()) {
            boolean confined = Operations.isConfined(buffer);
            group.transfers.add(transfer);
            group.local.countConfined(confined, 1);
            transfer.request.onCompletion(_ -> {
                group.transfers.remove(transfer);
                group.local.countConfined(confined, -1);
            });
        }
        return new GroupRequest(group.local, transfer);
    }

    private static void check(Communicator group, MemorySegment buffer, int rank, int tag, boolean receives) {
        group.requireUsable();
        if (!receives || rank != Group.ANY_SOURCE) {
            Objects.checkIndex(rank, group.team.size);
        }
        if ((tag < 0 || tag > Group.MAX_TAG) && !(receives && tag == Group.ANY_TAG)) {
            throw new IllegalArgumentException("a tag is from 0 to " + Group.MAX_TAG + ", not " + tag);
        }
        Call.requireUsable(buffer);
    }

    private void begin(MemorySegment buffer, int otherRank, int tag, boolean isReceive) {
        rank = otherRank;
        receives = isReceive;
        if (receives) {
            long mask =
                    ~((rank == Group.ANY_SOURCE ? Tags.SOURCE_MASK : 0) | (tag == Group.ANY_TAG ? Tags.USER_MASK : 0));
            local.worker.receive(
                    buffer,
                    0,
                    buffer.byteSize(),
                    Tags.ofTransfer(group.context, Math.max(0, rank), Math.max(0, tag)),
                    mask,
                    request);
        } else {
            local.peers.send(
                    group.team.peer(rank),
                    buffer,
                    0,
                    buffer.byteSize(),
                    Tags.ofTransfer(group.context, group.team.self, tag),
                    request);
        }
    }

    boolean isSend() {
        return !receives;
    }

    @Override
    boolean advance() {
        if (!request.isDone() && (group.failure != null || group.closed || haveAllClosed())) {
            request.cancel();
        }
        if (!request.isDone()) {
            return false;
        }
        return request.status().isOk() || group.failure != null || group.closed || !awaitsCause();
    }

    /** Tells whether the news of why it failed is still on its way. */
    private boolean awaitsCause() {
        Status status = request.status();
        if (status.equals(Status.CANCELLED)) {
            // A sender withdraws a message only in a group that it has revoked.
            return !haveAllClosed();
        }
        // Any other error is the end of an endpoint, and so the failure of a rank.
        return !status.equals(Status.TRUNCATED)
                && !status.equals(Status.INVALID_BUFFER)
                && !status.equals(Status.NO_MEMORY);
    }

    private IntStream others() {
        return rank != Group.ANY_SOURCE
                ? IntStream.of(rank)
                : IntStream.range(0, group.team.size).filter(other -> other != group.team.self);
    }

    /** Tests the peers that could end it. */
    private boolean haveAllClosed() {
        return group.hasClosedPeers() && others().map(group.team::peer).allMatch(group::hasClosed);
    }

    @Override
    void onStalled() {
        // To ask a rank takes an endpoint, so a receive from any asks more of them only as they turn out to have
        // closed.
        others().map(group.team::peer)
                .filter(peer -> !group.hasClosed(peer))
                .limit(group.closedCount() + 1L)
                .forEach(peer -> local.inquiries.ask(group, peer, new Signature()));
    }

    @Override
    void interrupt() {
        group.revoke(new Failure(Reason.REVOKED, "rank " + group.team.self + " was interrupted in " + name()));
    }

    private String name() {
        return receives ? "a receive" : "a send";
    }

    @Override
    @Nullable
    RuntimeException error() {
        Status status = request.status();
        if (status.isOk()) {
            return null;
        }
        if (status.equals(Status.TRUNCATED)) {
            return new WeftException(status.withDetail("a message of " + (request.length() + request.overflow())
                    + " bytes came for a buffer of " + request.length()));
        }
        if (group.failure != null) {
            return group.exception();
        }
        if (!status.equals(Status.CANCELLED)) {
            return new WeftException(status);
        }
        String who = group.closed ? "this rank" : rank == Group.ANY_SOURCE ? "every other rank" : "rank " + rank;
        return new GroupException(
                Reason.CLOSED, who + " has closed the group, so " + name() + " cannot end", new int[0], null);
    }

    Received received() {
        if (!receives) {
            throw new IllegalStateException("the operation is not a receive");
        }
        return new Received(Tags.source(request.tag()), Tags.userTag(request.tag()), request.length());
    }
}
