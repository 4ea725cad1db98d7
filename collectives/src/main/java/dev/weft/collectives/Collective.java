package dev.weft.collectives;

import dev.weft.Request;
import dev.weft.Status;
import dev.weft.collectives.GroupException.Reason;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A collective operation under way at this rank. It is reused for later ones. */
final class Collective extends Task {
    final Call call = new Call();
    final Signature signature = new Signature();

    /** The handle of an operation that does not block. */
    @Nullable
    GroupRequest request;

    /** Whether it does not block, and has a buffer that only its own thread may touch. */
    boolean confined;

    /** The latest peer that has said that it is past this operation. */
    int finishedPeer;

    private final LocalRank local;
    private final Schedule schedule;
    private final Planner planner;
    private @Nullable Communicator group;
    private long tag;
    private boolean planned;
    private boolean ended;
    private boolean failed;

    Collective(LocalRank local) {
        this.local = local;
        schedule = new Schedule(local, this);
        planner = new Planner(schedule, call, local);
    }

    Communicator group() {
        return Objects.requireNonNull(group);
    }

    void begin(Communicator owner) {
        group = owner;
        tag = Tags.ofCollective(owner.context, signature.chain);
        finishedPeer = Schedule.NO_PEER;
        planned = false;
        ended = false;
        failed = false;
    }

    /** Lets it run. Operations are planned in the order of their calls, which is that of their turns in shared memory. */
    void plan() {
        planned = true;
        try {
            if (group().failure == null) {
                planner.plan(group().plannedTeam, group().hosts);
            }
        } catch (RuntimeException | OutOfMemoryError cannotPlan) {
            giveUp(cannotPlan);
        }
    }

    @Override
    boolean advance() {
        if (ended || !planned) {
            return ended;
        }
        Communicator owner = group();
        try {
            ended = owner.failure == null && schedule.advance(tag);
        } catch (RuntimeException | Error thrown) {
            // The user's combiner or buffer has failed, and the other ranks must not wait for this one.
            giveUp(thrown);
        }
        if (!ended && finishedPeer != Schedule.NO_PEER) {
            checkFinishedPeer(owner);
        }
        if (!ended && owner.failure != null) {
            failed = true;
            ended = schedule.cancel();
        }
        if (ended) {
            schedule.clear();
            call.clear();
        }
        return ended;
    }

    private void giveUp(Throwable cause) {
        group().revoke(new Failure(
                Reason.REVOKED,
                "rank " + group().team.self + " failed in " + signature.method() + ": " + cause,
                cause));
    }

    /** All that a finished peer had for this operation has arrived, so whatever still waits for it can never end. */
    private void checkFinishedPeer(Communicator owner) {
        if (owner.failure == null && schedule.awaitedPeer() == finishedPeer && schedule.cancelAwaited()) {
            String peer = "rank " + owner.team.indexOf(finishedPeer);
            String own = "rank " + owner.team.self + "'s " + signature;
            owner.revoke(
                    owner.hasClosed(finishedPeer)
                            ? new Failure(Reason.CLOSED, peer + " has closed the group without taking part in " + own)
                            : new Failure(
                                    Reason.MISMATCH,
                                    "ranks called different operations or lengths: " + peer
                                            + " went on without taking part in " + own));
        }
    }

    void onTransferFailed(int peer, Request transfer, long expected) {
        Communicator owner = group();
        Status status = transfer.status();
        if (status.isOk() || status.equals(Status.TRUNCATED)) {
            owner.revoke(new Failure(
                    Reason.MISMATCH,
                    "ranks called different operations or lengths: in " + signature.method() + ", rank "
                            + owner.team.indexOf(peer) + " sent " + (transfer.length() + transfer.overflow())
                            + " bytes, but rank " + owner.team.self + " expected " + expected));
        } else if (!status.equals(Status.CANCELLED) && !local.peers.hasEnded(peer)) {
            // A peer cancels only in a broken group, and an ended endpoint is reported. Either news brings a better
            // reason.
            owner.revoke(new Failure(
                    Reason.REVOKED, "rank " + owner.team.self + " failed in " + signature.method() + ": " + status));
        }
    }

    @Override
    void onStalled() {
        int peer = planned && !ended && group().failure == null ? schedule.awaitedPeer() : Schedule.NO_PEER;
        if (peer != Schedule.NO_PEER) {
            local.inquiries.ask(group(), peer, signature);
        }
    }

    @Override
    boolean polls() {
        return schedule.awaitsSharedMemory();
    }

    @Override
    long position() {
        return schedule.position();
    }

    @Override
    void interrupt() {
        group().revoke(new Failure(
                Reason.REVOKED, "rank " + group().team.self + " was interrupted in " + signature.method()));
    }

    @Override
    @Nullable
    RuntimeException error() {
        return failed ? group().exception() : null;
    }

    void free() {
        schedule.scratch.free();
    }
}
