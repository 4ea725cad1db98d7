package dev.weft.collectives;

import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** This rank's {@link Agreement}s, by their groups' keys. Each is kept for good, since a slower rank may need its decision. */
final class Agreements {
    private final LocalRank local;
    private final Map<Long, Agreement> byKey = new HashMap<>();

    Agreements(LocalRank local) {
        this.local = local;
    }

    Agreement of(Communicator group) {
        BitSet members = new BitSet();
        for (int peer : group.team.peers()) {
            members.set(peer);
        }
        return of(group.key, group.context, members);
    }

    /** Reads the start of a notice, which names the agreement. */
    Agreement read(ByteBuffer input) {
        return of(input.getLong(), input.getInt(), Notice.getSet(input).get(0, local.peers.size()));
    }

    private Agreement of(long key, int context, BitSet members) {
        return byKey.computeIfAbsent(key, _ -> new Agreement(local, key, context, members));
    }

    /** Takes the news that a rank has failed, or that a group has been closed here. */
    void advance() {
        byKey.values().forEach(Agreement::advance);
    }
}
