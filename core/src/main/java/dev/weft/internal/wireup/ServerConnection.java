package dev.weft.internal.wireup;

import dev.weft.Status;
import dev.weft.internal.session.Inlet;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.transport.SocketPairing;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.ControlMessage;
import dev.weft.internal.wire.WeftEntry;
import dev.weft.internal.wire.WireupMessage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The side that has accepted a call. */
final class ServerConnection extends CallConnection {
    private final ControlMessage request;
    private boolean notified;
    private boolean replied;

    ServerConnection(Connector connector, WaitingClient client) {
        super(connector, client.remoteAddress(), client.request.errorMode());
        request = client.request;
        local = client.localAddress;
        link.remoteId = request.endpointId();
    }

    /** Answers the client, whose call is null if it has been sent away already. */
    void answer(ControlConnection.@Nullable Detached parked) {
        if (parked == null) {
            link.end(Status.REJECTED.withDetail("the request had timed out, or its listener had been closed"));
            return;
        }
        attempt(() -> {
            ControlConnection open = parked.attach(connector.fabric.connectionManager());
            call = open;
            open.bind(this);
            WeftEntry mark = request.address().weft();
            if (mark != null) {
                link.markWeft(mark);
                send(open, connector.identity.forWeftClient(callMayCarryData()));
                takeCallAsLane(mark);
            } else {
                answerNative(open);
            }
        });
    }

    private void answerNative(ControlConnection open) {
        rejected.putIfAbsent("mailbox", "the peer is native UCX");
        Address.Entry offer = NativeLanes.offerIn(request.address());
        SocketPairing pairing = nativeLanes.offer();
        nativeLanes.connect(offer);
        send(
                open,
                connector.identity.forPairing(pairing, offer.lanes().getFirst().lane(), false));
    }

    private void send(ControlConnection open, Address own) {
        open.send(0, new ControlMessage(link.id, request.headerVersion(), errorMode, own).toBytes());
    }

    /** A native client says that it has connected. */
    @Override
    public void onMessage(int status, byte[] data) {
        if (link.isWeft() || notified || status != 0) {
            link.end(Status.PROTOCOL_ERROR.withDetail("the client sent a message out of turn"));
            return;
        }
        notified = true;
        if (nativeWiresUp()) {
            sendWireup(WireupMessage.PRE_REQUEST, NO_SEQUENCE, connector.identity.forEntry(nativeLanes.pairing()));
        } else {
            establish();
        }
    }

    @Override
    void onWireup(Inlet inlet, WireupMessage message) {
        int type = message.type();
        if (link.isConnected() || message.senderId() != link.remoteId) {
            throw outOfTurn(message);
        }
        boolean ownLane = inlet.link() == link;
        if (link.isWeft()
                && type == WireupMessage.REQUEST
                && (ownLane || inlet.link().isAnonymous())) {
            acceptWeftLane(inlet, message);
        } else if (ownLane && notified && !replied && type == WireupMessage.REQUEST) {
            replied = true;
            reply(message.address());
        } else if (ownLane && replied && type == WireupMessage.ACK) {
            paired.choose(inlet);
            establish();
        } else {
            throw outOfTurn(message);
        }
    }

    /** The reply travels on the old lane, whichever is chosen. */
    private void reply(Address asked) {
        List<Address.Entry> better = paired.answer(asked);
        if (!better.isEmpty() && !NativeLanes.isOfferedIn(asked)) {
            sendWireup(
                    WireupMessage.REPLY,
                    NO_SEQUENCE,
                    Address.empty(connector.identity.uuid).with(better));
            return;
        }
        Address.Entry offer = NativeLanes.offerIn(asked);
        SocketPairing pairing = nativeLanes.isKept(offer) ? nativeLanes.pairing() : nativeLanes.offerReplacement();
        int lane = offer.lanes().getFirst().lane();
        sendWireup(
                WireupMessage.REPLY,
                NO_SEQUENCE,
                connector.identity.forPairing(pairing, lane, false).with(better));
        nativeLanes.settle(offer);
    }
}
