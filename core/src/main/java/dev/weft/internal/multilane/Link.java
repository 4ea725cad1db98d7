package dev.weft.internal.multilane;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.Route;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.wire.Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One way to reach the peer, with the members that use it and when it may be tried again. */
final class Link {
    private static final int FIRST_TIMEOUT_TICKS = 10;
    private static final int MOST_TIMEOUT_DOUBLINGS = 3;
    private static final int FIRST_PAUSES_PER_TICK = 50;
    private static final int MOST_PAUSE_DOUBLINGS = 16;
    private static final int REFUSALS_BY_NEW_OWNER = 16;

    // The first two are null for the listener.
    final @Nullable Route route;
    private final @Nullable String transport;
    final InetAddress host;
    final List<Member> members = new ArrayList<>(1);
    final List<JoinAttempt> attempts = new ArrayList<>(1);

    /** How many members the {@link StripingPolicy} wants here. */
    int wanted;

    /** Another worker answers there. */
    boolean isForeign;

    private final long tickNanos;
    private int failures;
    private int timeouts;
    private long failedNanos;
    private long refuser;
    private int refusals;

    Link(@Nullable Route route, @Nullable String transport, InetAddress host, long tickNanos) {
        this.transport = transport;
        this.route = route;
        this.host = host;
        this.tickNanos = tickNanos;
    }

    /** Returns the ways to a group's peer, best first. */
    static List<Link> find(LaneGroup group, Fabric fabric, @Nullable Address peer, int mostLinks) {
        List<Link> links = new ArrayList<>();
        Lane first = group.members.getFirst().lane;
        InetSocketAddress listener = group.plan.listener();
        if (listener != null) {
            links.add(new Link(null, null, listener.getAddress(), group.tickNanos));
        }
        for (Transport transport : fabric.transports()) {
            // Only sockets take frames of any session's length, and only they authenticate by themselves.
            boolean usable =
                    transport.pairedLanes() == null || (transport.name().equals(first.name()) && !group.plan.secured());
            for (Route route : peer != null && usable ? routes(transport, peer) : List.<Route>of()) {
                InetAddress host = route.host();
                // A socket that may use one link stays on it, so that a proxy is not bypassed.
                boolean allowed = mostLinks > 1
                        || first.peerHost() == null
                        || (listener == null && Objects.equals(host, first.peerHost()));
                if (host != null && allowed) {
                    links.add(new Link(route, transport.name(), host, group.tickNanos));
                }
            }
        }
        return links;
    }

    private static List<Route> routes(Transport transport, Address peer) {
        try {
            return transport.routes(peer.toPeer());
        } catch (WeftException unreachable) {
            return List.of();
        }
    }

    boolean hasLedTo(Lane lane, @Nullable InetAddress laneHost) {
        return host.equals(laneHost) && (transport == null ? lane.peerHost() != null : transport.equals(lane.name()));
    }

    /** It is short at first, because the kernel would take ever longer to notice that a link is back. */
    long timeoutNanos() {
        return (FIRST_TIMEOUT_TICKS * tickNanos) << Math.min(timeouts, MOST_TIMEOUT_DOUBLINGS);
    }

    void onFailed(Status reason, long now) {
        failures++;
        timeouts += reason.equals(Status.TIMED_OUT) ? 1 : 0;
        failedNanos = now;
    }

    void onRefusedBy(long uuid, long now) {
        onFailed(Status.REJECTED, now);
        refusals = uuid == refuser ? refusals + 1 : 1;
        refuser = uuid;
    }

    /** Tells whether one other worker keeps answering. Behind a load balancer they would change, in turn or at random. */
    boolean hasNewOwner() {
        return refusals >= REFUSALS_BY_NEW_OWNER;
    }

    boolean hasFailed() {
        return failures > 0;
    }

    void onJoined() {
        refusals = 0;
        failures = 0;
        timeouts = 0;
    }

    /** Returns how long it must still rest. The pause doubles with each failure, up to so many ticks. */
    long restNanos(long now, int longestTicks) {
        if (failures == 0) {
            return 0;
        }
        long pause = (tickNanos / FIRST_PAUSES_PER_TICK) << Math.min(failures - 1, MOST_PAUSE_DOUBLINGS);
        return Math.max(0, Math.min(pause, longestTicks * tickNanos) - (now - failedNanos));
    }
}
