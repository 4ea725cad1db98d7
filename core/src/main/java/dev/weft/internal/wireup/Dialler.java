package dev.weft.internal.wireup;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.session.Inlet;
import dev.weft.internal.session.Link;
import dev.weft.internal.transport.Route;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.wire.Address;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Chooses a link's lane: tries each route of each transport, best first, and remembers why each was turned down. A route
 * that stays silent goes to the back of the queue, and gets twice the time when its turn comes again.
 */
final class Dialler {
    private static final long FIRST_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private record Attempt(Route route, long patienceNanos) {}

    private final Connection connection;
    private final Link link;
    private final Address peer;
    private final Runnable greeting;
    private final ArrayDeque<Attempt> attempts = new ArrayDeque<>();
    private @Nullable Attempt attempt;
    private @Nullable Inlet current;
    private EventLoop.@Nullable Timer patience;

    /** A lane that is connected already, and is used if no route works. */
    private @Nullable Inlet spare;

    private @Nullable Status spareLoss;

    /**
     * Plans the attempts.
     *
     * @param greeting queues the first frames, for each lane anew
     */
    Dialler(Connection connection, Address peer, Predicate<String> wanted, Runnable greeting) {
        this.connection = connection;
        this.peer = peer;
        this.greeting = greeting;
        link = connection.link;
        for (Transport transport : connection.connector.fabric.transports()) {
            boolean pairedInstead = peer.weft() == null && transport.pairedLanes() != null;
            if (wanted.test(transport.name()) && !pairedInstead) {
                plan(transport);
            }
        }
    }

    private void plan(Transport transport) {
        try {
            for (Route route : transport.routes(peer.toPeer())) {
                attempts.add(new Attempt(route, FIRST_PATIENCE_NANOS));
            }
        } catch (WeftException unreachable) {
            connection.reject(transport.name(), unreachable.status());
        }
    }

    void setSpare(Inlet inlet) {
        spare = inlet;
    }

    /** Starts the next attempt, or ends the link if there is none. */
    void next() {
        stop();
        for (attempt = attempts.poll(); attempt != null; attempt = attempts.poll()) {
            try {
                use(link.receiveFrom(attempt.route.connect()));
                if (!attempts.isEmpty() && !attempt.route.detectsFailure()) {
                    patience = connection.loop().schedule(attempt.patienceNanos, this::onSilence);
                }
                return;
            } catch (WeftException failed) {
                connection.reject(attempt.route.description(), failed.status());
            }
        }
        if (spare != null) {
            use(spare);
            spare = null;
        } else {
            if (spareLoss != null) {
                connection.reject(Identity.TCP, spareLoss);
            }
            connection.onUnreachable();
        }
    }

    private void use(Inlet inlet) {
        current = inlet;
        connection.sendOn(inlet, peer.weft());
        // A native peer's link may have answers queued already, and no lane has taken them.
        if (link.isWeft() || link.replies.isEmpty()) {
            link.replies.clear();
            greeting.run();
        }
    }

    boolean hasDialled(Inlet inlet) {
        return inlet == current;
    }

    /** Returns whether the loss of this lane has been dealt with. */
    boolean onLaneClosed(Inlet inlet, Status reason) {
        if (inlet == spare) {
            // A server closes it as it answers on a better lane, so its loss matters only if none of those works.
            spare = null;
            spareLoss = reason;
            return true;
        }
        boolean untouched = link.isWeft() ? !link.isConnected() : !link.outlet.isLaneUsed();
        if (inlet != current || attempt == null || !untouched) {
            return false;
        }
        connection.reject(attempt.route.description(), reason);
        next();
        return true;
    }

    private void onSilence() {
        if (attempt == null || current == null || link.outlet.isLaneUsed()) {
            return;
        }
        connection.reject(attempt.route.description(), Status.TIMED_OUT.withDetail("it did not answer"));
        attempts.add(new Attempt(attempt.route, 2 * attempt.patienceNanos));
        current.close(Status.TIMED_OUT);
        next();
    }

    /** Takes back what was held against the route in use, which has worked after all. */
    void onAnswered() {
        if (attempt != null) {
            connection.rejected.remove(attempt.route.description());
        }
    }

    void stop() {
        if (patience != null) {
            patience.cancel();
            patience = null;
        }
    }
}
