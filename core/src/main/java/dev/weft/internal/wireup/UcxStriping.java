package dev.weft.internal.wireup;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.Keys;
import dev.weft.internal.config.Setting;
import dev.weft.internal.session.Events;
import dev.weft.internal.session.LaneReceiver;
import dev.weft.internal.session.Session;
import dev.weft.internal.session.striping.StripedLane;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.Route;
import dev.weft.internal.wire.Address;
import java.net.InetAddress;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Puts a {@link StripedLane} in the place of the socket to a native peer with several addresses, once much has been sent. */
final class UcxStriping implements StripedLane.Owner {
    private final Connection connection;
    private final Session session;
    private final Consumer<Status> onDataLost;
    private final long mostLinks;
    private boolean started;

    UcxStriping(Connection connection, Consumer<Status> onDataLost) {
        this.connection = connection;
        this.onDataLost = onDataLost;
        session = connection.session;
        long rails = session.worker.settings.get(Keys.MAX_RNDV_RAILS);
        mostLinks = rails == Setting.AUTO ? Long.MAX_VALUE : rails;
    }

    /** Takes an address of the peer's. A later one, which may list more devices, counts until striping has begun. */
    void consider(Address peer) {
        if (mostLinks > 1 && peer.entries().size() > 1 && !started) {
            session.lanes.onceSent(StripedLane.BULK_BYTES, () -> start(peer));
        }
    }

    private void start(Address peer) {
        LaneReceiver receiver = session.lanes.sendReceiver();
        if (receiver == null || !receiver.lane.leavesHost()) {
            return;
        }
        // The budget knows a paused lane by its receiver, which is about to be replaced.
        if (receiver.isPaused()) {
            consider(peer);
            return;
        }
        List<Route> further = routesBesides(receiver.lane, peer);
        if (!further.isEmpty()) {
            started = true;
            int links = (int) Math.min(mostLinks, further.size() + 1);
            session.lanes.replace(receiver, new StripedLane(receiver.lane, further, links, session.worker.loop, this));
        }
    }

    private List<Route> routesBesides(Lane first, Address peer) {
        Set<@Nullable InetAddress> hosts = new HashSet<>();
        hosts.add(first.peerHost());
        try {
            return connection.connector.fabric.transports().stream()
                    .filter(LocalAddresses::isTcp)
                    .flatMap(transport -> transport.routes(peer.toPeer()).stream())
                    .filter(route -> hosts.add(route.host()))
                    .toList();
        } catch (WeftException unreachable) {
            return List.of();
        }
    }

    @Override
    public void onLinksChanged(String change) {
        Events.laneChanged(connection.peerName(), change);
        session.worker.log.info("The connection with " + connection.peerName() + " " + change);
    }

    @Override
    public void onDataLost(Status reason) {
        onDataLost.accept(reason);
    }
}
