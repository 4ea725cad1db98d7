package dev.weft.internal.wireup;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.Keys;
import dev.weft.internal.session.Inlet;
import dev.weft.internal.session.Link;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.wire.MalformedException;
import dev.weft.internal.wire.WeftEntry;
import dev.weft.internal.wire.WireupMessage;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A connection made through a listener. Between Weft peers the call ends once the lane is chosen, or becomes that lane.
 * With a native peer it stays open, and its end is the only sign of closing.
 */
abstract class CallConnection extends Connection implements ControlConnection.Events {
    /** What native UCX sends for a sequence number here, and ignores. */
    static final int NO_SEQUENCE = WireupMessage.NO_SEQUENCE;

    final InetSocketAddress remote;
    final NativeLanes nativeLanes;

    @Nullable
    InetSocketAddress local;

    @Nullable
    ControlConnection call;

    @SuppressWarnings("this-escape")
    CallConnection(Connector connector, InetSocketAddress remote, int errorMode) {
        super(connector, errorMode);
        this.remote = remote;
        nativeLanes = new NativeLanes(this);
    }

    @Override
    public final String peerName() {
        return remote.getAddress().getHostAddress() + " port " + remote.getPort();
    }

    @Override
    public final Optional<InetSocketAddress> localAddress() {
        return Optional.ofNullable(local);
    }

    @Override
    public final Optional<InetSocketAddress> remoteAddress() {
        return Optional.of(remote);
    }

    final InetAddress localHost() {
        return Objects.requireNonNull(local).getAddress();
    }

    /** Tells whether the settings let data flow on the call's local address, and notes why if not. */
    final boolean callMayCarryData() {
        String objection = connector.fabric.connectionManager().whyExcluded(localHost());
        if (objection != null) {
            rejected.put(Identity.TCP, objection);
        }
        return objection == null;
    }

    /** Turns the call into a lane, if both Weft peers allow it. */
    final @Nullable Inlet takeCallAsLane(WeftEntry peer) {
        if (!callMayCarryData()) {
            return null;
        }
        if (!peer.controlCarriesData()) {
            rejected.put(Identity.TCP, "the peer's settings exclude it");
            return null;
        }
        Lane lane = Objects.requireNonNull(call).toLane();
        call = null;
        return link.receiveFrom(lane);
    }

    /** Runs a step of the handshake, in which bad bytes or a refusal cost this connection and nothing else. */
    final void attempt(Runnable step) {
        try {
            step.run();
        } catch (MalformedException malformed) {
            link.end(malformed.status());
        } catch (WeftException failed) {
            link.end(failed.status());
        }
    }

    /** Tells whether native UCX will choose its lane a second time, after the call's messages. */
    final boolean nativeWiresUp() {
        return connector.hub.settings.get(Keys.CM_USE_ALL_DEVICES);
    }

    @Override
    public final void onClosed(Status reason) {
        call = null;
        // A Weft server hangs up as it answers on another lane, and that answer may be read second.
        if (dialler == null) {
            endAfterDraining(closing.explain(reason));
        }
    }

    @Override
    public final void onLaneClosed(Link link, Inlet inlet, Status reason) {
        if (!nativeLanes.isDispensable(inlet) && !paired.supersede(inlet)) {
            super.onLaneClosed(link, inlet, reason);
        }
    }

    @Override
    final void establish() {
        if (link.isWeft()) {
            hangUp();
        }
        super.establish();
    }

    @Override
    final boolean hasInboundLane() {
        return link.inlets().stream().anyMatch(inlet -> inlet.lane == link.outlet.lane());
    }

    @Override
    final void disconnect() {
        if (link.isWeft()) {
            closing.sendClose(() -> {});
        } else if (call != null) {
            call.finish();
        }
    }

    @Override
    final boolean endsWithPeer() {
        return true;
    }

    @Override
    public final void onEnded(Status reason) {
        hangUp();
        super.onEnded(reason);
    }

    private void hangUp() {
        if (call != null) {
            call.close();
            call = null;
        }
    }
}
