package dev.weft.internal.wireup;

import dev.weft.internal.util.IntrusiveQueue;
import dev.weft.internal.util.LongMap;
import dev.weft.internal.util.QueueNode;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.Feature;
import dev.weft.internal.wire.WireupMessage;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedSet;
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
    private final Map<Key, AddressConnection> connecting = new HashMap<>();

    /**
     * Made by the peer, and not yet asked for here. A pair has several if the peer lost a lane before the reply and asked again
     * on another. Its requests can be read in any order, so all are kept.
     */
    private final Map<Key, SequencedSet<AddressConnection>> passive = new HashMap<>();

    /** Made here, and connected by a Weft peer's reply. A request with which that peer had crossed may still be unread. */
    private final Map<Key, AddressConnection> answered = new HashMap<>();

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
        Peer peer = use(uuid);
        peer.nextSequence = (int) Math.min(peer.nextSequence + 1L, Integer.MAX_VALUE);
        if (peer.connections == 0) {
            onUnconnected(peer);
        }
    }

    void onOpened(long uuid) {
        use(uuid).connections++;
    }

    /** Returns the record of a worker, which is taken out of the {@link #unconnected} ones. */
    private Peer use(long uuid) {
        Peer peer = peers.get(uuid);
        if (peer == null) {
            peer = new Peer(uuid);
            peers.put(uuid, peer);
        } else if (peer.isLinked()) {
            peer.unlink();
            unconnectedCount--;
        }
        return peer;
    }

    void onEnded(long uuid) {
        Peer peer = Objects.requireNonNull(peers.get(uuid));
        if (--peer.connections == 0) {
            onUnconnected(peer);
        }
    }

    private void onUnconnected(Peer peer) {
        if (peer.nextSequence == 0) {
            peers.remove(peer.uuid);
            return;
        }
        unconnected.add(peer);
        if (++unconnectedCount > MOST_REMEMBERED) {
            peers.remove(Objects.requireNonNull(unconnected.poll()).uuid);
            unconnectedCount--;
        }
    }

    void addConnecting(AddressConnection connection) {
        if (connection.sequence != UNMATCHED) {
            connecting.put(new Key(connection), connection);
        }
    }

    @Nullable
    AddressConnection findConnecting(long uuid, int sequence) {
        return connecting.get(new Key(uuid, sequence));
    }

    void addAnswered(AddressConnection connection) {
        if (connection.sequence != UNMATCHED) {
            answered.put(new Key(connection), connection);
        }
    }

    /** Tells whether a request is from an endpoint that has given it up, and has replied to this side's instead. */
    boolean isAbandoned(long uuid, int sequence, long senderId) {
        AddressConnection connection = answered.get(new Key(uuid, sequence));
        return connection != null && connection.session.remoteId() == senderId;
    }

    void removeAnswered(AddressConnection connection) {
        answered.remove(new Key(connection), connection);
    }

    boolean anyConnecting(Predicate<AddressConnection> test) {
        return connecting.values().stream().anyMatch(test);
    }

    void removeConnecting(AddressConnection connection) {
        connecting.remove(new Key(connection), connection);
    }

    /** Keeps a passive connection until the user asks for it, unless its number has been used up here. */
    void addPassive(AddressConnection connection) {
        if (connection.sequence >= peekSequence(connection.peerUuid)) {
            passive.computeIfAbsent(new Key(connection), _ -> new LinkedHashSet<>())
                    .add(connection);
        }
    }

    @Nullable
    AddressConnection takePassive(long uuid, int sequence) {
        SequencedSet<AddressConnection> candidates = passive.remove(new Key(uuid, sequence));
        if (candidates == null) {
            return null;
        }
        for (AddressConnection candidate : candidates) {
            if (candidate.isUsedByPeer()) {
                return candidate;
            }
        }
        return candidates.getLast();
    }

    boolean isPassive(AddressConnection connection) {
        SequencedSet<AddressConnection> candidates = passive.get(new Key(connection));
        return candidates != null && candidates.contains(connection);
    }

    void removePassive(AddressConnection connection) {
        Key key = new Key(connection);
        SequencedSet<AddressConnection> candidates = passive.get(key);
        if (candidates != null && candidates.remove(connection) && candidates.isEmpty()) {
            passive.remove(key);
        }
    }
}
