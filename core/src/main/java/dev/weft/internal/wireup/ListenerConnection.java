package dev.weft.internal.wireup;

import dev.weft.EndpointOptions;
import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.session.LaneReceiver;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.ControlMessage;
import dev.weft.internal.wire.MalformedException;
import dev.weft.internal.wire.WeftEntry;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A connection through a listener, on the client's or the server's side. It holds the control connection, on which the two
 * first exchange one message each, and passes its events to the {@link Wireup}.
 */
final class ListenerConnection extends Connection implements ControlConnection.Events {
    final InetSocketAddress remote;

    private @Nullable InetSocketAddress local;
    private @Nullable ControlConnection control;
    private boolean carriesData;

    /** A client's first step, which needs the control connection's local address. */
    private Runnable onConnected = () -> {};

    ListenerConnection(Connector connector, InetSocketAddress remote, int errorMode) {
        super(connector, errorMode);
        this.remote = remote;
    }

    /** Connects as a client. */
    void connect(EndpointOptions options) {
        UcxWireup first = use(new UcxWireup(this));
        onConnected = () -> first.offer(options.clientId());
        attempt(() -> bind(connector
                .fabric
                .connectionManager()
                .connect(remote, options.localAddress().orElse(null))));
    }

    /** Accepts a client, whose control connection is null if it has been rejected already. */
    void accept(DefaultConnectionRequest client, ControlConnection.@Nullable Detached detached) {
        local = client.localAddress;
        credentials = client.credentials;
        session.setRemoteId(client.request.endpointId());
        if (detached == null) {
            session.end(Status.REJECTED.withDetail("the request had timed out, or its listener had been closed"));
            return;
        }
        attempt(() -> {
            bind(detached.attach(connector.fabric.connectionManager()));
            WeftEntry weft = client.request.address().weft();

            if (connector.security != null && credentials == null) {
                throw new WeftException(Status.AUTHENTICATION_FAILED.withDetail(
                        "this worker is secured, and the listener that " + peerName() + " has come through is not"));
            }
            connector.requireSameSecurity(weft, peerName());
            if (weft == null) {
                use(new UcxWireup(this)).accept(client.request);
            } else {
                useWeftWireup(weft).accept(this, client.request);
            }
        });
    }

    private void bind(ControlConnection opened) {
        control = opened;
        opened.bind(this);
    }

    @Override
    public void onConnected() {
        local = control().localAddress();
        credentials = control().credentials();
        onConnected.run();
    }

    @Override
    public void onReconnected() {
        local = control().localAddress();
    }

    @Override
    public void onMessage(int status, byte[] data) {
        attempt(() -> wireup().onControlMessage(status, data));
    }

    @Override
    public void onClosed(Status reason) {
        control = null;
        wireup().onControlClosed(reason);
    }

    /** Runs a step of the handshake, in which bad bytes or a refusal end this connection and nothing else. */
    private void attempt(Runnable step) {
        try {
            step.run();
        } catch (MalformedException malformed) {
            session.end(malformed.status());
        } catch (WeftException failed) {
            session.end(failed.status());
        }
    }

    void sendControl(int headerVersion, Address own) {
        control().send(0, new ControlMessage(session.id, headerVersion, errorMode, own).toBytes());
    }

    /** Tells a native server that the client's socket is connected. */
    void notifyConnected() {
        control().send(0, new byte[0]);
    }

    void finishControl() {
        if (control != null) {
            control.finish();
        }
    }

    @Override
    void closeControl() {
        if (control != null) {
            control.close();
            control = null;
        }
    }

    /** Tells whether the settings allow data on the control connection's local address, and notes why if not. */
    boolean controlMayCarryData() {
        String reason = connector.fabric.connectionManager().whyExcluded(localHost());
        if (reason != null) {
            rejected.put(LocalAddresses.TCP, reason);
        }
        return reason == null;
    }

    /** Turns the control connection into a lane, if both Weft peers allow that. */
    @Nullable
    LaneReceiver takeControlAsLane(WeftEntry peer) {
        if (!controlMayCarryData()) {
            return null;
        }
        if (!peer.controlCarriesData()) {
            rejected.put(LocalAddresses.TCP, "the peer's settings exclude it");
            return null;
        }
        carriesData = true;
        Lane lane = control().toLane();
        control = null;
        return session.lanes.add(lane);
    }

    private ControlConnection control() {
        return Objects.requireNonNull(control);
    }

    InetAddress localHost() {
        return Objects.requireNonNull(local).getAddress();
    }

    @Override
    public String peerName() {
        return remote.getAddress().getHostAddress() + " port " + remote.getPort();
    }

    @Override
    public Optional<InetSocketAddress> localAddress() {
        return Optional.ofNullable(local);
    }

    @Override
    public Optional<InetSocketAddress> remoteAddress() {
        return Optional.of(remote);
    }

    @Override
    @Nullable
    InetSocketAddress listenerForData() {
        return carriesData ? remote : null;
    }

    @Override
    boolean lingers() {
        return false;
    }

    @Override
    boolean endsWithPeer() {
        return true;
    }
}
