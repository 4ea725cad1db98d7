package dev.weft.internal.wireup;

import dev.weft.EndpointOptions;
import dev.weft.Status;
import dev.weft.internal.session.LaneReceiver;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.WeftEntry;
import dev.weft.internal.wire.WireupMessage;
import org.jspecify.annotations.Nullable;

/**
 * A connection by worker address. Either side may be first. If the peer is, this one starts as <em>passive</em>: it
 * receives, and the {@link EndpointMatcher} keeps it until the user connects to that peer too.
 *
 * <p>Such endpoints are often used one way only, so closing one does not stop its peer: the session lingers, and goes on
 * receiving, until the peer has closed as well.
 */
final class AddressConnection extends Connection {
    final long peerUuid;

    /** Which of this worker's endpoints to that peer it is, from 0; or negative if it has no number. */
    final int sequence;

    private boolean passive = true;

    /** Its wire-up, if the user has asked for an endpoint that is its own peer. */
    private @Nullable WeftWireup loopback;

    AddressConnection(Connector connector, long peerUuid, int sequence, int errorMode) {
        super(connector, errorMode);
        this.peerUuid = peerUuid;
        this.sequence = sequence;
        connector.matcher.onOpened(peerUuid);
    }

    /** Returns a sequence number as a wire-up message has it. */
    static int narrow(int sequence) {
        return sequence < 0 ? WireupMessage.NO_SEQUENCE : Math.min(sequence, WireupMessage.NO_SEQUENCE);
    }

    @Override
    public String peerName() {
        return "worker " + Long.toHexString(peerUuid);
    }

    @Override
    void apply(EndpointOptions options) {
        super.apply(options);
        passive = false;
    }

    void connect(Address peer, EndpointOptions options) {
        if (peer.weft() == null) {
            use(new UcxWireup(this)).connect(peer);
            return;
        }
        WeftWireup weft = useWeftWireup(peer.weft());
        loopback = options.isLoopback() && peerUuid == connector.addresses.uuid ? weft : null;
        weft.connect(peer, sequence);
    }

    /** Answers the request of a peer that has connected first. */
    void answer(LaneReceiver receiver, WireupMessage request) {
        WeftEntry weft = request.address().weft();
        if (weft == null) {
            use(new UcxWireup(this)).answer(receiver, request);
        } else {
            useWeftWireup(weft).answer(receiver, request);
        }
    }

    /** Takes the peer's request while this side's own is under way. The worker with the higher uuid answers. */
    void onCrossedRequest(LaneReceiver receiver, WireupMessage request) {
        int order = Long.compareUnsigned(connector.addresses.uuid, peerUuid);
        wireup().onCrossedRequest(receiver, request, order == 0 ? sequence > request.fullSequence() : order > 0);
    }

    /** Tells whether the peer has sent more than its request, which shows that it has had the reply. */
    boolean isUsedByPeer() {
        return session.account.unreadStreamBytes() > 0 || session.lanes.framesRead() > 1;
    }

    @Override
    boolean takeOwnRequest(LaneReceiver receiver) {
        if (loopback != null) {
            loopback.onOwnRequest(receiver);
        }
        return loopback != null;
    }

    @Override
    boolean isAnotherWorker(Address reply) {
        return reply.uuid() != peerUuid;
    }

    @Override
    void onAnswered() {
        connector.matcher.addAnswered(this);
    }

    @Override
    void establish() {
        connector.matcher.removeConnecting(this);
        super.establish();
    }

    @Override
    boolean lingers() {
        return true;
    }

    @Override
    boolean endsWithPeer() {
        return passive && (session.account.unreadStreamBytes() == 0 || !mayBeRead());
    }

    @Override
    public boolean mayBeRead() {
        return !passive || session.isEndpointExposed() || connector.matcher.isPassive(this);
    }

    @Override
    void onReleased() {
        connector.matcher.removePassive(this);
    }

    @Override
    public void onEnded(Status reason) {
        connector.matcher.removeConnecting(this);
        connector.matcher.removeAnswered(this);
        connector.matcher.onEnded(peerUuid);
        // Stream bytes that have arrived stay, for when the user connects to this peer.
        if (session.account.unreadStreamBytes() == 0) {
            connector.matcher.removePassive(this);
        }
        super.onEnded(reason);
    }
}
