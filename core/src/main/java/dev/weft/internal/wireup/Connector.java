package dev.weft.internal.wireup;

import dev.weft.ConnectionRequest;
import dev.weft.Endpoint;
import dev.weft.EndpointOptions;
import dev.weft.Listener;
import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.WorkerAddress;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.multilane.LaneGroups;
import dev.weft.internal.security.Security;
import dev.weft.internal.session.LaneReceiver;
import dev.weft.internal.session.Session;
import dev.weft.internal.session.SessionMap;
import dev.weft.internal.session.WorkerState;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.PlainClient;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.AddressFormat;
import dev.weft.internal.wire.GroupJoin;
import dev.weft.internal.wire.MalformedException;
import dev.weft.internal.wire.WeftEntry;
import dev.weft.internal.wire.WireupMessage;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Makes one worker's listeners and connections, and routes WIREUP frames to the connections. */
public final class Connector {
    final WorkerState worker;
    final Fabric fabric;
    final LocalAddresses addresses;
    final EndpointMatcher matcher;
    final @Nullable Security security;
    final LaneGroups groups;
    private final LaneAcceptor acceptor;

    private final Function<Connection, Endpoint> endpoints;
    private final SessionMap<Connection> connections = new SessionMap<>();
    private final Set<DefaultListener> listeners = new LinkedHashSet<>();

    /**
     * Makes one.
     *
     * @param entropy gives numbers that no peer can predict
     * @param tasks runs a task on this worker, and returns false if that has closed; any thread may call it
     * @param endpoints makes the endpoint of each new connection
     */
    @SuppressWarnings("this-escape")
    public Connector(
            WorkerState worker,
            Fabric fabric,
            Fabric.Host host,
            LongSupplier entropy,
            Predicate<Runnable> tasks,
            Function<Connection, Endpoint> endpoints) {
        long uuid = host.uuid();
        security = host.security();
        this.worker = worker;
        this.fabric = fabric;
        this.endpoints = endpoints;
        addresses = new LocalAddresses(worker.settings, fabric, uuid);
        matcher = new EndpointMatcher(uuid);
        acceptor = new LaneAcceptor(this);
        groups = new LaneGroups(worker, fabric, uuid, new LaneGroups.Host(addresses::forLaneGroup, entropy, tasks));
    }

    public WorkerAddress address() {
        return WorkerAddress.of(AddressFormat.packWorker(addresses.forWorkerAddress()));
    }

    public Listener listen(InetSocketAddress address, Consumer<ConnectionRequest> handler) {
        return listen(address, handler, 0, null);
    }

    /** Listens, and passes the clients that do not speak UCX to a callback if there is one. */
    public Listener listen(
            InetSocketAddress address,
            Consumer<ConnectionRequest> handler,
            long silenceNanos,
            @Nullable Consumer<PlainClient> plainHandler) {
        requireResolved(address);
        DefaultListener listener = new DefaultListener(
                this, address, Objects.requireNonNull(handler, "handler"), silenceNanos, plainHandler);
        listeners.add(listener);
        return listener;
    }

    public Endpoint connect(InetSocketAddress listener, EndpointOptions options) {
        requireResolved(listener);
        ListenerConnection connection = register(new ListenerConnection(this, listener, errorMode(options)));
        connection.apply(options);
        connection.connect(options);
        return connection.session.exposeEndpoint();
    }

    public Endpoint accept(ConnectionRequest request, EndpointOptions options) {
        Objects.requireNonNull(options, "options");
        if (!(request instanceof DefaultConnectionRequest client)) {
            throw new IllegalArgumentException("the connection request did not come from a Weft listener");
        }
        ControlConnection.Detached control = client.take();
        ListenerConnection connection =
                register(new ListenerConnection(this, client.remoteAddress(), client.request.errorMode()));
        connection.apply(options);
        connection.accept(client, control);
        return connection.session.exposeEndpoint();
    }

    public Endpoint connect(WorkerAddress address, EndpointOptions options) {
        Address peer = AddressFormat.parseWorker(address.toBytes());
        int errorMode = errorMode(options);
        int sequence = matcher.sequenceFor(peer);
        AddressConnection passive = takePassive(peer, sequence);
        AddressConnection connection =
                passive != null ? passive : register(new AddressConnection(this, peer.uuid(), sequence, errorMode));
        matcher.countEndpoint(peer.uuid());
        connection.apply(options);
        if (passive == null) {
            matcher.addConnecting(connection);
            connection.connect(peer, options);
        } else {
            passive.onTaken(peer);
        }
        return connection.session.exposeEndpoint();
    }

    /** Returns the connection that the peer has made first, unless another has made it in that peer's name. */
    private @Nullable AddressConnection takePassive(Address peer, int sequence) {
        AddressConnection passive = matcher.takePassive(peer.uuid(), sequence);
        Status objection = passive == null ? null : passive.whyNotFrom(peer);
        if (passive == null || objection == null) {
            return passive;
        }
        worker.log.warnRarely("impostor", "Dropped a connection: " + objection.detail());
        passive.session.end(objection);
        return null;
    }

    private <C extends Connection> C register(C connection) {
        connections.put(connection.session, connection);
        connection.session.setEndpoint(endpoints.apply(connection));
        return connection;
    }

    void forget(Connection connection) {
        connections.remove(connection.session);
    }

    void forget(DefaultListener listener) {
        listeners.remove(listener);
    }

    /** Takes a lane that a peer has connected. Its session is anonymous until a frame names an endpoint. */
    public void onAccepted(Lane lane) {
        acceptor.accept(lane);
    }

    /** Tells whether a request names a connection through a listener, and shows the token of its control connection. */
    boolean isTiedToControl(WireupMessage request) {
        return request.type() == WireupMessage.REQUEST
                && connectionOf(request.receiverId()) instanceof ListenerConnection named
                && named.hasTokenOf(request);
    }

    /** @throws WeftException if only one of this worker and a peer is secured, where null stands for native UCX */
    void requireSameSecurity(@Nullable WeftEntry peer, String name) {
        boolean peerIsSecured = peer != null && peer.secured();
        if (security == null && peerIsSecured) {
            throw new WeftException(requiresTls(name));
        }
        if (security != null && !peerIsSecured) {
            throw new WeftException(Status.AUTHENTICATION_FAILED.withDetail("this end is secured, and " + name
                    + (peer == null
                            ? " is native UCX, which cannot be"
                            : " lacks " + Security.SETTINGS + ", or is an older Weft")));
        }
    }

    static Status requiresTls(String peer) {
        return Status.AUTHENTICATION_FAILED.withDetail(peer + " is secured, and this end lacks " + Security.SETTINGS);
    }

    public void onWireup(LaneReceiver receiver, long body, int length) {
        WireupMessage message = WireupMessage.parse(Memory.getBytes(body, length));
        if (message.receiverId() == 0) {
            if (message.type() != WireupMessage.REQUEST || !mayBringRequest(receiver, message)) {
                throw Wireup.outOfTurn(message);
            }
            onRequestByAddress(receiver, message);
            return;
        }
        Connection connection = connectionOf(message.receiverId());
        if (connection == null) {
            // The endpoint has gone. Closing the lane tells the peer so.
            if (receiver.session().isAnonymous() && !receiver.lane.isMultiplexed()) {
                receiver.session().end(Status.NOT_CONNECTED);
            }
        } else if (message.type() != WireupMessage.CHECK) {
            connection.wireup().onMessage(receiver, message);
        }
    }

    /** A native peer's socket may have joined a session along with another, before its crossing request is read. */
    private boolean mayBringRequest(LaneReceiver receiver, WireupMessage request) {
        Session session = receiver.session();
        AddressConnection crossed = matcher.findConnecting(request.address().uuid(), request.fullSequence());
        return session.isAnonymous() || (!session.isWeft() && crossed != null && crossed.session == session);
    }

    private void onRequestByAddress(LaneReceiver receiver, WireupMessage request) {
        long peer = request.address().uuid();
        int sequence = request.fullSequence();
        if (peer == addresses.uuid) {
            Connection sender = connectionOf(request.senderId());
            if (sender != null && sender.takeOwnRequest(receiver)) {
                return;
            }
            // A worker's endpoints to itself are paired with each other: 0 with 1, 2 with 3, and so on.
            sequence ^= 1;
        }
        AddressConnection connecting = matcher.findConnecting(peer, sequence);
        if (connecting != null) {
            connecting.onCrossedRequest(receiver, request);
            return;
        }
        AddressConnection paired = matcher.findPaired(peer, sequence, request.senderId());
        if (paired != null && paired.takeRepeatedRequest(receiver, request)) {
            return;
        }
        if (paired != null || matcher.isRefused(peer, sequence, request.senderId())) {
            receiver.session().end(Status.CANCELLED);
            return;
        }
        Connection.checkErrorMode(request.errorMode());
        requireSameSecurity(request.address().weft(), "worker " + Long.toHexString(peer));
        AddressConnection passive = register(new AddressConnection(this, peer, sequence, request.errorMode()));
        matcher.addPassive(passive);
        passive.answer(receiver, request);
    }

    /** Takes note of a Weft peer's CREDIT frame, on a lane of a connected session. */
    public void onGrant(LaneReceiver receiver) {
        Objects.requireNonNull(connections.get(receiver.session())).wireup().onGrant(receiver);
    }

    /** Takes a Weft peer's GROUP_START frame, on a lane of a connected session. */
    public void onGroupStart(LaneReceiver receiver, long body, int length) {
        ((WeftWireup) Objects.requireNonNull(connections.get(receiver.session()))
                        .wireup())
                .onGroupStart(receiver, body, length);
    }

    /** Takes a GROUP_JOIN frame, on a lane of an anonymous session. */
    public void onJoin(LaneReceiver receiver, long body, int length) {
        GroupJoin join = GroupJoin.parse(Memory.getBytes(body, length));
        if (receiver.lane.isLocal() || receiver.lane.isMultiplexed()) {
            throw new MalformedException("a lane over " + receiver.lane.name() + " cannot join a group");
        }
        groups.onJoin(receiver.release(), join);
    }

    private @Nullable Connection connectionOf(long endpointId) {
        Session session = worker.sessions.get(endpointId);
        return session == null ? null : connections.get(session);
    }

    /** Tells whether an operation waits for a native peer to answer a request by address. */
    public boolean awaitsNativeReply() {
        return matcher.anyConnecting(
                connection -> !connection.session.isWeft() && connection.session.operations.count() > 0);
    }

    public boolean isListening() {
        return !listeners.isEmpty();
    }

    public void close() {
        List.copyOf(listeners).forEach(DefaultListener::shutDown);
        acceptor.close();
        groups.close();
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
