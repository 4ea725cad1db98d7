package dev.weft.internal.wireup;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.security.Credentials;
import dev.weft.internal.session.LaneReceiver;
import dev.weft.internal.session.Session;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.Route;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.wire.Address;
import java.net.InetAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Tries each route of each transport to a peer, best first, and records why each failed. A route that stays silent goes to
 * the back of the queue, and gets twice the time when its turn comes again.
 */
final class RouteSelector implements LaneHandshake.Handler {
    private static final long FIRST_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private record Attempt(Route route, long timeoutNanos) {}

    private final Connection connection;
    private final Session session;
    private final Consumer<LaneReceiver> onLane;
    private final ArrayDeque<Attempt> attempts = new ArrayDeque<>();

    private @Nullable Attempt attempt;
    private @Nullable LaneReceiver current;

    /** Has the current route's lane until its peer has authenticated. */
    private @Nullable LaneHandshake handshake;

    private EventLoop.@Nullable Timer timeout;
    private @Nullable LaneReceiver fallback;
    private @Nullable Status fallbackLoss;

    /**
     * Plans the attempts.
     *
     * @param fallback a lane that is connected already, and is used if no route works
     * @param onLane sends the first frames on each lane that is tried
     */
    RouteSelector(
            Connection connection,
            Address peer,
            Predicate<Transport> wanted,
            @Nullable LaneReceiver fallback,
            Consumer<LaneReceiver> onLane) {
        this.connection = connection;
        this.fallback = fallback;
        this.onLane = onLane;
        session = connection.session;
        for (Transport transport : connection.connector.fabric.transports()) {
            if (wanted.test(transport)) {
                plan(transport, peer);
            }
        }
    }

    private void plan(Transport transport, Address peer) {
        try {
            for (Route route : transport.routes(peer.toPeer())) {
                attempts.add(new Attempt(route, FIRST_TIMEOUT_NANOS));
            }
        } catch (WeftException unreachable) {
            connection.rejectRoute(transport.name(), unreachable.status());
        }
    }

    /** Lists the IP addresses at which a worker would be sought. */
    static List<InetAddress> hostsOf(Address peer, Fabric fabric) {
        List<InetAddress> hosts = new ArrayList<>();
        for (Transport transport : fabric.transports()) {
            try {
                transport.routes(peer.toPeer()).stream()
                        .map(Route::host)
                        .filter(Objects::nonNull)
                        .forEach(hosts::add);
            } catch (WeftException unreachable) {
                // That transport leads to no address.
            }
        }
        return hosts;
    }

    /** Starts the next attempt, or ends the session if there is none. */
    void tryNext() {
        stop();
        for (attempt = attempts.poll(); attempt != null; attempt = attempts.poll()) {
            try {
                Lane lane = attempt.route.connect();
                if (connection.connector.security != null && connection.credentials == null && !lane.isEncrypted()) {
                    current = null;
                    handshake = new LaneHandshake(connection.connector, lane, true, this);
                } else {
                    use(session.lanes.add(lane));
                }
                if (!attempts.isEmpty() && !attempt.route.detectsFailure()) {
                    timeout = session.worker.loop.schedule(attempt.timeoutNanos, this::onTimeout);
                }
                return;
            } catch (WeftException failed) {
                connection.rejectRoute(attempt.route.description(), failed.status());
            }
        }
        if (fallback != null) {
            use(fallback);
            fallback = null;
        } else {
            if (fallbackLoss != null) {
                connection.rejectRoute(LocalAddresses.TCP, fallbackLoss);
            }
            connection.onUnreachable();
        }
    }

    @Override
    public void onAuthenticated(Lane lane, Credentials credentials) {
        stop();
        LaneReceiver receiver = session.lanes.add(lane);
        receiver.setCredentials(credentials);
        use(receiver);
    }

    @Override
    public void onFailed(Status reason) {
        connection.rejectRoute(Objects.requireNonNull(attempt).route.description(), reason);
        tryNext();
    }

    private void use(LaneReceiver receiver) {
        current = receiver;
        onLane.accept(receiver);
    }

    /** Tells whether the route that is being tried has taken this side's request. */
    boolean hasSentRequest() {
        return current != null && session.sendQueue.hasCommittedFrame();
    }

    /** Returns the IP address that the present lane leads to, if it has one. */
    @Nullable
    InetAddress host() {
        return attempt != null
                ? attempt.route.host()
                : Objects.requireNonNull(current).lane.peerHost();
    }

    boolean isCurrent(LaneReceiver receiver) {
        return receiver == current;
    }

    /** Tries the next route if this was the current one. Returns false if the loss of this lane is the caller's problem. */
    boolean onLaneClosed(LaneReceiver receiver, Status reason) {
        if (receiver == fallback) {
            // A server closes it as it replies on a better lane, so its loss matters only if none of those works.
            fallback = null;
            fallbackLoss = reason;
            return true;
        }
        if (receiver != current || attempt == null) {
            return false;
        }
        connection.rejectRoute(attempt.route.description(), reason);
        tryNext();
        return true;
    }

    private void onTimeout() {
        // A lane that has taken a frame is connected, so its peer is only busy.
        if (attempt == null || hasSentRequest() || (handshake != null && handshake.hasSentFrame())) {
            return;
        }
        if (handshake != null && !handshake.hasOutput()) {
            // The delay is this side's, whose first record is still being made.
            timeout = session.worker.loop.schedule(attempt.timeoutNanos, this::onTimeout);
            return;
        }
        connection.rejectRoute(attempt.route.description(), Status.TIMED_OUT.withDetail("it did not answer"));
        attempts.add(new Attempt(attempt.route, 2 * attempt.timeoutNanos));
        if (current != null) {
            current.close(Status.TIMED_OUT);
        }
        tryNext();
    }

    /** Forgets any earlier timeout of the current route, which has worked after all. */
    void onAnswered() {
        if (attempt != null) {
            connection.rejected.remove(attempt.route.description());
        }
    }

    void stop() {
        if (handshake != null) {
            handshake.close();
            handshake = null;
        }
        if (timeout != null) {
            timeout.cancel();
            timeout = null;
        }
    }
}
