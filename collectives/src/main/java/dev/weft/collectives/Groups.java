package dev.weft.collectives;

import dev.weft.collectives.GroupException.Reason;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Forms and closes this rank's groups. */
final class Groups {
    private final LocalRank local;
    private final Map<Long, Communicator> open = new LinkedHashMap<>();

    /** Closed groups whose memory this rank has shared with others that may still be reading it. */
    private final List<Communicator> retired = new ArrayList<>();

    /** No group has had this context or a higher one here. */
    private int freeContext;

    /** Whether any group has been closed or shrunk, and so may have messages left over. */
    private boolean mayHaveLeftovers;

    Groups(LocalRank local) {
        this.local = local;
    }

    @Nullable
    Communicator find(long key) {
        return open.get(key);
    }

    List<Communicator> all() {
        return List.copyOf(open.values());
    }

    /** Tells a group that has been closed from one that is yet to be formed. A member's context is free until it forms the group. */
    boolean isClosed(long key, int context) {
        return context < freeContext && !open.containsKey(key);
    }

    Communicator formFirst() {
        return form(IntStream.range(0, local.peers.size()).toArray(), 0, null, null);
    }

    /** Returns null for a negative colour. */
    @Nullable
    Communicator split(Communicator parent, int colour, int order) {
        int[] all = new int[3 * parent.team.size];
        local.run(
                parent,
                Call.Kind.ALLGATHER,
                MemorySegment.ofArray(new int[] {colour, order, freeContext}),
                MemorySegment.ofArray(all),
                Reduction.SUM);
        if (colour < 0) {
            return null;
        }
        int[] ranks = IntStream.range(0, parent.team.size)
                .filter(rank -> all[3 * rank] == colour)
                .boxed()
                .sorted(Comparator.comparingInt(rank -> all[3 * rank + 1]))
                .mapToInt(rank -> rank)
                .toArray();
        int context = IntStream.of(ranks).map(rank -> all[3 * rank + 2]).max().orElseThrow();
        Communicator child = form(IntStream.of(ranks).map(parent.team::peer).toArray(), context, parent, parent);
        if (!child.formed) {
            close(child);
            throw child.exception();
        }
        return child;
    }

    /** The result may be broken already, by a further failure. Every survivor gets it all the same, and so can shrink it again. */
    Communicator shrink(Communicator parent) {
        if (parent.closed) {
            throw new IllegalStateException("the group is closed");
        }
        Agreement agreement = local.agreements.of(parent);
        if (agreement.hasVoted()) {
            throw new IllegalStateException("the group has been shrunk already; shrink the group that came of it");
        }
        parent.revoke(new Failure(Reason.REVOKED, "rank " + parent.team.self + " is shrinking the group"));
        // A rank that waits for this one in a healthy part of the group would never come to vote.
        all().stream()
                .filter(part -> part.isPartOf(parent))
                .forEach(part -> part.revoke(new Failure(
                        Reason.REVOKED,
                        "rank " + part.team.self + " is shrinking the whole group, in which "
                                + Objects.requireNonNull(parent.failure).message())));
        mayHaveLeftovers = true;
        agreement.vote(freeContext);
        local.waiter.await(
                () -> agreement.decision() != null || local.membership.hasFailed(local.self),
                local::abandon,
                Long.MAX_VALUE);
        Agreement.Decision decision = agreement.decision();
        if (decision == null || !decision.survivors().get(local.self) || local.hasLeft()) {
            throw new GroupException(
                    Reason.RANK_FAILED,
                    "this rank has been given up: " + local.membership.reason(local.self),
                    new int[] {parent.team.self},
                    null);
        }
        local.leftovers.drop(parent.context);
        BitSet survivors = decision.survivors();
        return form(
                IntStream.of(parent.team.peers()).filter(survivors::get).toArray(),
                decision.context(),
                parent.whole,
                null);
    }

    /** Returns a group that is ready, or broken. */
    private Communicator form(int[] peers, int context, @Nullable Communicator whole, @Nullable Communicator parent) {
        if (context >= Tags.CONTEXT_LIMIT) {
            throw new IllegalStateException("ranks can form only " + Tags.CONTEXT_LIMIT + " groups after joining");
        }
        freeRetired();
        int self = IntStream.range(0, peers.length)
                .filter(rank -> peers[rank] == local.self)
                .findFirst()
                .orElseThrow();
        Communicator group = new Communicator(local, new Team(peers, self), context, whole);
        freeContext = context + 1;
        open.put(group.key, group);
        local.membership.check(group);
        if (parent != null) {
            // If the parent breaks, some of its ranks may never get here.
            parent.forming = group;
            if (parent.failure != null) {
                group.revoke(parent.failure);
            }
        }
        try {
            new HostSetup(group).run();
            group.formed = true;
        } catch (GroupException broken) {
            // The group has the reason.
        } finally {
            if (parent != null) {
                parent.forming = null;
            }
        }
        return group;
    }

    /** Returns when the group's operations have let go of their buffers. */
    void close(Communicator group) {
        if (group.closed) {
            return;
        }
        if (group.hasOperations() || group.transfers.stream().anyMatch(Transfer::isSend)) {
            group.revoke(new Failure(
                    Reason.CLOSED, "rank " + group.team.self + " closed the group before its operations had ended"));
        }
        group.closed = true;
        group.cancelTransfers();
        local.waiter.await(group::isIdle, local::abandon, Long.MAX_VALUE);
        open.remove(group.key);
        if (!local.hasLeft()) {
            mayHaveLeftovers = true;
            local.agreements.advance();
        }
        if (group.hosts != null && group.hosts.memory != null) {
            group.hosts.memory.close();
            retired.add(group);
            freeRetired();
        }
    }

    /** Frees what closed and broken groups have left. */
    void sweep() {
        freeRetired();
        if (mayHaveLeftovers) {
            local.leftovers.sweep(context -> context < freeContext
                    && open.values().stream().noneMatch(group -> group.context == context && group.failure == null));
        }
    }

    void freeRetired() {
        retired.removeIf(group -> group.hosts == null
                || group.hosts.memory == null
                || group.hosts.memory.freeIfUnused(peer -> local.hasLeft() || local.membership.hasFailed(peer)));
    }
}
