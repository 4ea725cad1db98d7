package dev.weft.collectives;

import dev.weft.collectives.GroupException.Reason;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One group's state at this rank. */
final class Communicator {
    /** Further operations wait, unplanned, so that their number costs neither temporary memory nor time in each progress. */
    private static final int MOST_RUNNING = 16;

    private static final int HISTORY = 64;

    final LocalRank local;
    final Team team;
    final int context;

    /** The group that it was split from. */
    final @Nullable Communicator whole;

    /** Names the group among all ranks, since those of one split share a context. */
    final long key;

    /** Those among which its operations run. While the hosts are set up, that is this host's ranks. */
    Team plannedTeam;

    /** Whether its first operations have succeeded. */
    boolean formed;

    /** Null unless some of its ranks share memory. */
    @Nullable
    Hosts hosts;

    /** Why it is broken, after which all its operations fail. */
    @Nullable
    Failure failure;

    boolean closed;

    /** A group that is being formed from this one, and breaks with it. */
    @Nullable
    Communicator forming;

    /** The transfers that do not block, and have not ended. */
    final Set<Transfer> transfers = new HashSet<>();

    @Nullable
    Transfer spareTransfer;

    private final ArrayDeque<Collective> queued = new ArrayDeque<>();
    private final BitSet closedPeers = new BitSet();

    /** The latest calls, for saying how a peer's differs. */
    private final Signature[] history = new Signature[HISTORY];

    private long sequence;
    private long chain;
    private int running;

    Communicator(LocalRank local, Team team, int context, @Nullable Communicator whole) {
        this.whole = whole;
        this.local = local;
        this.team = team;
        plannedTeam = team;
        this.context = context;
        key = IntStream.of(team.peers()).asLongStream().reduce(Signature.mix(0, context), Signature::mix);
        chain = key;
        Arrays.setAll(history, _ -> new Signature());
    }

    void requireUsable() {
        if (closed) {
            throw new IllegalStateException("the group is closed");
        }
        if (failure != null) {
            throw exception();
        }
    }

    /** Checks an operation's call, numbers it, and returns whether it has been planned. If not, it waits for its turn. */
    boolean begin(Collective operation) {
        requireUsable();
        operation.call.check(plannedTeam.self, plannedTeam.size);
        Signature signature = operation.call.signature(operation.signature);
        chain = Signature.mix(Signature.mix(chain + signature.blocks, signature.code), signature.total);
        signature.chain = chain;
        signature.sequence = sequence++;
        history[(int) signature.sequence & (HISTORY - 1)].copy(signature);
        operation.begin(this);
        if (running == MOST_RUNNING) {
            queued.add(operation);
            return false;
        }
        running++;
        operation.plan();
        return true;
    }

    /** Takes the end of an operation, and returns the one that has been planned in its place. */
    @Nullable
    Collective onEnded() {
        Collective next = queued.poll();
        if (next == null) {
            running--;
        } else {
            next.plan();
        }
        return next;
    }

    boolean isIdle() {
        return running == 0 && transfers.isEmpty();
    }

    boolean hasOperations() {
        return running > 0;
    }

    boolean hasBegun(long number) {
        return number < sequence;
    }

    @Nullable
    Collective unfinished(long number) {
        for (Collective operation : queued) {
            if (operation.signature.sequence == number) {
                return operation;
            }
        }
        return local.operations.find(this, number);
    }

    @Nullable
    Signature remembered(long number) {
        Signature signature = history[(int) number & (HISTORY - 1)];
        return signature.sequence == number ? signature : null;
    }

    void onClosedBy(int peer) {
        closedPeers.set(peer);
    }

    boolean hasClosed(int peer) {
        return closedPeers.get(peer);
    }

    int closedCount() {
        return closedPeers.cardinality();
    }

    boolean hasClosedPeers() {
        return !closedPeers.isEmpty();
    }

    /** Breaks it at every rank. */
    void revoke(Failure reason) {
        if (failure == null) {
            local.membership.revoke(key, reason);
        }
    }

    /** Breaks it here, for a reason that every rank will learn. */
    void onBroken(Failure reason) {
        if (failure == null) {
            failure = reason;
            cancelTransfers();
            if (forming != null) {
                forming.revoke(reason);
            }
        }
    }

    void cancelTransfers() {
        List.copyOf(transfers).forEach(transfer -> transfer.request.cancel());
    }

    void checkMembers() {
        int[] failed = failedRanks();
        if (failed.length > 0) {
            onBroken(new Failure(
                    Reason.RANK_FAILED,
                    Failure.ranks(failed, "has", "have") + " failed: "
                            + local.membership.reason(team.peer(failed[0]))));
        }
    }

    private int[] failedRanks() {
        return IntStream.range(0, team.size)
                .filter(rank -> local.membership.hasFailed(team.peer(rank)))
                .toArray();
    }

    GroupException exception() {
        Failure reason = Objects.requireNonNull(failure);
        return new GroupException(reason.reason(), reason.message(), failedRanks(), reason.cause());
    }

    boolean isPartOf(Communicator other) {
        Communicator larger = whole;
        while (larger != null && larger != other) {
            larger = larger.whole;
        }
        return larger != null;
    }
}
