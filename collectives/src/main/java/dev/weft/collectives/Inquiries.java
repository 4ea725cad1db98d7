package dev.weft.collectives;

import dev.weft.collectives.GroupException.Reason;
import java.nio.ByteBuffer;

/**
 * Tells a wait that will end from one that cannot, at no cost to operations that do not stall. A stalled rank shows its call to
 * the peer that it waits for. If that peer's call with the same number differs, it revokes the group. If it is past that call, or
 * has closed the group, it says so. A peer that has yet to make the call says nothing, and is asked again.
 */
final class Inquiries {
    private final LocalRank local;

    Inquiries(LocalRank local) {
        this.local = local;
    }

    /** Takes a signature without a number for a transfer. */
    void ask(Communicator group, int peer, Signature call) {
        local.notices.send(
                peer,
                local.notices
                        .begin(Notices.Kind.INQUIRY)
                        .putLong(group.key)
                        .putInt(group.context)
                        .putLong(call.sequence)
                        .putLong(call.code)
                        .putLong(call.total)
                        .putLong(call.blocks)
                        .putLong(call.chain));
    }

    void onInquiry(int peer, ByteBuffer input) {
        long key = input.getLong();
        int context = input.getInt();
        Signature theirs = new Signature();
        theirs.sequence = input.getLong();
        theirs.code = input.getLong();
        theirs.total = input.getLong();
        theirs.blocks = input.getLong();
        theirs.chain = input.getLong();
        Communicator group = local.groups.find(key);
        if (group == null) {
            if (local.groups.isClosed(key, context)) {
                answer(peer, key, theirs.sequence, true);
            }
        } else if (group.failure == null && theirs.sequence >= 0 && group.hasBegun(theirs.sequence)) {
            Collective unfinished = group.unfinished(theirs.sequence);
            Signature own = unfinished != null ? unfinished.signature : group.remembered(theirs.sequence);
            if (own != null && own.chain != theirs.chain) {
                group.revoke(new Failure(
                        Reason.MISMATCH, own.explainMismatch(group.team.self, theirs, group.team.indexOf(peer))));
            } else if (unfinished == null) {
                answer(peer, key, theirs.sequence, false);
            }
        }
    }

    private void answer(int peer, long key, long sequence, boolean closed) {
        local.notices.send(
                peer,
                local.notices
                        .begin(Notices.Kind.ANSWER)
                        .putLong(key)
                        .putLong(sequence)
                        .putInt(closed ? 1 : 0));
    }

    void onAnswer(int peer, ByteBuffer input) {
        Communicator group = local.groups.find(input.getLong());
        long sequence = input.getLong();
        if (group != null) {
            if (input.getInt() != 0) {
                group.onClosedBy(peer);
            }
            Collective operation = group.unfinished(sequence);
            if (operation != null) {
                operation.finishedPeer = peer;
            }
        }
    }
}
