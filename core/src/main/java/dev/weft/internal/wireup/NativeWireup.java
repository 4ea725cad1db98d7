package dev.weft.internal.wireup;

import dev.weft.Status;
import dev.weft.internal.session.Inlet;
import dev.weft.internal.session.Link;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.WireupMessage;
import java.util.List;

/**
 * An {@link AddressConnection}'s handshake with a native peer. Each side sends on the socket that it dialled, unless the
 * two pair a better lane; then our socket only tells of the peer's death.
 */
final class NativeWireup {
    private final AddressConnection connection;
    private final Link link;
    private final PairedLanes paired;

    NativeWireup(AddressConnection connection) {
        this.connection = connection;
        link = connection.link;
        paired = connection.paired;
    }

    /** Answers the request of a peer that connected first. */
    void answer(Inlet inlet, WireupMessage request) {
        inlet.moveTo(link);
        link.remoteId = request.senderId();
        List<Address.Entry> better = paired.answer(request.address());
        connection.start(request.address(), () -> send(WireupMessage.REPLY, better));
        if (better.isEmpty()) {
            connection.establish();
        }
    }

    /** A paired lane is ready only with the reply to our request, or with the acknowledgement of ours to theirs. */
    void onCrossedRequest(Inlet inlet, WireupMessage request, boolean answers) {
        inlet.moveTo(link);
        link.remoteId = request.senderId();
        if (!connection.agreesOnErrorMode(request.errorMode())) {
            return;
        }
        boolean waits = paired.isOffering();
        if (answers) {
            List<Address.Entry> better = paired.answer(request.address());
            send(WireupMessage.REPLY, better);
            waits = !better.isEmpty();
        }
        if (!waits) {
            connection.establish();
        }
    }

    void onMessage(Inlet inlet, WireupMessage message) {
        inlet.named(link.id);
        switch (message.type()) {
            case WireupMessage.REMOVED ->
                link.end(Status.CONNECTION_RESET.withDetail("the peer no longer has this endpoint"));
            case WireupMessage.REQUEST, WireupMessage.REPLY, WireupMessage.REPLY_RECONFIGURED -> onAddress(message);
            case WireupMessage.ACK -> {
                if (!link.isConnected() && link.remoteId != 0) {
                    paired.choose(inlet);
                    connection.establish();
                }
            }
            default -> throw Connection.outOfTurn(message);
        }
    }

    private void onAddress(WireupMessage message) {
        link.remoteId = message.senderId();
        if (message.type() == WireupMessage.REQUEST && paired.isOffering()) {
            return;
        }
        if (paired.settle(message.address()) || message.type() == WireupMessage.REPLY_RECONFIGURED) {
            send(WireupMessage.ACK, List.of());
        }
        if (!link.isConnected()) {
            connection.establish();
        }
    }

    private void send(int type, List<Address.Entry> entries) {
        Address own = Address.empty(connection.connector.identity.uuid).with(entries);
        connection.sendWireup(type, connection.shortSequence(), own);
    }
}
