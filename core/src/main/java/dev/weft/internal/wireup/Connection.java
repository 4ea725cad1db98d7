package dev.weft.internal.wireup;

import dev.weft.EndpointOptions;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.internal.config.Keys;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.security.Credentials;
import dev.weft.internal.session.Events;
import dev.weft.internal.session.LaneReceiver;
import dev.weft.internal.session.Session;
import dev.weft.internal.session.SessionOwner;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.MalformedException;
import dev.weft.internal.wire.WeftEntry;
import dev.weft.internal.wire.WireupMessage;
import java.net.InetSocketAddress;
import java.security.cert.X509Certificate;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Owns one {@link Session} from its {@link Wireup} to its {@link CloseSequence}. The subclasses are the ways to connect. */
public abstract class Connection implements SessionOwner {
    public final Session session;

    final Connector connector;
    final int errorMode;

    /** Why each transport or route was not used. */
    final Map<String, String> rejected;

    final CloseSequence closing;

    /** What the peer has proved, once it has, if the worker is secured. */
    @Nullable
    Credentials credentials;

    /** How long this end wants to survive the loss of its last lane. */
    long resumeNanos;

    private @Nullable Wireup wireup;
    private EventLoop.Timer deadline;

    /** Whether the peer's answer may have been behind a paused lane when the deadline last came. */
    private boolean wasPaused;

    /** Whether a route has failed to authenticate, which says more than that others do not reach the peer. */
    private boolean refused;

    @SuppressWarnings("this-escape")
    Connection(Connector connector, int errorMode) {
        this.connector = connector;
        this.errorMode = errorMode;
        rejected = new LinkedHashMap<>(connector.fabric.unavailable());
        session = new Session(connector.worker, this);
        closing = new CloseSequence(this);
        resumeNanos = connector.worker.settings.get(Keys.RESUME_TIMEOUT);
        deadline = scheduleDeadline();
    }

    /** Tells whether the session goes on receiving after the user has closed, until the peer closes too. */
    abstract boolean lingers();

    /** Tells whether the session has no reason to go on once the peer has closed. */
    abstract boolean endsWithPeer();

    /** Tells whether the user has its endpoint or can still get it, so that its stream bytes are worth keeping. */
    public boolean mayBeRead() {
        return true;
    }

    /** Tells whether a reply's address is not that of the worker which was asked for. */
    boolean isAnotherWorker(Address reply) {
        return false;
    }

    /** Takes a request that this connection has sent itself, and returns true, if it is to be its own peer. */
    boolean takeOwnRequest(LaneReceiver receiver) {
        return false;
    }

    /** Returns the address of the listener, if the session has come through one that may carry its data. */
    @Nullable
    InetSocketAddress listenerForData() {
        return null;
    }

    /** Takes note of the lane that a Weft peer's session will use. */
    void onLaneChosen(LaneReceiver receiver) {}

    /** Tells whether a request on a lane that the peer has connected may be for this connection. */
    boolean hasTokenOf(WireupMessage request) {
        WeftEntry sender = request.address().weft();
        return credentials == null
                ? connector.security == null
                : sender != null && credentials.token().matches(sender.token());
    }

    /** Closes the control connection, if there is one. */
    void closeControl() {}

    /** The user is letting go of the endpoint. */
    void onReleased() {}

    public Optional<InetSocketAddress> localAddress() {
        return Optional.empty();
    }

    public Optional<InetSocketAddress> remoteAddress() {
        return Optional.empty();
    }

    public final List<X509Certificate> peerCertificates() {
        return credentials == null ? List.of() : credentials.certificates();
    }

    public final Map<String, String> rejectedLanes() {
        return Collections.unmodifiableMap(new LinkedHashMap<>(rejected));
    }

    public final Request close() {
        onReleased();
        return closing.close();
    }

    public final void abort() {
        onReleased();
        closing.abort();
    }

    /** Takes a Weft peer's CLOSE frame. */
    public final void onPeerClosed() {
        closing.onPeerClosed();
    }

    void apply(EndpointOptions options) {
        session.account.limitTo(options.receiveLimit());
        if (wireup == null) {
            options.resumeTimeout().ifPresent(timeout -> resumeNanos = TimeUnit.NANOSECONDS.convert(timeout));
        }
        Events.connecting(peerName());
        session.writability.setMarks(options.lowWaterMark(), options.highWaterMark());
        options.livenessTimeout().ifPresent(timeout -> session.liveness.require(TimeUnit.NANOSECONDS.convert(timeout)));
        connector.worker.log.debug("Connecting with " + peerName());
    }

    final Wireup wireup() {
        return Objects.requireNonNull(wireup);
    }

    final <W extends Wireup> W use(W chosen) {
        wireup = chosen;
        return chosen;
    }

    final WeftWireup useWeftWireup(WeftEntry peer) {
        return use(new WeftWireup(this, peer));
    }

    final void rejectRoute(String route, Status reason) {
        refused |= reason.equals(Status.AUTHENTICATION_FAILED);
        connector.worker.log.debug("No way to " + peerName() + " over " + route + ": " + reason);
        rejected.put(route, reason.detail().isEmpty() ? reason.toString() : reason.detail());
    }

    final byte[] packWireup(int type, int sequence, Address address) {
        return new WireupMessage(type, errorMode, sequence, session.id, session.remoteId(), address).toBytes();
    }

    final void sendWireup(int type, int sequence, Address address) {
        byte[] body = packWireup(type, sequence, address);
        if (body.length > session.sendQueue.frameLimit()) {
            session.end(Status.LIMIT_EXCEEDED.withDetail("the worker's address is too long; narrow UCX_NET_DEVICES"));
        } else {
            session.priorityFrames.send(FrameId.WIREUP, body);
        }
    }

    /** Opens the session to the user's operations, at the end of the wire-up. */
    void establish() {
        if (session.isEnded()) {
            return;
        }
        deadline.cancel();
        session.establish();
        String lane = session.lanes.sendLaneName();
        Events.laneChosen(peerName(), lane, rejected);
        connector.worker.log.debug("Connected with " + peerName() + (session.isWeft() ? "" : ", which is native UCX,")
                + " over " + lane + "; not used: " + rejected);
        if (session.worker.settings.get(Keys.PROTO_INFO)) {
            session.worker.log.report(peerName() + " over " + lane + ": fragments of "
                    + session.sendQueue.fragmentLength() + " bytes, rendezvous from "
                    + session.sendQueue.rendezvousThreshold() + "; not used: " + rejected);
        }
    }

    /** Ends the session because no route is left. */
    final void onUnreachable() {
        Status kind = refused ? Status.AUTHENTICATION_FAILED : Status.UNREACHABLE;
        session.end(kind.withDetail("no transport reaches " + peerName() + ": " + rejected));
    }

    /** Ends the session because a lane that it needs has closed. */
    final void onLost(Status reason) {
        session.end(closing.explain(reason));
    }

    private EventLoop.Timer scheduleDeadline() {
        return connector.worker.loop.schedule(connector.worker.settings.get(Keys.CONNECT_TIMEOUT), this::onDeadline);
    }

    private void onDeadline() {
        // A lane that has been resumed gets one more period, in which to read up to the answer.
        boolean paused = wireup().mayBePaused();
        if (paused || wasPaused) {
            wasPaused = paused;
            deadline = scheduleDeadline();
            return;
        }
        session.end(Status.TIMED_OUT.withDetail(peerName() + " did not answer within "
                + session.worker.settings.describe(Keys.CONNECT_TIMEOUT)
                + ". It must make progress, and "
                + (connector.security == null
                        ? "if it is native, use the same error mode"
                        : "cannot be native UCX, since this end is secured")
                + ". Not used: " + rejected));
    }

    @Override
    public final void onLaneClosed(LaneReceiver receiver, Status reason) {
        wireup().onLaneClosed(receiver, reason);
    }

    @Override
    public final void onIdle() {
        closing.onIdle();
    }

    @Override
    public void onEnded(Status reason) {
        closeControl();
        connector.forget(this);
        deadline.cancel();
        if (wireup != null) {
            wireup.stop();
        }
        closing.onEnded(reason);
        connector.worker.log.debug("The connection with " + peerName()
                + (session.isConnected() ? " has ended: " : " could not be made: ") + reason);
        if (!session.isReleased() && !reason.equals(Status.CLOSED_BY_PEER) && !reason.equals(Status.CANCELLED)) {
            Events.failed(peerName(), reason);
        }
    }

    static void checkErrorMode(int mode) {
        if (mode != WireupMessage.MODE_NONE && mode != WireupMessage.MODE_PEER) {
            throw new MalformedException("the peer asks for UCX's failover error mode, which Weft does not speak");
        }
    }
}
