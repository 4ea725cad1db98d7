package dev.weft.internal.wireup;

import dev.weft.Status;
import dev.weft.internal.session.LaneReceiver;
import dev.weft.internal.session.Session;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.ControlMessage;
import dev.weft.internal.wire.Feature;
import dev.weft.internal.wire.MalformedException;
import dev.weft.internal.wire.WeftEntry;
import dev.weft.internal.wire.WireupMessage;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The handshake between two Weft workers. The side that connects tries its routes one by one, and sends a REQUEST on each.
 * The other side sends a REPLY on the lane where a request arrives, and both keep only that lane.
 */
final class WeftWireup implements Wireup {
    private enum State {
        /** A request is on its way, on the route that is being tried. */
        REQUESTING,

        /** As {@link #REQUESTING}, and the peer's own request is kept in case this side's lane fails. */
        CROSSED,

        /** A listener's client has been accepted, and is choosing the lane. */
        AWAITING_REQUEST,

        ESTABLISHED
    }

    private record KeptRequest(LaneReceiver receiver, WireupMessage message) {}

    private final Connection connection;
    private final Session session;
    private final WeftEntry peer;
    private State state = State.AWAITING_REQUEST;

    /** Is set while {@link State#REQUESTING} or {@link State#CROSSED}. */
    private @Nullable RouteSelector routes;

    /** Is set while {@link State#CROSSED}. */
    private @Nullable KeptRequest crossed;

    WeftWireup(Connection connection, WeftEntry peer) {
        this.connection = connection;
        this.peer = peer;
        session = connection.session;
        session.markWeft(peer);
    }

    /** Connects to a worker's address. */
    void connect(Address address, int sequence) {
        // A number that is too wide for the message's own field travels in the address.
        Address own = connection.connector.addresses.forWeftPeer(sequence >= WireupMessage.NO_SEQUENCE ? sequence : 0);
        request(address, _ -> true, null, AddressConnection.narrow(sequence), own);
    }

    /** Goes on as a listener's client. The control connection becomes the TCP lane, which is used if no other works. */
    void onAcceptedBy(ListenerConnection listener, Address server) {
        request(
                server,
                transport -> !LocalAddresses.isTcp(transport),
                listener.takeControlAsLane(peer),
                WireupMessage.NO_SEQUENCE,
                connection.connector.addresses.forWeftPeer(0));
    }

    /** Accepts a listener's client, and tells it of the transports that it may prefer to the control connection. */
    void accept(ListenerConnection listener, ControlMessage request) {
        listener.sendControl(
                request.headerVersion(), connection.connector.addresses.forWeftClient(listener.controlMayCarryData()));
        listener.takeControlAsLane(peer);
    }

    private void request(
            Address address, Predicate<Transport> wanted, @Nullable LaneReceiver fallback, int sequence, Address own) {
        state = State.REQUESTING;
        routes = new RouteSelector(connection, address, wanted, fallback, receiver -> {
            sendOn(receiver);
            connection.sendWireup(WireupMessage.REQUEST, sequence, own);
        });
        routes.tryNext();
    }

    /** Chooses the lane on which a request has come, and replies there. */
    void answer(LaneReceiver receiver, WireupMessage request) {
        if (receiver.session() != session) {
            receiver.moveTo(session);
        }
        session.lanes.retainOnly(receiver);
        session.setRemoteId(request.senderId());
        sendOn(receiver);
        connection.sendWireup(WireupMessage.REPLY, request.sequence(), connection.connector.addresses.forWeftPeer(0));
        establish();
    }

    /** Takes this endpoint's own request, so that it becomes its own peer. */
    void onOwnRequest(LaneReceiver receiver) {
        if (state == State.ESTABLISHED) {
            throw new MalformedException("an endpoint that is its own peer was asked to connect twice");
        }
        receiver.moveTo(session);
        session.setRemoteId(session.id);
        establish();
    }

    @Override
    public void onMessage(LaneReceiver receiver, WireupMessage message) {
        switch (state) {
            case REQUESTING, CROSSED -> onReply(receiver, message);
            case AWAITING_REQUEST -> {
                if (message.type() != WireupMessage.REQUEST
                        || message.senderId() != session.remoteId()
                        || (receiver.session() != session && !receiver.session().isAnonymous())) {
                    throw Wireup.outOfTurn(message);
                }
                answer(receiver, message);
            }
            case ESTABLISHED -> throw Wireup.outOfTurn(message);
        }
    }

    private void onReply(LaneReceiver receiver, WireupMessage reply) {
        if (receiver.session() == session && connection.isAnotherWorker(reply.address())) {
            // From this host, the same IP address and port lead to another worker.
            receiver.onClosed(Status.UNREACHABLE.withDetail("another worker answered"));
            return;
        }
        if (reply.type() != WireupMessage.REPLY || !session.lanes.isSendLane(receiver)) {
            throw Wireup.outOfTurn(reply);
        }
        session.lanes.retainOnly(receiver);
        session.setRemoteId(reply.senderId());
        routes().onAnswered();
        connection.onAnswered();
        establish();
    }

    @Override
    public void onCrossedRequest(LaneReceiver receiver, WireupMessage request, boolean winsTieBreak) {
        if (state != State.REQUESTING || request.address().weft() == null) {
            throw Wireup.outOfTurn(request);
        }
        // If this side's request has not left yet, the peer does not know of the crossing and will never answer.
        if (winsTieBreak || !session.sendQueue.hasCommittedFrame()) {
            answer(receiver, request);
        } else {
            receiver.moveTo(session);
            crossed = new KeptRequest(receiver, request);
            state = State.CROSSED;
        }
    }

    @Override
    public void onLaneClosed(LaneReceiver receiver, Status reason) {
        switch (state) {
            case REQUESTING -> {
                if (!routes().onLaneClosed(receiver, reason)) {
                    connection.onLost(reason);
                }
            }
            case CROSSED -> {
                KeptRequest kept = Objects.requireNonNull(crossed);
                if (receiver == kept.receiver) {
                    // The peer has closed its own lane as it answered on this side's.
                    crossed = null;
                    state = State.REQUESTING;
                } else {
                    answer(kept.receiver, kept.message);
                }
            }
            case AWAITING_REQUEST, ESTABLISHED -> connection.onLost(reason);
        }
    }

    @Override
    public void onControlMessage(int status, byte[] data) {
        throw Wireup.controlOutOfTurn();
    }

    @Override
    public void onControlClosed(Status reason) {
        switch (state) {
            // A server closes it as it replies on another lane, and that reply may be read second.
            case REQUESTING, CROSSED -> {}
            case AWAITING_REQUEST, ESTABLISHED -> connection.onLost(reason);
        }
    }

    @Override
    public boolean mayBePaused() {
        return false;
    }

    /** Sends CLOSE, which lets the peer tell an orderly close from a death. */
    @Override
    public void disconnect(Runnable next) {
        CloseNotice.send(session, next);
    }

    @Override
    public void stop() {
        if (routes != null) {
            routes.stop();
        }
    }

    private void sendOn(LaneReceiver receiver) {
        // A request that an earlier lane had no room for must not follow on this one.
        session.priorityFrames.clear();
        receiver.lane.configureForWeftPeer(peer.frameLimit(), peer.has(Feature.PROMPT_ACKS));
        session.lanes.sendOn(receiver);
    }

    private void establish() {
        stop();
        routes = null;
        crossed = null;
        state = State.ESTABLISHED;
        connection.closeControl();
        connection.establish();
    }

    private RouteSelector routes() {
        return Objects.requireNonNull(routes);
    }
}
