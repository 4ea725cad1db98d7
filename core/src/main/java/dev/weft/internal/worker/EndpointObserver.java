package dev.weft.internal.worker;

import dev.weft.Snapshot;
import dev.weft.internal.config.Keys;
import dev.weft.internal.session.Session;
import dev.weft.internal.session.Waiting;
import dev.weft.internal.wire.Feature;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Follows one session from outside its worker, by samples, so that the data path need read no clock. */
final class EndpointObserver {
    private static final String FROZEN_PEER =
            "the peer makes no progress: it is frozen, nothing drives its worker, or it is cut off";
    private static final String FULL_BUDGET = "its unreceived data fills its share of " + Keys.RECEIVE_BUDGET.name()
            + ", or its receive limit, so the peer cannot send";

    /** After a send that has had no reply, the peer is asked again for so long. */
    private static final long REPLY_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** The bytes that leave a lane count as movement only in steps of 64 KiB, which pings and grants never add up to. */
    private static final int MOVEMENT_SHIFT = 16;

    /** An operation, with when it was first seen and when it last got further. */
    private record Seen(Waiting operation, long firstNanos, long movedNanos) {}

    final Session session;
    final StallReport report = new StallReport();
    private final Rates rates;
    private final Unchanged heard;
    private final Unchanged unanswered;
    private final Unchanged sent;
    private final Unchanged received;
    private final Unchanged held;
    private final Unchanged activity;
    private List<Seen> waiting = List.of();
    private long silentNanos;
    private boolean isUnanswered;
    private boolean awaitsReply;
    private long framesSentAtPing;
    private String stall = "";

    EndpointObserver(Session session, long now) {
        this.session = session;
        rates = new Rates(now);
        heard = new Unchanged(now);
        unanswered = new Unchanged(now);
        sent = new Unchanged(now);
        received = new Unchanged(now);
        held = new Unchanged(now);
        activity = new Unchanged(now);
    }

    /** @param driven whether its worker makes progress or sleeps, without which nothing is the peer's fault */
    void sample(long now, long stallNanos, boolean driven) {
        rates.sample(session.traffic, now);
        silentNanos = heard.sample(Statistics.unsynchronized(session.liveness::heard, 0L), now);
        isUnanswered = Statistics.unsynchronized(session.liveness::isUnanswered, false);
        long unansweredNanos = Math.min(silentNanos, unanswered.sample(isUnanswered ? 1 : 0, now));
        long sinceSent = sent.sample(session.sendQueue.framesSent(), now);
        awaitsReply = sinceSent < Math.min(received.sample(session.traffic.received(), now), REPLY_NANOS);
        long released = Statistics.unsynchronized(() -> session.sendQueue.lane().released(), 0L);
        long idleNanos = activity.sample(session.traffic.activity() + (released >> MOVEMENT_SHIFT), now);
        long fullNanos = held.sample(session.account.isFull() ? session.account.held() : 0, now);
        waiting = session.operations.count() == 0
                ? List.of()
                : Statistics.unsynchronized(() -> Waiting.of(session), List.<Waiting>of()).stream()
                        .map(operation -> follow(operation, now))
                        .toList();
        Seen stuck = waiting.stream()
                .filter(seen -> now - seen.movedNanos >= stallNanos
                        && (idleNanos >= stallNanos || !seen.operation.followsTraffic()))
                .min(Comparator.comparingLong(Seen::firstNanos))
                .orElse(null);
        if (!driven) {
            stall = "";
        } else if (isUnanswered && unansweredNanos >= stallNanos) {
            stall = FROZEN_PEER;
        } else if (session.account.isFull() && Math.min(fullNanos, idleNanos) >= stallNanos) {
            stall = FULL_BUDGET;
        } else {
            // While a ping is unanswered, a frozen peer may yet turn out to be the cause.
            boolean mayBeFrozen = isUnanswered && stall.isEmpty() && silentNanos >= stallNanos;
            stall = stuck == null || mayBeFrozen ? "" : describe(stuck);
        }
    }

    private Seen follow(Waiting operation, long now) {
        for (Seen seen : waiting) {
            if (seen.operation.request() == operation.request() && seen.operation.use() == operation.use()) {
                return new Seen(
                        operation,
                        seen.firstNanos,
                        seen.operation.transferred() == operation.transferred() ? seen.movedNanos : now);
            }
        }
        return new Seen(operation, now, now);
    }

    private static String describe(Seen seen) {
        return seen.operation.request().describeOperation() + " waits for " + seen.operation.awaited();
    }

    /**
     * Tells whether the peer is to be asked for a sign of progress: it has gone quiet while an operation waits for it, or after
     * this end has sent something. A server does not expect that of a client, which may well drive its worker only for its calls.
     */
    boolean takePing() {
        long framesSent = session.sendQueue.framesSent();
        boolean expectsProgress =
                !waiting.isEmpty() || (!session.isAccepted() && (awaitsReply || framesSent != framesSentAtPing));
        if (!expectsProgress || silentNanos == 0 || !session.has(Feature.HEARTBEATS) || isUnanswered) {
            return false;
        }
        framesSentAtPing = framesSent;
        return true;
    }

    String stall() {
        return stall;
    }

    Snapshot.OfEndpoint snapshot(long now) {
        Map<String, Long> statistics = Statistics.of(session);
        rates.describe(statistics, now);
        Seen oldest =
                waiting.stream().min(Comparator.comparingLong(Seen::firstNanos)).orElse(null);
        statistics.put("oldestWaitMillis", oldest == null ? 0 : TimeUnit.NANOSECONDS.toMillis(now - oldest.firstNanos));
        statistics.put("silentMillis", TimeUnit.NANOSECONDS.toMillis(silentNanos));
        return new SnapshotData.EndpointData(
                session.peerName(),
                session.isReleased() ? "closing" : session.isConnected() ? "connected" : "connecting",
                session.isConnected() ? Statistics.unsynchronized(session.lanes::names, List.of()) : List.of(),
                oldest == null ? "" : describe(oldest),
                stall,
                Collections.unmodifiableMap(statistics));
    }
}
