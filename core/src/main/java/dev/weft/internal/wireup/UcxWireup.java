package dev.weft.internal.wireup;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.Keys;
import dev.weft.internal.session.LaneReceiver;
import dev.weft.internal.session.Session;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.transport.SocketPairing;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.ControlMessage;
import dev.weft.internal.wire.MalformedException;
import dev.weft.internal.wire.WeftEntry;
import dev.weft.internal.wire.WireupMessage;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The handshake with native UCX. By address, each side sends on the TCP socket that it has connected itself. Through a
 * listener, the control connection's messages pair one socket, and stay open as the only sign of closing. In both cases
 * the WIREUP frames may then move the session to a better lane: see {@link UcxPairedLanes}.
 *
 * <p>A listener's client always starts here, since it does not know yet what the server is. If that turns out to be Weft,
 * a {@link WeftWireup} takes over.
 */
final class UcxWireup implements Wireup {

    private enum State {
        /** By address: REQUEST has been sent, and the peer's endpoint id is unknown. */
        REQUEST_SENT,

        /** By address: the peer's id is known, but a paired lane still needs its REPLY or ACK. */
        PAIRING,

        ESTABLISHED_BY_ADDRESS,

        /** A client has offered a socket, and waits for the server to accept it. */
        CLIENT_OFFERED,

        /** A client has been accepted, and waits for PRE_REQUEST. */
        CLIENT_ACCEPTED,

        /** A client has sent REQUEST, and waits for REPLY. */
        CLIENT_REQUEST_SENT,

        /** A server has accepted, and waits for the client to say that its socket is connected. */
        SERVER_ACCEPTED,

        /** A server has sent PRE_REQUEST, and waits for REQUEST. */
        SERVER_PRE_REQUEST_SENT,

        /** A server has sent REPLY, and waits for ACK. */
        SERVER_REPLY_SENT,

        ESTABLISHED_BY_LISTENER
    }

    private final Connection connection;
    private final Session session;
    private final LocalAddresses addresses;
    private final UcxPairedLanes paired;
    private final UcxStriping striping;
    private final int sequence;
    private State state;

    /** Is set when connecting by address. */
    private @Nullable RouteSelector routes;

    /** Is set when connecting through a listener. */
    private final @Nullable UcxTcpLanes tcp;

    UcxWireup(AddressConnection connection) {
        this(connection, null, AddressConnection.narrow(connection.sequence), State.REQUEST_SENT);
    }

    UcxWireup(ListenerConnection connection) {
        this(connection, new UcxTcpLanes(connection), WireupMessage.NO_SEQUENCE, State.CLIENT_OFFERED);
        session.lanes.refuseRails();
    }

    private UcxWireup(Connection connection, @Nullable UcxTcpLanes tcp, int sequence, State first) {
        this.connection = connection;
        this.tcp = tcp;
        this.sequence = sequence;
        session = connection.session;
        addresses = connection.connector.addresses;
        paired = new UcxPairedLanes(connection);
        striping = new UcxStriping(connection, reason -> endAfterDraining(connection.closing.explain(reason)));
        state = first;
    }

    /** Connects to a worker's address. */
    void connect(Address peer) {
        onWorkerAddress(peer);
        Address own = addresses.forNativePeer();
        connectSocket(peer, () -> {
            boolean offers = session.lanes.sendLaneName().equals(LocalAddresses.TCP);
            send(WireupMessage.REQUEST, offers ? own.with(paired.offer(peer, 0)) : own);
        });
    }

    /** Takes the address that the user has given, which lists all the peer's devices. A REQUEST lists only those in use. */
    void onWorkerAddress(Address peer) {
        session.lanes.admitRailsFrom(RouteSelector.hostsOf(peer, connection.connector.fabric));
        striping.consider(peer);
    }

    /** Answers a peer that has connected by address first. */
    void answer(LaneReceiver receiver, WireupMessage request) {
        learnPeer(receiver, request);
        striping.consider(request.address());
        List<Address.Entry> lanes = paired.answer(request.address());
        connectSocket(request.address(), () -> sendEntries(WireupMessage.REPLY, lanes));
        if (lanes.isEmpty()) {
            establish();
        }
    }

    /** Sends a client's first control message. */
    void offer(long clientId) {
        ListenerConnection listener = tcp().connection;
        boolean carriesData = listener.controlMayCarryData();
        SocketPairing pairing = null;
        try {
            pairing = carriesData && connection.connector.security == null ? tcp().offer() : null;
        } catch (WeftException noPort) {
            connection.rejectRoute("tcp to a native peer", noPort.status());
        }
        Address own = addresses.forPairing(pairing, LocalAddresses.FIRST_DATA_LANE, carriesData);
        // Both old and new native servers read version 1.
        listener.sendControl(1, own.withClientId(clientId));
    }

    /** Accepts a listener's client. */
    void accept(ControlMessage request) {
        state = State.SERVER_ACCEPTED;
        connection.rejected.putIfAbsent("mailbox", "the peer is native UCX");
        Address.Entry offer = UcxTcpLanes.offerIn(request.address());
        SocketPairing pairing = tcp().offer();
        tcp().connect(offer);
        Address own = addresses.forPairing(pairing, offer.lanes().getFirst().lane(), false);
        tcp().connection.sendControl(request.headerVersion(), own);
    }

    @Override
    public void onControlMessage(int status, byte[] data) {
        switch (state) {
            case CLIENT_OFFERED -> onServerAnswer(status, data);
            case SERVER_ACCEPTED -> onClientConnected(status);
            case REQUEST_SENT,
                    PAIRING,
                    ESTABLISHED_BY_ADDRESS,
                    CLIENT_ACCEPTED,
                    CLIENT_REQUEST_SENT,
                    SERVER_PRE_REQUEST_SENT,
                    SERVER_REPLY_SENT,
                    ESTABLISHED_BY_LISTENER -> throw Wireup.controlOutOfTurn();
        }
    }

    private void onServerAnswer(int status, byte[] data) {
        if (status != 0 && new String(data, StandardCharsets.US_ASCII).equals(ControlConnection.TLS_REQUIRED)) {
            throw new WeftException(Connector.requiresTls(connection.peerName()));
        }
        if (status != 0) {
            throw new WeftException(Status.REJECTED.withDetail(connection.peerName() + " turned the connection down"));
        }
        ControlMessage answer = ControlMessage.parse(data);
        session.setRemoteId(answer.endpointId());
        WeftEntry weft = answer.address().weft();
        connection.connector.requireSameSecurity(weft, connection.peerName());
        if (weft != null) {
            tcp().withdraw();
            connection.useWeftWireup(weft).onAcceptedBy(tcp().connection, answer.address());
        } else if (!tcp().hasOffer()) {
            connection.onUnreachable();
        } else {
            connection.rejected.putIfAbsent("mailbox", "the peer is native UCX");
            tcp().connect(UcxTcpLanes.offerIn(answer.address()));
            tcp().connection.notifyConnected();
            state = State.CLIENT_ACCEPTED;
            if (!choosesLanesAgain()) {
                establish();
            }
        }
    }

    private void onClientConnected(int status) {
        if (status != 0) {
            throw Wireup.controlOutOfTurn();
        }
        if (choosesLanesAgain()) {
            state = State.SERVER_PRE_REQUEST_SENT;
            send(WireupMessage.PRE_REQUEST, addresses.forPreRequest(tcp().pairing()));
        } else {
            establish();
        }
    }

    /** Tells whether native UCX follows the control messages with WIREUP frames, to choose among all its devices. */
    private boolean choosesLanesAgain() {
        return session.worker.settings.get(Keys.CM_USE_ALL_DEVICES);
    }

    @Override
    public void onMessage(LaneReceiver receiver, WireupMessage message) {
        int type = message.type();
        boolean ownLane = receiver.session() == session;
        boolean fromClient = ownLane && message.senderId() == session.remoteId();
        boolean isReply = type == WireupMessage.REPLY || type == WireupMessage.REPLY_RECONFIGURED;
        switch (state) {
            case REQUEST_SENT, PAIRING, ESTABLISHED_BY_ADDRESS -> onMessageByAddress(receiver, message);
            case CLIENT_ACCEPTED -> {
                require(ownLane && type == WireupMessage.PRE_REQUEST, message);
                onPreRequest(message);
            }
            case CLIENT_REQUEST_SENT -> {
                require(ownLane && isReply, message);
                onServerReply(message.address());
            }
            case SERVER_PRE_REQUEST_SENT -> {
                require(fromClient && type == WireupMessage.REQUEST, message);
                onClientRequest(message.address());
            }
            case SERVER_REPLY_SENT -> {
                require(fromClient && type == WireupMessage.ACK, message);
                onAcknowledged(receiver);
            }
            case CLIENT_OFFERED, SERVER_ACCEPTED, ESTABLISHED_BY_LISTENER -> throw Wireup.outOfTurn(message);
        }
    }

    private static void require(boolean expected, WireupMessage message) {
        if (!expected) {
            throw Wireup.outOfTurn(message);
        }
    }

    private void onMessageByAddress(LaneReceiver receiver, WireupMessage message) {
        receiver.sessionNamed(session.id);
        switch (message.type()) {
            case WireupMessage.REMOVED ->
                session.end(Status.CONNECTION_RESET.withDetail("the peer no longer has this endpoint"));
            case WireupMessage.REQUEST, WireupMessage.REPLY, WireupMessage.REPLY_RECONFIGURED -> onPeerAddress(message);
            case WireupMessage.ACK -> {
                if (state == State.PAIRING) {
                    onAcknowledged(receiver);
                }
            }
            default -> throw Wireup.outOfTurn(message);
        }
    }

    private void onPeerAddress(WireupMessage message) {
        session.setRemoteId(message.senderId());
        if (message.type() == WireupMessage.REQUEST && paired.isOffering()) {
            state = state == State.REQUEST_SENT ? State.PAIRING : state;
            return;
        }
        if (paired.onReply(message.address()) || message.type() == WireupMessage.REPLY_RECONFIGURED) {
            sendEntries(WireupMessage.ACK, List.of());
        }
        if (state != State.ESTABLISHED_BY_ADDRESS) {
            establish();
        }
    }

    /** A paired lane is ready only with the reply to this side's request, or the ACK of this side's reply. */
    @Override
    public void onCrossedRequest(LaneReceiver receiver, WireupMessage request, boolean winsTieBreak) {
        require(request.address().weft() == null, request);
        learnPeer(receiver, request);
        if (!agreesOnErrorMode(request)) {
            return;
        }
        boolean pairing = paired.isOffering();
        if (winsTieBreak) {
            List<Address.Entry> lanes = paired.answer(request.address());
            sendEntries(WireupMessage.REPLY, lanes);
            pairing = !lanes.isEmpty();
        }
        if (!pairing) {
            establish();
        }
    }

    private void learnPeer(LaneReceiver receiver, WireupMessage request) {
        receiver.moveTo(session);
        session.setRemoteId(request.senderId());
        state = State.PAIRING;
    }

    private void onPreRequest(WireupMessage message) {
        state = State.CLIENT_REQUEST_SENT;
        if (agreesOnErrorMode(message)) {
            // A further socket outlives the peer's endpoint. Only in this mode does it check the request of what comes
            // late.
            if (connection.errorMode == WireupMessage.MODE_PEER) {
                striping.consider(message.address());
            }
            Address own = addresses.forPairing(tcp().offerReplacement(), LocalAddresses.FIRST_DATA_LANE, false);
            send(WireupMessage.REQUEST, own.with(paired.offer(message.address(), LocalAddresses.FIRST_DATA_LANE + 1)));
        }
    }

    private void onServerReply(Address reply) {
        if (UcxTcpLanes.isOfferedIn(reply) || !paired.isOffering()) {
            tcp().follow(UcxTcpLanes.offerIn(reply));
            paired.onReply(reply);
        } else if (paired.onReply(reply)) {
            tcp().withdrawReplacement();
        } else {
            throw new MalformedException("the wire-up reply takes none of the lanes that were offered");
        }
        sendEntries(WireupMessage.ACK, List.of());
        establish();
    }

    /** The reply travels on the old lane, whichever is chosen. */
    private void onClientRequest(Address request) {
        state = State.SERVER_REPLY_SENT;
        List<Address.Entry> lanes = paired.answer(request);
        if (!lanes.isEmpty() && !UcxTcpLanes.isOfferedIn(request)) {
            sendEntries(WireupMessage.REPLY, lanes);
            return;
        }
        Address.Entry offer = UcxTcpLanes.offerIn(request);
        SocketPairing pairing = tcp().isKept(offer) ? tcp().pairing() : tcp().offerReplacement();
        send(
                WireupMessage.REPLY,
                addresses
                        .forPairing(pairing, offer.lanes().getFirst().lane(), false)
                        .with(lanes));
        tcp().follow(offer);
    }

    /** The peer sends its ACK on the lane that it has chosen. */
    private void onAcknowledged(LaneReceiver receiver) {
        paired.choose(receiver);
        establish();
    }

    @Override
    public void onControlClosed(Status reason) {
        endAfterDraining(connection.closing.explain(reason));
    }

    @Override
    public void onLaneClosed(LaneReceiver receiver, Status reason) {
        if (tcp != null && tcp.wasReplaced(receiver)) {
            return;
        }
        if (paired.replaces(receiver)) {
            // Native UCX may close its own sockets once it has a paired lane. This side's closes only if the peer is
            // gone.
            if (routes == null || !routes.isCurrent(receiver)) {
                return;
            }
            if (session.isConnected()) {
                paired.end(reason);
                return;
            }
        }
        // Another route can be tried only while the peer has seen nothing on this one.
        if (routes == null || session.sendQueue.hasCommittedFrame() || !routes.onLaneClosed(receiver, reason)) {
            endAfterDraining(connection.closing.explain(reason));
        }
    }

    /** Ends the session, but first reads what the peer has left on the lane that it sends on. */
    private void endAfterDraining(Status reason) {
        // Through a listener both sides send on one lane; by address each has its own.
        boolean mayDeliver = session.lanes.anyMatch(receiver -> session.lanes.isSendLane(receiver) == (tcp != null));
        if (!session.isConnected() || !mayDeliver) {
            session.end(reason);
        } else {
            session.lanes.endAfterDraining(reason);
        }
    }

    @Override
    public boolean mayBePaused() {
        return session.worker.budget.mayHoldBack(session);
    }

    /** UCX has no frame for that: it ends the control connection, and by address says nothing. */
    @Override
    public void disconnect(Runnable next) {
        if (tcp != null) {
            tcp.connection.finishControl();
        }
        next.run();
    }

    @Override
    public void stop() {

        if (routes != null) {
            routes.stop();
        }
    }

    /** Connects the socket that this side sends on, and has the first frame queued for each route that is tried. */
    private void connectSocket(Address peer, Runnable sendFirst) {
        routes = new RouteSelector(connection, peer, transport -> transport.pairedLanes() == null, null, receiver -> {
            session.lanes.sendOn(receiver);
            // No lane has taken what is queued from an earlier route, and answers to the peer may be behind it.
            if (session.priorityFrames.isEmpty()) {
                sendFirst.run();
            }
        });
        routes.tryNext();
    }

    /** Ends the session, and returns false, if the peer uses another error mode. */
    private boolean agreesOnErrorMode(WireupMessage message) {
        if (message.errorMode() != connection.errorMode) {
            session.end(Status.UNSUPPORTED.withDetail("the native peer uses error mode " + message.errorMode()
                    + " and this end " + connection.errorMode + "; match them with EndpointOptions.withPeerErrorMode"));
        }
        return message.errorMode() == connection.errorMode;
    }

    private void sendEntries(int type, List<Address.Entry> entries) {
        send(type, Address.empty(addresses.uuid).with(entries));
    }

    private void send(int type, Address own) {
        connection.sendWireup(type, sequence, own);
    }

    private void establish() {
        state = tcp == null ? State.ESTABLISHED_BY_ADDRESS : State.ESTABLISHED_BY_LISTENER;
        connection.establish();
    }

    private UcxTcpLanes tcp() {
        return Objects.requireNonNull(tcp);
    }
}
