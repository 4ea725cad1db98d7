package dev.weft.internal.wireup;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.multilane.GroupPlan;
import dev.weft.internal.session.LaneReceiver;
import dev.weft.internal.session.Session;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.ControlMessage;
import dev.weft.internal.wire.Feature;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.MalformedException;
import dev.weft.internal.wire.WeftEntry;
import dev.weft.internal.wire.WireupMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The handshake between two Weft workers. The side that connects tries its routes one by one, and sends a REQUEST on each.
 * The other side sends a REPLY on the lane where a request arrives, and both keep only that lane.
 *
 * <p>If a lane fails before the reply, the request is repeated on the next route. The requests can be read in any order,
 * and the failure may be seen late, so each gets a reply. The peer's first grant then shows which lane it still has.
 */
final class WeftWireup implements Wireup {
    private enum State {
        /** A request is on its way, on the route that is being tried. */
        REQUESTING,

        /** As {@link #REQUESTING}, and the peer's own request is kept in case this side's lane fails. */
        CROSSED,

        /** A listener's client has been accepted, and is choosing the lane. */
        AWAITING_REQUEST,

        /** Connected, but the peer may not have had the reply. */
        REPLIED,

        ESTABLISHED
    }

    private static final Status LANE_LOST = Status.CONNECTION_RESET.withDetail(
            "the peer lost its first lane while connecting, and this endpoint had already used that lane");

    private record KeptRequest(LaneReceiver receiver, WireupMessage message) {}

    private final Connection connection;
    private final Session session;
    private final WeftEntry peer;
    private State state = State.AWAITING_REQUEST;

    /** Is set with the peer's request or reply, unless the peer knows no groups. */
    private @Nullable GroupPlan plan;

    /** Is set while {@link State#REQUESTING} or {@link State#CROSSED}. */
    private @Nullable RouteSelector routes;

    /** Has the peer's request, and any repetitions of it, while {@link State#CROSSED}. */
    private final List<KeptRequest> crossed = new ArrayList<>(0);

    WeftWireup(Connection connection, WeftEntry peer) {
        this.connection = connection;
        this.peer = peer;
        session = connection.session;
        session.markWeft(peer);
    }

    /** Connects to a worker's address. */
    void connect(Address address, int sequence) {
        // A number that is too wide for the message's own field travels in the address.
        Address own = connection.connector.addresses.forWeftPeer(
                sequence >= WireupMessage.NO_SEQUENCE ? sequence : 0, connection.resumeNanos > 0, null);
        request(address, _ -> true, null, AddressConnection.narrow(sequence), own);
    }

    /** Goes on as a listener's client. The control connection becomes the TCP lane, which is used if no other works. */
    void onAcceptedBy(ListenerConnection listener, Address server) {
        request(
                server,
                transport -> !LocalAddresses.isTcp(transport),
                listener.takeControlAsLane(peer),
                WireupMessage.NO_SEQUENCE,
                connection.connector.addresses.forWeftPeer(
                        0,
                        connection.resumeNanos > 0,
                        listener.credentials == null ? null : listener.credentials.token()));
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
        reply(receiver, request);
    }

    private void reply(LaneReceiver receiver, WireupMessage request) {
        session.setRemoteId(request.senderId());
        sendOn(receiver);
        connection.onLaneChosen(receiver);
        connection.sendWireup(WireupMessage.REPLY, request.sequence(), replyAddress());
        planGroup(receiver, request, false);
        establish(State.REPLIED);
    }

    boolean mayBeAskedAgain() {
        return state == State.REPLIED;
    }

    /** Replies on a further lane of the session, which carries nothing else unless the peer turns out to use it. */
    void replyAgain(LaneReceiver receiver, WireupMessage request) {
        byte[] reply = connection.packWireup(WireupMessage.REPLY, request.sequence(), replyAddress());
        long body = receiver.lane.reserve(FrameId.WIREUP, reply.length);
        if (body == 0) {
            // A lane that has carried nothing lacks room only if it is broken.
            receiver.close(Status.CANCELLED);
        } else {
            Memory.putBytes(body, reply);
            receiver.lane.commit();
        }
    }

    private Address replyAddress() {
        return connection.connector.addresses.forWeftPeer(0, connection.resumeNanos > 0, null);
    }

    @Override
    public void onGrant(LaneReceiver receiver) {
        if (state != State.REPLIED) {
            return;
        }
        state = State.ESTABLISHED;
        if (!session.lanes.isSendLane(receiver)) {
            if (!session.lanes.isSendLaneReplaceable()) {
                throw new WeftException(LANE_LOST);
            }
            sendOn(receiver);
            session.sendQueue.countEarlierFrame();
            connection.establish();
        }
        session.lanes.retainOnly(receiver);
        offerGroup(receiver);
    }

    /** Notes what a group of lanes would need, from the peer's request or reply. */
    private void planGroup(LaneReceiver receiver, WireupMessage message, boolean dials) {
        WeftEntry sender = message.address().weft();
        if (!peer.has(Feature.LANE_GROUPS) || sender == null) {
            return;
        }
        // A mailbox is lost only with its peer.
        long resumeNanos = sender.resumes() && !receiver.lane.isLocal() ? connection.resumeNanos : 0;
        if (resumeNanos > 0) {
            session.lanes.setResumes();
        }
        plan = new GroupPlan(
                connection.peerName(),
                peer,
                resumeNanos,
                connection.peerCertificates(),
                dials,
                connection.listenerForData(),
                dials ? routes().host() : null,
                connection.connector.security != null);
    }

    private void offerGroup(LaneReceiver receiver) {
        if (plan != null && !session.isEnded()) {
            connection.connector.groups.plan(receiver, plan);
        }
    }

    void onGroupStart(LaneReceiver receiver, long body, int length) {
        if (state != State.ESTABLISHED || plan == null || !session.lanes.isSendLane(receiver)) {
            throw new MalformedException("the peer starts a group of lanes before the wire-up has ended");
        }
        connection.connector.groups.onStart(receiver, plan, body, length);
    }

    /** Takes this endpoint's own request, so that it becomes its own peer. */
    void onOwnRequest(LaneReceiver receiver) {
        if (state == State.ESTABLISHED) {
            throw new MalformedException("an endpoint that is its own peer was asked to connect twice");
        }
        receiver.moveTo(session);
        session.setRemoteId(session.id);
        connection.onLaneChosen(receiver);
        establish(State.ESTABLISHED);
    }

    @Override
    public void onMessage(LaneReceiver receiver, WireupMessage message) {
        switch (state) {
            case REQUESTING, CROSSED -> onReply(receiver, message);
            case AWAITING_REQUEST -> {
                if (message.type() != WireupMessage.REQUEST
                        || message.senderId() != session.remoteId()
                        || (receiver.session() != session
                                && !(receiver.session().isAnonymous() && connection.hasTokenOf(message)))) {
                    throw Wireup.outOfTurn(message);
                }
                answer(receiver, message);
            }
            case REPLIED, ESTABLISHED -> throw Wireup.outOfTurn(message);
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
        connection.onLaneChosen(receiver);
        planGroup(receiver, reply, true);
        routes().onAnswered();
        establish(State.ESTABLISHED);
        offerGroup(receiver);
    }

    @Override
    public void onCrossedRequest(LaneReceiver receiver, WireupMessage request, boolean winsTieBreak) {
        boolean repeats = state == State.CROSSED
                && request.senderId() == crossed.getFirst().message.senderId();
        if ((state != State.REQUESTING && !repeats) || request.address().weft() == null) {
            throw Wireup.outOfTurn(request);
        }
        // If this side's request has not left yet, the peer does not know of the crossing and will never answer.
        if (winsTieBreak || !routes().hasSentRequest()) {
            answer(receiver, request);
        } else {
            receiver.moveTo(session);
            crossed.add(new KeptRequest(receiver, request));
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
                if (!crossed.removeIf(kept -> kept.receiver == receiver)) {
                    List<KeptRequest> requests = List.copyOf(crossed);
                    reply(requests.getFirst().receiver, requests.getFirst().message);
                    requests.stream().skip(1).forEach(kept -> replyAgain(kept.receiver, kept.message));
                } else if (crossed.isEmpty()) {
                    // The peer has closed its own lane as it answered on this side's.
                    state = State.REQUESTING;
                }
            }
            case REPLIED -> {
                boolean replaceable = session.lanes.isSendLaneReplaceable();
                if (!session.lanes.anyMatch(left -> replaceable || session.lanes.isSendLane(left))) {
                    connection.onLost(reason);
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
            case AWAITING_REQUEST, REPLIED, ESTABLISHED -> connection.onLost(reason);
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

    private void establish(State next) {
        stop();
        routes = null;
        crossed.clear();
        state = next;
        connection.closeControl();
        connection.establish();
    }

    private RouteSelector routes() {
        return Objects.requireNonNull(routes);
    }
}
