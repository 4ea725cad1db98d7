package dev.weft.internal.wireup;

import dev.weft.EndpointOptions;
import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.security.Credentials;
import dev.weft.internal.session.LaneReceiver;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.WeftEntry;
import dev.weft.internal.wire.WireupMessage;
import java.net.InetAddress;
import java.util.List;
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

    /** Whether the user has asked for an endpoint that is its own peer. */
    private boolean loopback;

    /** The address that the user has connected to, while a request in its name may cross this side's. */
    private @Nullable Address sought;

    private boolean laneIsLocal;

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
        try {
            connector.requireSameSecurity(peer.weft(), peerName());
        } catch (WeftException mismatch) {
            session.end(mismatch.status());
            return;
        }
        sought = peer;
        if (peer.weft() == null) {
            use(new UcxWireup(this)).connect(peer);
            return;
        }
        loopback = options.isLoopback() && peerUuid == connector.addresses.uuid;
        useWeftWireup(peer.weft()).connect(peer, sequence);
    }

    /** Takes the address to which the user has connected, after its worker had connected first. */
    void onTaken(Address peer) {
        if (!session.isEnded() && wireup() instanceof UcxWireup ucx) {
            ucx.onWorkerAddress(peer);
        }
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
        requireFromSought(receiver);
        int order = Long.compareUnsigned(connector.addresses.uuid, peerUuid);
        wireup().onCrossedRequest(receiver, request, order == 0 ? sequence > request.fullSequence() : order > 0);
    }

    private void requireFromSought(LaneReceiver receiver) {
        Status objection = sought == null ? null : whyNotFrom(sought, receiver.credentials(), receiver.lane.isLocal());
        if (objection != null) {
            throw new WeftException(objection);
        }
    }

    /** Answers a further request of the Weft endpoint that this one is paired with, or returns false if that is stale. */
    boolean takeRepeatedRequest(LaneReceiver receiver, WireupMessage request) {
        Credentials sender = receiver.credentials();
        boolean taken = weftWireup().mayBeAskedAgain()
                && (sender == null || sender.certificates().equals(peerCertificates()));
        if (taken) {
            receiver.moveTo(session);
            weftWireup().replyAgain(receiver, request);
        }
        return taken;
    }

    @Override
    void onLaneChosen(LaneReceiver receiver) {
        credentials = receiver.credentials();
        laneIsLocal = receiver.lane.isLocal();
    }

    /** Returns why the peer that has made this connection cannot be the worker at an address, or null if it can. */
    @Nullable
    Status whyNotFrom(Address worker) {
        return whyNotFrom(worker, credentials, laneIsLocal);
    }

    /**
     * Any peer can claim any uuid. So one that connects in a worker's name needs the certificate that this side would have
     * asked for, had it connected first.
     */
    private @Nullable Status whyNotFrom(Address worker, @Nullable Credentials proved, boolean local) {
        if (connector.security == null || !connector.security.checksHostNames() || local) {
            return null;
        }
        List<InetAddress> hosts = RouteSelector.hostsOf(worker, connector.fabric);
        return proved != null && hosts.stream().anyMatch(proved::certifies)
                ? null
                : Status.AUTHENTICATION_FAILED.withDetail("a peer has connected as " + peerName()
                        + ", but its certificate is for none of that worker's addresses "
                        + hosts.stream().map(InetAddress::getHostAddress).toList());
    }

    @Override
    boolean takeOwnRequest(LaneReceiver receiver) {
        if (loopback) {
            requireFromSought(receiver);
            weftWireup().onOwnRequest(receiver);
        }
        return loopback;
    }

    private WeftWireup weftWireup() {
        return (WeftWireup) wireup();
    }

    @Override
    boolean isAnotherWorker(Address reply) {
        return reply.uuid() != peerUuid;
    }

    @Override
    void establish() {
        sought = null;
        connector.matcher.removeConnecting(this);
        if (session.isWeft() && !session.isEnded()) {
            connector.matcher.addPaired(this);
        }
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
        connector.matcher.removePaired(this);
        if (!passive && session.isWeft() && weftWireup().mayBeAskedAgain()) {
            connector.matcher.refuseRepeatedRequests(this);
        }
        connector.matcher.onEnded(peerUuid);
        // Stream bytes that have arrived stay, for when the user connects to this peer.
        if (session.account.unreadStreamBytes() == 0) {
            connector.matcher.removePassive(this);
        }
        super.onEnded(reason);
    }
}
