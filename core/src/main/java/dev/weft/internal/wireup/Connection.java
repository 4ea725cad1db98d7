package dev.weft.internal.wireup;

import dev.weft.EndpointOptions;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.internal.config.Keys;
import dev.weft.internal.config.Settings;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.session.Events;
import dev.weft.internal.session.Inlet;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Supervisor;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.Feature;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.MalformedException;
import dev.weft.internal.wire.WeftEntry;
import dev.weft.internal.wire.WireupMessage;
import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A link's life, in the parts that both ways of connecting share. */
public abstract class Connection implements Supervisor {
    /** How long the other sockets of a native peer may go on delivering after the first has ended. */
    private static final long DRAIN_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    final Connector connector;
    final Link link;
    final int errorMode;
    final Map<String, String> rejected;
    final Closing closing;
    final PairedLanes paired;

    @Nullable
    Dialler dialler;

    private EventLoop.@Nullable Timer deadline;
    private EventLoop.@Nullable Timer draining;
    private boolean heldBack;

    @SuppressWarnings("this-escape")
    Connection(Connector connector, int errorMode) {
        this.connector = connector;
        this.errorMode = errorMode;
        rejected = new LinkedHashMap<>(connector.fabric.unavailable());
        link = new Link(connector.hub);
        link.supervisor = this;
        closing = new Closing(this);
        paired = new PairedLanes(this);
        deadline = loop().schedule(connector.hub.settings.get(Keys.CONNECT_TIMEOUT), this::onConnectTimeout);
    }

    public static Connection of(Link link) {
        return (Connection) link.supervisor;
    }

    /** Names the peer in messages. */
    public abstract String peerName();

    abstract void onWireup(Inlet inlet, WireupMessage message);

    /** Tells the peer that the endpoint is closing, now that all has been flushed. */
    abstract void disconnect();

    /** Tells whether the link has no reason to go on once the peer has closed. */
    abstract boolean endsWithPeer();

    /** Tells whether a user has its endpoint or can still get it, so that its stream bytes are worth keeping. */
    public boolean mayBeRead() {
        return true;
    }

    public Optional<InetSocketAddress> localAddress() {
        return Optional.empty();
    }

    public Optional<InetSocketAddress> remoteAddress() {
        return Optional.empty();
    }

    public Map<String, String> rejectedLanes() {
        return Collections.unmodifiableMap(new LinkedHashMap<>(rejected));
    }

    public Request close() {
        onReleased();
        return closing.close();
    }

    public void abort() {
        onReleased();
        closing.abort();
    }

    /** Takes a Weft peer's CLOSE frame. */
    public void onPeerClosed() {
        closing.onPeerClosed();
    }

    /** The user is letting go of the endpoint. */
    void onReleased() {}

    void apply(EndpointOptions options) {
        link.account.limitTo(options.receiveLimit());
        Events.connecting(peerName());
    }

    final EventLoop loop() {
        return connector.fabric.loop();
    }

    final void reject(String route, Status reason) {
        rejected.put(route, reason.detail().isEmpty() ? reason.toString() : reason.detail());
    }

    final void sendOn(Inlet inlet, @Nullable WeftEntry peer) {
        if (peer != null) {
            inlet.lane.configureForWeftPeer(peer.frameLimit(), peer.has(Feature.PROMPT_ACKS));
        }
        link.outlet.use(inlet.lane);
    }

    final void sendWireup(int type, int sequence, Address address) {
        byte[] body = new WireupMessage(type, errorMode, sequence, link.id, link.remoteId, address).toBytes();
        if (body.length > link.outlet.frameLimit()) {
            link.end(Status.LIMIT_EXCEEDED.withDetail("the worker's address is too long; narrow UCX_NET_DEVICES"));
        } else {
            link.replies.send(FrameId.WIREUP, body);
        }
    }

    /** Closes every lane but one. */
    final void keepOnly(Inlet chosen) {
        for (Inlet inlet : List.copyOf(link.inlets())) {
            if (inlet != chosen) {
                inlet.close(Status.CANCELLED);
            }
        }
    }

    /** Settles on the lane on which a Weft peer's request came, and answers there. */
    final void acceptWeftLane(Inlet inlet, WireupMessage request) {
        if (inlet.link() != link) {
            inlet.moveTo(link);
        }
        keepOnly(inlet);
        link.replies.clear();
        link.remoteId = request.senderId();
        sendOn(inlet, request.address().weft());
        sendWireup(WireupMessage.REPLY, request.sequence(), connector.identity.forWeftPeer());
        establish();
    }

    /** Settles on the lane that a Weft peer has answered on. */
    final void confirmWeftLane(Inlet inlet, WireupMessage reply) {
        if (reply.type() != WireupMessage.REPLY || link.isConnected() || inlet.lane != link.outlet.lane()) {
            throw outOfTurn(reply);
        }
        keepOnly(inlet);
        link.remoteId = reply.senderId();
        Objects.requireNonNull(dialler).onAnswered();
        establish();
    }

    void establish() {
        if (link.isEnded()) {
            return;
        }
        cancel(deadline);
        deadline = null;
        if (dialler != null && link.isWeft()) {
            dialler.stop();
            dialler = null;
        }
        link.connect();
        Events.laneChosen(peerName(), link.outlet.laneName(), rejected);
        Settings settings = connector.hub.settings;
        if (settings.get(Keys.PROTO_INFO)) {
            settings.log()
                    .report(peerName() + " over " + link.outlet.laneName() + ": fragments of "
                            + link.outlet.fragmentLength() + " bytes, rendezvous from "
                            + link.outlet.rendezvousThreshold()
                            + "; not used: " + rejected);
        }
    }

    /** No route is left. */
    void onUnreachable() {
        link.end(Status.UNREACHABLE.withDetail("no transport reaches " + peerName() + ": " + rejected));
    }

    private void onConnectTimeout() {
        // A native peer's answer may lie unread behind its data, on a lane that the budget has paused.
        boolean wasHeldBack = heldBack;
        heldBack = !link.isWeft() && connector.hub.budget.mayHoldBack(link);
        if (heldBack || wasHeldBack) {
            deadline = loop().schedule(connector.hub.settings.get(Keys.CONNECT_TIMEOUT), this::onConnectTimeout);
            return;
        }
        link.end(Status.TIMED_OUT.withDetail(peerName() + " did not answer within "
                + connector.hub.settings.describe(Keys.CONNECT_TIMEOUT)
                + ". It must make progress, and if it is native,"
                + " use the same error mode. Not used: " + rejected));
    }

    @Override
    public void onLaneClosed(Link link, Inlet inlet, Status reason) {
        if (dialler == null || !dialler.onLaneClosed(inlet, reason)) {
            endAfterDraining(closing.explain(reason));
        }
    }

    /** Ends the link, but first reads what a native peer has left on its other socket. */
    final void endAfterDraining(Status reason) {
        if (link.isWeft() || link.inlets().isEmpty() || !link.isConnected() || !hasInboundLane()) {
            link.end(reason);
        } else if (draining == null) {
            draining = loop().schedule(DRAIN_NANOS, () -> {
                draining = null;
                if (link.inlets().stream().anyMatch(Inlet::isPaused)) {
                    endAfterDraining(reason);
                } else {
                    link.end(reason);
                }
            });
        }
    }

    /** Tells whether a lane on which a native peer sends is still open. */
    abstract boolean hasInboundLane();

    @Override
    public final void onIdle() {
        closing.onIdle();
    }

    @Override
    public void onEnded(Status reason) {
        cancel(deadline);
        cancel(draining);
        if (dialler != null) {
            dialler.stop();
        }
        closing.onEnded(reason);
        if (!link.isReleased() && !reason.equals(Status.CLOSED_BY_PEER) && !reason.equals(Status.CANCELLED)) {
            Events.failed(peerName(), reason);
        }
    }

    static void cancel(EventLoop.@Nullable Timer timer) {
        if (timer != null) {
            timer.cancel();
        }
    }

    static MalformedException outOfTurn(WireupMessage message) {
        return new MalformedException("a wire-up message of type " + message.type() + " came out of turn");
    }

    static void checkErrorMode(int mode) {
        if (mode != WireupMessage.MODE_NONE && mode != WireupMessage.MODE_PEER) {
            throw new MalformedException("the peer asks for UCX's failover error mode, which Weft does not speak");
        }
    }

    /** Ends the link, and returns false, if a native peer uses another error mode. */
    final boolean agreesOnErrorMode(int peerMode) {
        if (peerMode != errorMode) {
            link.end(Status.UNSUPPORTED.withDetail("the native peer uses error mode " + peerMode + " and this end "
                    + errorMode + "; match them with EndpointOptions.withPeerErrorMode"));
        }
        return peerMode == errorMode;
    }
}
