package dev.weft.internal.wireup;

import dev.weft.EndpointOptions;
import dev.weft.Status;
import dev.weft.internal.session.Inlet;
import dev.weft.internal.session.Link;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.MalformedException;
import dev.weft.internal.wire.WireupMessage;
import org.jspecify.annotations.Nullable;

/**
 * A connection made from a worker address. Weft peers share the one lane that the dialler chose; for a native peer,
 * see {@link NativeWireup}.
 *
 * <p>Such endpoints are often used one way only, so closing one does not stop its peer: the link lingers, and goes on
 * receiving, until the peer has closed as well.
 */
final class AddressConnection extends Connection {
    final long peerUuid;
    final int sequence;

    private final NativeWireup nativeWireup = new NativeWireup(this);
    private boolean hidden = true;
    private boolean loopback;

    /** A crossed request that lost to ours, and is taken after all if ours cannot get through. */
    private @Nullable Inlet standby;

    private @Nullable WireupMessage standbyRequest;

    AddressConnection(Connector connector, long peerUuid, int sequence, int errorMode) {
        super(connector, errorMode);
        this.peerUuid = peerUuid;
        this.sequence = sequence;
        connector.matcher.onOpened(peerUuid);
    }

    @Override
    public String peerName() {
        return "worker " + Long.toHexString(peerUuid);
    }

    @Override
    void apply(EndpointOptions options) {
        super.apply(options);
        hidden = false;
        loopback = options.isLoopback();
    }

    /** Returns its number as a wire-up message has it. */
    int shortSequence() {
        return sequence < 0 ? WireupMessage.NO_SEQUENCE : Math.min(sequence, WireupMessage.NO_SEQUENCE);
    }

    boolean loopsBack() {
        return loopback && peerUuid == connector.identity.uuid;
    }

    void connect(Address peer) {
        if (peer.weft() != null) {
            link.markWeft(peer.weft());
        }
        Address own = link.isWeft()
                ? connector.identity.forWeftPeer(sequence >= WireupMessage.NO_SEQUENCE ? sequence : 0)
                : connector.identity.forNativePeer();
        start(peer, () -> {
            boolean offers = !link.isWeft() && link.outlet.laneName().equals(Identity.TCP);
            sendWireup(WireupMessage.REQUEST, shortSequence(), offers ? own.with(paired.offer(peer, 0)) : own);
        });
    }

    /** Answers the request of a peer that connected first. */
    void answer(Inlet inlet, WireupMessage request) {
        if (request.address().weft() != null) {
            link.markWeft(request.address().weft());
            acceptWeftLane(inlet, request);
            return;
        }
        nativeWireup.answer(inlet, request);
    }

    void start(Address peer, Runnable greeting) {
        dialler = new Dialler(this, peer, _ -> true, greeting);
        dialler.next();
    }

    /** Takes this endpoint's own request, so that it becomes its own peer. */
    void onOwnRequest(Inlet inlet) {
        if (link.isConnected()) {
            throw new MalformedException("an endpoint that is its own peer was asked to connect twice");
        }
        inlet.moveTo(link);
        link.remoteId = link.id;
        establish();
    }

    /** Takes the peer's request while ours is under way. The side with the higher uuid answers. */
    void onCrossedRequest(Inlet inlet, WireupMessage request) {
        if (link.isWeft() != (request.address().weft() != null) || standby != null) {
            throw outOfTurn(request);
        }
        int order = Long.compareUnsigned(connector.identity.uuid, peerUuid);
        boolean answers = order == 0 ? sequence > request.fullSequence() : order > 0;
        if (!link.isWeft()) {
            nativeWireup.onCrossedRequest(inlet, request, answers);
        } else if (answers || !link.outlet.isLaneUsed()) {
            acceptWeftLane(inlet, request);
        } else {
            inlet.moveTo(link);
            standby = inlet;
            standbyRequest = request;
        }
    }

    @Override
    void onWireup(Inlet inlet, WireupMessage message) {
        if (!link.isWeft()) {
            nativeWireup.onMessage(inlet, message);
        } else if (message.address().uuid() == peerUuid || inlet.link() != link) {
            confirmWeftLane(inlet, message);
        } else {
            // The same address and port lead to another worker from here.
            inlet.onClosed(Status.UNREACHABLE.withDetail("another worker answered"));
        }
    }

    @Override
    void establish() {
        standby = null;
        standbyRequest = null;
        connector.matcher.stopExpecting(this);
        super.establish();
    }

    @Override
    public void onLaneClosed(Link link, Inlet inlet, Status reason) {
        if (inlet == standby) {
            standby = null;
        } else if (standby != null && standbyRequest != null) {
            acceptWeftLane(standby, standbyRequest);
        } else if (link.isWeft() || !paired.supersede(inlet)) {
            super.onLaneClosed(link, inlet, reason);
        } else if (dialler != null && dialler.hasDialled(inlet)) {
            onSocketClosed(inlet, reason);
        }
    }

    /** Before the acknowledgement, another route may still take our reply. After it, the peer has gone. */
    private void onSocketClosed(Inlet inlet, Status reason) {
        if (link.isConnected()) {
            paired.end(reason);
        } else {
            super.onLaneClosed(link, inlet, reason);
        }
    }

    @Override
    boolean hasInboundLane() {
        return link.inlets().stream().anyMatch(inlet -> inlet.lane != link.outlet.lane());
    }

    @Override
    void disconnect() {
        if (link.isWeft()) {
            closing.sendClose(closing::linger);
        } else {
            closing.linger();
        }
    }

    @Override
    boolean endsWithPeer() {
        return hidden && (link.account.unreadStreamBytes() == 0 || !mayBeRead());
    }

    @Override
    public boolean mayBeRead() {
        return !hidden || link.hasEndpoint() || connector.matcher.keeps(this);
    }

    @Override
    void onReleased() {
        connector.matcher.removeUnexpected(this);
    }

    @Override
    public void onEnded(Status reason) {
        connector.matcher.stopExpecting(this);
        connector.matcher.onEnded(peerUuid);
        // Stream bytes that have arrived stay for the endpoint that will be made for them.
        if (link.account.unreadStreamBytes() == 0) {
            connector.matcher.removeUnexpected(this);
        }
        super.onEnded(reason);
    }
}
