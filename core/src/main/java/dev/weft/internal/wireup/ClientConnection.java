package dev.weft.internal.wireup;

import dev.weft.EndpointOptions;
import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.session.Inlet;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.transport.SocketPairing;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.ControlMessage;
import dev.weft.internal.wire.MalformedException;
import dev.weft.internal.wire.WeftEntry;
import dev.weft.internal.wire.WireupMessage;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The side that calls a listener. */
final class ClientConnection extends CallConnection {
    /** Both old and new native servers read this version of the call's header. */
    private static final int HEADER_VERSION = 1;

    private long clientId;
    private boolean answered;
    private boolean requested;

    ClientConnection(Connector connector, InetSocketAddress listener, int errorMode) {
        super(connector, listener, errorMode);
    }

    @Override
    void apply(EndpointOptions options) {
        super.apply(options);
        clientId = options.clientId();
    }

    void connect(@Nullable InetSocketAddress source) {
        attempt(() -> {
            call = connector.fabric.connectionManager().connect(remote, source);
            call.bind(this);
        });
    }

    /** Offers a lane as native UCX expects, since it is not yet known what the server is. */
    @Override
    public void onConnected() {
        ControlConnection open = Objects.requireNonNull(call);
        local = open.localAddress();
        boolean carriesData = callMayCarryData();
        SocketPairing pairing = null;
        try {
            pairing = carriesData ? nativeLanes.offer() : null;
        } catch (WeftException noPort) {
            reject("tcp to a native peer", noPort.status());
        }
        Address own = connector.identity.forPairing(pairing, Identity.FIRST_DATA_LANE, carriesData);
        open.send(0, new ControlMessage(link.id, HEADER_VERSION, errorMode, own.withClientId(clientId)).toBytes());
    }

    @Override
    public void onMessage(int status, byte[] data) {
        attempt(() -> {
            if (answered) {
                throw new MalformedException("the server answered twice");
            }
            answered = true;
            if (status != 0) {
                link.end(Status.REJECTED.withDetail(peerName() + " turned the connection down"));
            } else {
                onAccepted(ControlMessage.parse(data));
            }
        });
    }

    private void onAccepted(ControlMessage answer) {
        link.remoteId = answer.endpointId();
        WeftEntry mark = answer.address().weft();
        if (mark != null) {
            chooseLane(answer.address(), mark);
        } else if (!nativeLanes.hasOffer()) {
            onUnreachable();
        } else {
            rejected.putIfAbsent("mailbox", "the peer is native UCX");
            nativeLanes.connect(NativeLanes.offerIn(answer.address()));
            Objects.requireNonNull(call).send(0, new byte[0]);
            if (!nativeWiresUp()) {
                establish();
            }
        }
    }

    private void chooseLane(Address server, WeftEntry mark) {
        nativeLanes.withdraw();
        link.markWeft(mark);
        Address own = connector.identity.forWeftPeer();
        Dialler choice = new Dialler(
                this,
                server,
                name -> !name.equals(Identity.TCP),
                () -> sendWireup(WireupMessage.REQUEST, NO_SEQUENCE, own));
        dialler = choice;
        Inlet spare = takeCallAsLane(mark);
        if (spare != null) {
            choice.setSpare(spare);
        }
        choice.next();
    }

    @Override
    void onWireup(Inlet inlet, WireupMessage message) {
        if (link.isWeft()) {
            confirmWeftLane(inlet, message);
            return;
        }
        if (inlet.link() != link || !answered || link.isConnected()) {
            throw outOfTurn(message);
        }
        int type = message.type();
        if (type == WireupMessage.PRE_REQUEST && !requested) {
            requested = true;
            if (agreesOnErrorMode(message.errorMode())) {
                SocketPairing fresh = nativeLanes.offerReplacement();
                Address own = connector.identity.forPairing(fresh, Identity.FIRST_DATA_LANE, false);
                List<Address.Entry> better = paired.offer(message.address(), Identity.FIRST_DATA_LANE + 1);
                sendWireup(WireupMessage.REQUEST, NO_SEQUENCE, own.with(better));
            }
        } else if (requested && (type == WireupMessage.REPLY || type == WireupMessage.REPLY_RECONFIGURED)) {
            settle(message.address());
            sendWireup(WireupMessage.ACK, NO_SEQUENCE, Address.empty(connector.identity.uuid));
            establish();
        } else {
            throw outOfTurn(message);
        }
    }

    private void settle(Address reply) {
        if (NativeLanes.isOfferedIn(reply) || !paired.isOffering()) {
            nativeLanes.settle(NativeLanes.offerIn(reply));
            paired.settle(reply);
        } else if (paired.settle(reply)) {
            nativeLanes.withdrawReplacement();
        } else {
            throw new MalformedException("the wire-up reply takes none of the lanes that were offered");
        }
    }
}
