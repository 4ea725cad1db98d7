package dev.weft.internal.wireup;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.session.LaneReceiver;
import dev.weft.internal.transport.SocketPairing;
import dev.weft.internal.transport.TransportAddress;
import dev.weft.internal.wire.Address;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The TCP lane of a connection through a listener to native UCX. The control messages pair a first socket. Native UCX then
 * chooses again in the wire-up, among all its devices, and may keep that socket or have it replaced.
 */
final class UcxTcpLanes {
    private static final int TCP = TransportAddress.checksum(LocalAddresses.TCP);

    /** An offer of ours, and the receiver of its lane. */
    private record Offer(SocketPairing pairing, LaneReceiver receiver) {}

    final ListenerConnection connection;

    private @Nullable Offer current;

    /** What is offered in the wire-up, in case the peer moves. */
    private @Nullable Offer replacement;

    private @Nullable LaneReceiver replaced;

    UcxTcpLanes(ListenerConnection connection) {
        this.connection = connection;
    }

    static boolean isOfferedIn(Address peer) {
        return peer.entries().stream().anyMatch(UcxTcpLanes::isOffer);
    }

    private static boolean isOffer(Address.Entry entry) {
        return entry.address().checksum() == TCP && !entry.lanes().isEmpty();
    }

    /** Returns the entry of the peer's address that has an endpoint address. */
    static Address.Entry offerIn(Address peer) {
        List<Address.Entry> offers =
                peer.entries().stream().filter(UcxTcpLanes::isOffer).toList();
        if (offers.size() != 1 || offers.getFirst().lanes().size() != 1) {
            throw new WeftException(Status.UNREACHABLE.withDetail("the native peer must offer exactly one tcp lane;"
                    + " its UCX_TLS has to include tcp, and its UCX_MAX_EAGER_RAILS has to be 1"));
        }
        return offers.getFirst();
    }

    SocketPairing offer() {
        current = newOffer();
        return current.pairing;
    }

    SocketPairing offerReplacement() {
        replacement = newOffer();
        return replacement.pairing;
    }

    boolean hasOffer() {
        return current != null;
    }

    void withdraw() {
        if (current != null) {
            current.receiver.close(Status.CANCELLED);
            current = null;
        }
    }

    void withdrawReplacement() {
        if (replacement != null) {
            replacement.receiver.close(Status.CANCELLED);
            replacement = null;
        }
    }

    /** Connects the first offer to the peer's, and sends on it. */
    void connect(Address.Entry peer) {
        use(Objects.requireNonNull(current), peer);
    }

    boolean isKept(Address.Entry peer) {
        return Objects.requireNonNull(current)
                .pairing
                .isKeptBy(peer.lanes().getFirst().bytes());
    }

    SocketPairing pairing() {
        return Objects.requireNonNull(current).pairing;
    }

    /** Moves to the replacement if the peer has, and otherwise withdraws it. */
    void follow(Address.Entry peer) {
        Offer fresh = replacement;
        replacement = null;
        if (fresh == null) {
            return;
        }
        if (isKept(peer)) {
            fresh.receiver.close(Status.CANCELLED);
            return;
        }
        replaced = Objects.requireNonNull(current).receiver;
        current = fresh;
        use(fresh, peer);
    }

    /** Tells whether this is the lane that the peer has moved away from, and so closes. */
    boolean wasReplaced(LaneReceiver receiver) {
        return receiver == replaced;
    }

    private Offer newOffer() {
        SocketPairing pairing = connection.connector.fabric.connectionManager().pair(connection.localHost());
        return new Offer(pairing, connection.session.lanes.add(pairing.lane()));
    }

    private void use(Offer offer, Address.Entry peer) {
        offer.pairing.connect(peer.address(), peer.lanes().getFirst().bytes(), connection.remote.getAddress());
        connection.session.lanes.sendOn(offer.receiver);
    }
}
