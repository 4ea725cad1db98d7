package dev.weft.collectives;

import dev.weft.collectives.GroupException.Reason;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * What this rank knows of the others: which have failed, which are leaving, and which groups are revoked. All three only grow,
 * and a rank passes on whatever was new to it. It tells its neighbours, which are the first living ranks at distances of 1, 2, 4
 * and so on in both directions. It has endpoints to those, so the same links show it their deaths.
 */
final class Membership {
    /** Ranks leave at about the same time, and each would otherwise cost a round of gossip. */
    private static final long GOSSIP_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private static final int MOST_REVOCATIONS = 4096;
    private static final int REVOCATIONS_REPEATED = 16;
    private static final int LONGEST_REASON = 1000;

    private final LocalRank local;
    private final int size;
    private final BitSet failed = new BitSet();
    private final BitSet leaving = new BitSet();
    private final Map<Integer, String> reasons = new HashMap<>();

    /** By the group's key. One may come before its group has been formed here. */
    private final SequencedMap<Long, Failure> revocations = new LinkedHashMap<>();

    /** Failed ranks that were still connected, and have been told. Their endpoints end with the next gossip. */
    private final BitSet dismissed = new BitSet();

    private String latestReason = "";
    private boolean hasNews;
    private boolean hasNewFailure;
    private long nextGossip = System.nanoTime();

    Membership(LocalRank local, int size) {
        this.local = local;
        this.size = size;
    }

    boolean hasFailed(int peer) {
        return failed.get(peer);
    }

    String reason(int peer) {
        return reasons.getOrDefault(peer, "");
    }

    int[] staying() {
        return IntStream.range(0, size)
                .filter(peer -> !leaving.get(peer) && !failed.get(peer))
                .toArray();
    }

    /** Tells whether no rank needs this one any more. */
    boolean isOver() {
        BitSet gone = (BitSet) leaving.clone();
        gone.or(failed);
        return gone.cardinality() == size || failed.get(local.self);
    }

    void leave() {
        leaving.set(local.self);
        hasNews = true;
        gossipIfDue();
    }

    void onLost(int peer, String reason) {
        if (!failed.get(peer) && !isOver()) {
            failed.set(peer);
            reasons.put(peer, reason);
            latestReason = reason;
            hasNews = true;
            hasNewFailure = true;
            // It may be alive, and would otherwise take all others for dead and go on alone.
            if (peer != local.self && local.peers.isConnected(peer)) {
                local.notices.sendEvenIfFailed(peer, state());
                dismissed.set(peer);
            } else {
                local.peers.abort(peer);
            }
        }
    }

    void onAbandoned() {
        failed.set(local.self);
        reasons.putIfAbsent(local.self, "it has been aborted");
        hasNews = false;
    }

    void onGossip(ByteBuffer input) {
        BitSet theirFailed = Notice.getSet(input).get(0, size);
        BitSet theirLeaving = Notice.getSet(input).get(0, size);
        String reason = Notice.getText(input);
        theirLeaving.andNot(leaving);
        hasNews |= !theirLeaving.isEmpty();
        leaving.or(theirLeaving);
        theirFailed.stream().forEach(peer -> onLost(peer, reason));
    }

    long nanosUntilGossip() {
        return hasNews || !dismissed.isEmpty() ? Math.max(0, nextGossip - System.nanoTime()) : Long.MAX_VALUE;
    }

    void gossipIfDue() {
        if (!dismissed.isEmpty() && !hasNewFailure && nanosUntilGossip() == 0) {
            dismissed.stream().forEach(local.peers::abort);
            dismissed.clear();
        }
        if (!hasNews || (!hasNewFailure && nanosUntilGossip() > 0)) {
            return;
        }
        hasNews = false;
        nextGossip = System.nanoTime() + GOSSIP_PAUSE_NANOS;
        if (!isOver()) {
            tellNeighbours(state());
        }
        if (hasNewFailure) {
            hasNewFailure = false;
            // The failed rank may have been passing these on.
            revocations.reversed().entrySet().stream()
                    .limit(REVOCATIONS_REPEATED)
                    .forEach(entry -> spread(entry.getKey(), entry.getValue()));
            local.groups.all().forEach(Communicator::checkMembers);
            local.agreements.advance();
        }
    }

    Notice state() {
        return local.notices
                .begin(Notices.Kind.GOSSIP)
                .putSet(failed)
                .putSet(leaving)
                .putText(latestReason);
    }

    BitSet neighbours() {
        BitSet neighbours = new BitSet();
        for (int distance = 1; distance < size && !failed.get(local.self); distance *= 2) {
            int after = failed.nextClearBit((local.self + distance) % size);
            int before = failed.previousClearBit((local.self - distance + size) % size);
            neighbours.set(after < size ? after : failed.nextClearBit(0));
            neighbours.set(before >= 0 ? before : failed.previousClearBit(size - 1));
        }
        neighbours.clear(local.self);
        return neighbours;
    }

    private void tellNeighbours(Notice notice) {
        neighbours().stream().forEach(peer -> local.notices.send(peer, notice));
    }

    void revoke(long key, Failure reason) {
        if (revocations.putIfAbsent(key, reason) != null) {
            return;
        }
        if (revocations.size() > MOST_REVOCATIONS) {
            revocations.pollFirstEntry();
        }
        spread(key, reason);
        Communicator group = local.groups.find(key);
        if (group != null) {
            group.onBroken(reason);
        }
    }

    private void spread(long key, Failure reason) {
        String text = reason.message();
        tellNeighbours(local.notices
                .begin(Notices.Kind.REVOCATION)
                .putLong(key)
                .putInt(reason.reason().ordinal())
                .putText(text.substring(0, Math.min(text.length(), LONGEST_REASON))));
    }

    void onRevocation(ByteBuffer input) {
        long key = input.getLong();
        int kind = input.getInt();
        revoke(
                key,
                new Failure(
                        kind < Reason.values().length ? Reason.values()[kind] : Reason.REVOKED, Notice.getText(input)));
    }

    /** Breaks a new group if its end is known already. */
    void check(Communicator group) {
        group.checkMembers();
        Failure reason = revocations.get(group.key);
        if (reason != null) {
            group.onBroken(reason);
        }
    }
}
