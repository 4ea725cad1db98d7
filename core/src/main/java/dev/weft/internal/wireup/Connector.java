package dev.weft.internal.wireup;

import dev.weft.ConnectionRequest;
import dev.weft.EndpointOptions;
import dev.weft.Listener;
import dev.weft.Status;
import dev.weft.WorkerAddress;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.session.Hub;
import dev.weft.internal.session.Inlet;
import dev.weft.internal.session.Link;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.AddressFormat;
import dev.weft.internal.wire.WireupMessage;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;

/** One worker's way into this package: it makes connections, and routes the wire-up frames to them. */
public final class Connector {
    final Hub hub;
    final Fabric fabric;
    final Identity identity;
    final EndpointMatcher matcher;

    private final Set<SocketListener> listeners = new LinkedHashSet<>();

    public Connector(Hub hub, Fabric fabric, long uuid) {
        this.hub = hub;
        this.fabric = fabric;
        identity = new Identity(hub.settings, fabric, uuid);
        matcher = new EndpointMatcher(uuid);
    }

    public WorkerAddress address() {
        return WorkerAddress.of(AddressFormat.packWorker(identity.forWorkerAddress()));
    }

    public Listener listen(InetSocketAddress address, Consumer<ConnectionRequest> handler) {
        requireResolved(address);
        SocketListener listener = new SocketListener(this, address, Objects.requireNonNull(handler, "handler"));
        listeners.add(listener);
        return listener;
    }

    void forget(SocketListener listener) {
        listeners.remove(listener);
    }

    public Link connect(InetSocketAddress listener, EndpointOptions options) {
        requireResolved(listener);
        ClientConnection connection = new ClientConnection(this, listener, errorMode(options));
        connection.apply(options);
        connection.connect(options.localAddress().orElse(null));
        return connection.link;
    }

    public Link accept(ConnectionRequest request, EndpointOptions options) {
        Objects.requireNonNull(options, "options");
        if (!(request instanceof WaitingClient client)) {
            throw new IllegalArgumentException("the connection request did not come from a Weft listener");
        }
        ControlConnection.Detached parked = client.take();
        ServerConnection connection = new ServerConnection(this, client);
        connection.apply(options);
        connection.answer(parked);
        return connection.link;
    }

    public Link connect(WorkerAddress worker, EndpointOptions options) {
        Address peer = AddressFormat.parseWorker(worker.toBytes());
        int errorMode = errorMode(options);
        int sequence = matcher.sequenceFor(peer);
        AddressConnection adopted = matcher.takeUnexpected(peer.uuid(), sequence);
        AddressConnection connection =
                adopted != null ? adopted : new AddressConnection(this, peer.uuid(), sequence, errorMode);
        matcher.countEndpoint(peer.uuid());
        connection.apply(options);
        if (adopted == null) {
            matcher.expect(connection);
            connection.connect(peer);
        }
        return connection.link;
    }

    /** Takes a lane that a peer has dialled. A native peer may send on it without ever saying who it is. */
    public void onAccepted(Lane lane) {
        new Link(hub).receiveFrom(lane);
    }

    public void onWireup(Inlet inlet, long body, int length) {
        WireupMessage message = WireupMessage.parse(Memory.getBytes(body, length));
        if (message.receiverId() == 0) {
            if (message.type() != WireupMessage.REQUEST || !inlet.link().isAnonymous()) {
                throw Connection.outOfTurn(message);
            }
            onRequest(inlet, message);
            return;
        }
        Link named = hub.links.get(message.receiverId());
        if (named == null || !(named.supervisor instanceof Connection connection)) {
            // The endpoint has gone. Losing the socket tells the peer so.
            if (inlet.link().isAnonymous() && !inlet.lane.isMultiplexed()) {
                inlet.link().end(Status.NOT_CONNECTED);
            }
        } else if (message.type() != WireupMessage.CHECK) {
            connection.onWireup(inlet, message);
        }
    }

    private void onRequest(Inlet inlet, WireupMessage request) {
        long peer = request.address().uuid();
        int sequence = request.fullSequence();
        if (peer == identity.uuid) {
            Link dialler = hub.links.get(request.senderId());
            if (dialler != null && dialler.supervisor instanceof AddressConnection own && own.loopsBack()) {
                own.onOwnRequest(inlet);
                return;
            }
            sequence ^= 1;
        }
        AddressConnection expected = matcher.expected(peer, sequence);
        if (expected != null) {
            expected.onCrossedRequest(inlet, request);
            return;
        }
        Connection.checkErrorMode(request.errorMode());
        AddressConnection hidden = new AddressConnection(this, peer, sequence, request.errorMode());
        matcher.addUnexpected(hidden);
        hidden.answer(inlet, request);
    }

    /** Tells whether an operation waits for a native peer to answer a request by address. */
    public boolean awaitsNativeReply() {
        return matcher.expectsAny(connection -> !connection.link.isWeft() && connection.link.unfinished() > 0);
    }

    public void close() {
        List.copyOf(listeners).forEach(SocketListener::shutDown);
    }

    private static int errorMode(EndpointOptions options) {
        return options.isPeerErrorMode() ? WireupMessage.MODE_PEER : WireupMessage.MODE_NONE;
    }

    private static void requireResolved(InetSocketAddress address) {
        if (address.isUnresolved()) {
            throw new IllegalArgumentException("the host name " + address.getHostString() + " is not resolved");
        }
    }
}
