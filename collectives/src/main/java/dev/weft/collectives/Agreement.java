package dev.weft.collectives;

import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Lets the survivors of one group agree on the next, whoever fails meanwhile. Each votes to the coordinator, which is the lowest
 * member that has not failed, and again whenever that changes. The coordinator waits for all living members. It repeats a decision
 * that any of them has, so a rank that has gone on with one is never contradicted. A member that has closed the group abstains.
 */
final class Agreement {
    /** The peers of the next group, and its context. */
    record Decision(BitSet survivors, int context) {
        Notice write(Notice notice) {
            return notice.putSet(survivors).putInt(context);
        }

        static Decision read(ByteBuffer input) {
            return new Decision(Notice.getSet(input), input.getInt());
        }
    }

    private static final int ABSTAINS = -1;

    private final LocalRank local;
    private final long key;
    private final int context;
    private final BitSet members;

    /** Each voter's lowest free context, or {@link #ABSTAINS}. */
    private final Map<Integer, Integer> votes = new HashMap<>();

    private @Nullable Integer ownVote;
    private int votedTo = Schedule.NO_PEER;
    private boolean announced;
    private boolean invited;
    private @Nullable Decision decision;

    Agreement(LocalRank local, long key, int context, BitSet members) {
        this.local = local;
        this.key = key;
        this.context = context;
        this.members = members;
    }

    @Nullable
    Decision decision() {
        return decision;
    }

    boolean hasVoted() {
        return ownVote != null;
    }

    void vote(int freeContext) {
        ownVote = freeContext;
        advance();
    }

    void advance() {
        if (ownVote == null && local.groups.isClosed(key, context)) {
            ownVote = ABSTAINS;
        }
        int coordinator = living().nextSetBit(0);
        if (ownVote == null || coordinator < 0) {
            return;
        }
        if (votedTo != coordinator) {
            votedTo = coordinator;
            Notice vote = begin(Notices.Kind.VOTE).putInt(ownVote);
            local.notices.send(coordinator, decision == null ? vote : decision.write(vote));
        }
        if (coordinator == local.self && !announced && living().stream().allMatch(votes::containsKey)) {
            announced = true;
            Notice notice = (decision != null ? decision : decide()).write(begin(Notices.Kind.DECISION));
            living().stream().forEach(peer -> local.notices.send(peer, notice));
        } else if (coordinator == local.self && !invited) {
            // A member that has closed the group would not know that its vote is needed.
            invited = true;
            living().stream()
                    .filter(peer -> !votes.containsKey(peer))
                    .forEach(peer -> local.notices.send(peer, begin(Notices.Kind.INVITATION)));
        }
    }

    private Decision decide() {
        BitSet survivors = new BitSet();
        int free = 0;
        for (int peer : living().stream().toArray()) {
            int vote = votes.getOrDefault(peer, ABSTAINS);
            survivors.set(peer, vote != ABSTAINS);
            free = Math.max(free, vote);
        }
        return new Decision(survivors, free);
    }

    private BitSet living() {
        BitSet living = new BitSet();
        members.stream().filter(peer -> !local.membership.hasFailed(peer)).forEach(living::set);
        return living;
    }

    private Notice begin(Notices.Kind kind) {
        return local.notices.begin(kind).putLong(key).putInt(context).putSet(members);
    }

    void onVote(int peer, ByteBuffer input) {
        votes.put(peer, input.getInt());
        if (input.hasRemaining()) {
            onDecision(input);
        }
        advance();
    }

    void onDecision(ByteBuffer input) {
        decision = decision != null ? decision : Decision.read(input);
    }
}
