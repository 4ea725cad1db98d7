package dev.weft.internal.connect;

import dev.weft.internal.link.LongMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Pairs this worker's n-th endpoint to a peer with the peer's n-th endpoint to this worker, whichever is first. */
final class Matcher {
    /** The number sticks here, and such endpoints are not paired. */
    private static final int UNMATCHED = 0xFFFF;

    private record Key(long uuid, int sequence) {
        Key(AddressConnection connection) {
            this(connection.peerUuid, connection.sequence);
        }

        // The generated methods are linked on first use, which would double the time to the first message.
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Key that && uuid == that.uuid && sequence == that.sequence;
        }

        @Override
        public int hashCode() {
            return Long.hashCode(uuid) + sequence;
        }
    }

    /**
     * The next number for each worker that was ever dialled. None may be forgotten: a peer that lives goes on counting,
     * and its death looks the same as an abort or a partition.
     */
    private final LongMap<Integer> sequences;

    /** Made here, and not yet connected. */
    private final Map<Key, AddressConnection> expected = new HashMap<>();

    /** Made by the peer, and not yet asked for here. */
    private final Map<Key, AddressConnection> unexpected = new HashMap<>();

    Matcher(long seed) {
        sequences = new LongMap<>(seed);
    }

    private int peekSequence(long uuid) {
        return Objects.requireNonNullElse(sequences.get(uuid), 0);
    }

    int nextSequence(long uuid) {
        int sequence = peekSequence(uuid);
        sequences.put(uuid, Math.min(sequence + 1, UNMATCHED));
        return sequence;
    }

    void expect(AddressConnection connection) {
        if (connection.sequence != UNMATCHED) {
            expected.put(new Key(connection), connection);
        }
    }

    @Nullable
    AddressConnection expected(long uuid, int sequence) {
        return expected.get(new Key(uuid, sequence));
    }

    boolean expectsAny(Predicate<AddressConnection> test) {
        return expected.values().stream().anyMatch(test);
    }

    void stopExpecting(AddressConnection connection) {
        expected.remove(new Key(connection), connection);
    }

    /** Keeps a connection for adoption, unless its number has been used up here. */
    void addUnexpected(AddressConnection connection) {
        if (connection.sequence != UNMATCHED && connection.sequence >= peekSequence(connection.peerUuid)) {
            unexpected.put(new Key(connection), connection);
        }
    }

    @Nullable
    AddressConnection takeUnexpected(long uuid, int sequence) {
        return unexpected.remove(new Key(uuid, sequence));
    }

    boolean keeps(AddressConnection connection) {
        return connection.equals(unexpected.get(new Key(connection)));
    }

    void removeUnexpected(AddressConnection connection) {
        unexpected.remove(new Key(connection), connection);
    }
}
