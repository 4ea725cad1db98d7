package dev.weft.internal.worker;

import dev.weft.Endpoint;
import dev.weft.Status;
import dev.weft.internal.bulk.BulkPaths;
import dev.weft.internal.config.Settings;
import dev.weft.internal.protocol.active.ActiveReceiver;
import dev.weft.internal.protocol.active.ActiveSender;
import dev.weft.internal.protocol.active.Handlers;
import dev.weft.internal.protocol.rendezvous.RendezvousReceiver;
import dev.weft.internal.protocol.rma.AttachedRegions;
import dev.weft.internal.protocol.rma.RegionServer;
import dev.weft.internal.protocol.stream.ReadyStreams;
import dev.weft.internal.protocol.tag.TagMatcher;
import dev.weft.internal.protocol.tag.TagSender;
import dev.weft.internal.region.RegionTable;
import dev.weft.internal.request.OwnershipGuard;
import dev.weft.internal.request.ProgressDriver;
import dev.weft.internal.request.Requests;
import dev.weft.internal.security.Security;
import dev.weft.internal.session.ReceiveDemand;
import dev.weft.internal.session.Session;
import dev.weft.internal.session.SessionListener;
import dev.weft.internal.session.SessionMap;
import dev.weft.internal.session.WorkerState;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.wireup.Connection;
import dev.weft.internal.wireup.Connector;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Puts one worker's layers together, and takes them apart when it closes. */
final class Engine implements SessionListener, ReceiveDemand, ProgressDriver {
    final Fabric fabric;
    final Requests requests;
    final WorkerState state;
    final Progress progress;
    final Connector connector;

    /** The endpoint of each session that has not ended. */
    final SessionMap<DefaultEndpoint> endpoints = new SessionMap<>();

    final RendezvousReceiver rendezvous;
    final TagSender tagSender;
    final TagMatcher tags;
    final ActiveSender activeSender;
    final Handlers handlers;
    final ActiveReceiver activeReceiver;
    final RegionServer regions;
    final AttachedRegions attachedRegions = new AttachedRegions();

    final ReadyStreams readyStreams = new ReadyStreams();
    final Clients clients = new Clients(this);
    final PlainSockets plainSockets = new PlainSockets();
    final WorkerObserver observer;
    private final BulkPaths bulkPaths;

    Engine(Settings settings, Fabric.Factory fabrics, RegionTable regionTable, @Nullable Security security) {
        SplittableRandom random = new SplittableRandom(fabrics.newSeed());
        Fabric.Host host = new Fabric.Host(random.nextLong(), this::onAccepted, security);
        fabric = fabrics.open(host);
        requests = new Requests(this, settings.log());
        state = new WorkerState(requests, fabric.loop(), settings, random);
        progress = new Progress(state, fabric);
        connector = new Connector(state, fabric, host, fabrics::newSeed, progress::executeIfOpen, this::newEndpoint);
        bulkPaths = new BulkPaths(regionTable.shared);
        rendezvous = new RendezvousReceiver(bulkPaths);
        tagSender = new TagSender(bulkPaths);
        tags = new TagMatcher(state, rendezvous);
        activeSender = new ActiveSender(bulkPaths);
        handlers = new Handlers(state, rendezvous);
        activeReceiver = new ActiveReceiver(state, handlers);
        regions = new RegionServer(state, regionTable);
        observer = new WorkerObserver(this, Long.toHexString(host.uuid()));
        state.bind(new FrameRouter(this), this, this);
    }

    private void onAccepted(Lane lane) {
        connector.onAccepted(lane);
    }

    private Endpoint newEndpoint(Connection connection) {
        return endpoints.put(connection.session, new DefaultEndpoint(this, connection));
    }

    @Override
    public void onEnded(Session session) {
        tags.onEnded(session);
        tagSender.onEnded(session);
        activeReceiver.onEnded(session);
        handlers.onEnded(session);
        rendezvous.onEnded(session);
        bulkPaths.onEnded(session);
        regions.onEnded(session);
        attachedRegions.onEnded(session);
        clients.onEnded(session);
        DefaultEndpoint endpoint = endpoints.remove(session);
        if (endpoint != null) {
            endpoint.onEnded();
        }
    }

    @Override
    public void onConnected(Session session) {
        tags.reviewReceivesFrom(session);
    }

    /** Returns the next endpoint whose stream has something for a receive, or null. */
    @Nullable
    Endpoint pollStream() {
        if (readyStreams.enable()) {
            for (Session session : state.published.copy().sessions()) {
                DefaultEndpoint endpoint = endpoints.get(session);
                if (endpoint != null) {
                    endpoint.reviewStream();
                }
            }
        }
        Session ready = readyStreams.next();
        return ready == null ? null : ready.exposeEndpoint();
    }

    @Override
    public void onHeldBackChanged(Session session) {
        tags.searches.onHeldBackChanged(session);
    }

    @Override
    public boolean awaitsMessage() {
        return tags.awaitsMessage();
    }

    @Override
    public boolean awaitsWireup() {
        return connector.awaitsNativeReply();
    }

    @Override
    public void progressUnlessInCallback() {
        if (!progress.isRunning()) {
            progress.run();
        }
    }

    @Override
    public boolean await(BooleanSupplier condition, Duration timeout, boolean untilWoken) {
        OwnershipGuard.Token token = requests.guard.enter();
        try {
            return progress.await(condition, timeout, untilWoken);
        } finally {
            token.exit();
        }
    }

    /** Ends every session and request, runs their callbacks, and frees everything. */
    void shutDown() {
        Status reason = Status.CANCELLED.withDetail("the worker was closed");
        requests.guard.close();
        progress.drainTransports();
        connector.close();
        for (int slot = 0; slot < state.sessions.slots(); slot++) {
            Session session = state.sessions.at(slot);
            if (session != null) {
                session.release();
                session.end(reason);
            }
        }
        // A group of lanes says that it has ended, or its peer would wait for it to resume.
        progress.drainTransports();
        tags.cancelAll(reason);
        progress.finish();
        plainSockets.close();
        // The transports go first, because a lane needs its out-of-band connection until its last frames have arrived.
        fabric.transports().forEach(Transport::close);
        fabric.connectionManager().close();
        fabric.loop().close();
        state.pool.close();
        state.budget.close();
        handlers.clear();
    }
}
