package dev.weft.internal.wireup;

import dev.weft.internal.util.IntrusiveQueue;
import dev.weft.internal.util.LongMap;
import dev.weft.internal.util.QueueNode;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.Feature;
import dev.weft.internal.wire.WireupMessage;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Pairs this worker's n-th endpoint to a peer with the peer's n-th endpoint to this worker, whichever is first. */
final class EndpointMatcher {
    /** Stands for a number that is too high to be told to the peer. Such endpoints are not paired. */
    private static final int UNMATCHED = -1;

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

    /** How many workers are remembered to which no connection is left. */
    static final int MOST_REMEMBERED = 65_536;

    /** What is known of one other worker. */
    private static final class Peer extends QueueNode {
        final long uuid;
        int nextSequence;
        int connections;

        Peer(long uuid) {
            this.uuid = uuid;
        }
    }

    private final LongMap<Peer> peers;

    /**
     * The workers that were connected to and have no connection now, longest unused first. Such a worker may live and go on counting, since
     * its death looks the same as an abort or a partition, so it is forgotten only when there are very many.
     */
    private final IntrusiveQueue<Peer> unconnected = new IntrusiveQueue<>();

    private int unconnectedCount;

    /** Made here, and not yet connected. */
    private final Map<Key, AddressConnection> expected = new HashMap<>();

    /** Made by the peer, and not yet asked for here. */
    private final Map<Key, AddressConnection> unexpected = new HashMap<>();

    EndpointMatcher(long seed) {
        peers = new LongMap<>(seed);
    }

    /** Returns the number of the next endpoint to a worker. */
    int sequenceFor(Address peer) {
        boolean wide = peer.weft() != null && peer.weft().has(Feature.WIDE_SEQUENCES);
        int sequence = peekSequence(peer.uuid());
        return sequence < (wide ? Integer.MAX_VALUE : WireupMessage.NO_SEQUENCE) ? sequence : UNMATCHED;
    }

    int peekSequence(long uuid) {
        Peer peer = peers.get(uuid);
        return peer == null ? 0 : peer.nextSequence;
    }

    /** Uses up the number that {@link #sequenceFor} gives. */
    void countEndpoint(long uuid) {
        onOpened(uuid);
        Peer peer = Objects.requireNonNull(peers.get(uuid));
        peer.nextSequence = (int) Math.min(peer.nextSequence + 1L, Integer.MAX_VALUE);
        onEnded(uuid);
    }

    void onOpened(long uuid) {
        Peer peer = peers.get(uuid);
        if (peer == null) {
            peer = new Peer(uuid);
            peers.put(uuid, peer);
        } else if (peer.isLinked()) {
            peer.unlink();
            unconnectedCount--;
        }
        peer.connections++;
    }

    void onEnded(long uuid) {
        Peer peer = Objects.requireNonNull(peers.get(uuid));
        if (--peer.connections > 0) {
            return;
        }
        if (peer.nextSequence == 0) {
            peers.remove(uuid);
            return;
        }
        unconnected.add(peer);
        if (++unconnectedCount > MOST_REMEMBERED) {
            peers.remove(Objects.requireNonNull(unconnected.poll()).uuid);
            unconnectedCount--;
        }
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

    /** Keeps a passive connection until the user asks for it, unless its number has been used up here. */
    void addUnexpected(AddressConnection connection) {
        if (connection.sequence >= peekSequence(connection.peerUuid)) {
            unexpected.putIfAbsent(new Key(connection), connection);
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
