package dev.weft.internal.session;

import dev.weft.Status;
import dev.weft.internal.config.Keys;
import dev.weft.internal.config.Setting;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.wire.Feature;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.WordFrame;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether a Weft peer's worker makes progress, which its host's answers do not prove. The peer sends heartbeats
 * unasked once it has been told their period, so that they never wait for a ping that is behind a backlog.
 */
public final class Liveness {
    private static final int BEATS_PER_TIMEOUT = 4;
    private static final long SHORTEST_PERIOD_NANOS = 250_000;

    private final Session session;
    private long timeoutNanos;

    /** Whether an option has asked for the timeout, and not a setting that is meant for every peer that can have it. */
    private boolean required;

    private EventLoop.@Nullable Timer check;
    private long heardAtCheck;
    private int silentChecks;
    private EventLoop.@Nullable Timer beat;
    private long beatNanos;

    /** What {@link #heard()} was when the peer was last asked for one heartbeat, or -1. */
    private long heardAtPing = -1;

    Liveness(Session session) {
        this.session = session;
        timeoutNanos = session.worker.settings.get(Keys.LIVENESS_TIMEOUT);
    }

    public void require(long nanos) {
        timeoutNanos = nanos;
        required = true;
        if (session.isConnected()) {
            onConnected();
        }
    }

    void onConnected() {
        if (check != null) {
            check.cancel();
        }
        if (timeoutNanos == Setting.INFINITE || session.isEnded()) {
            return;
        }
        if (session.has(Feature.HEARTBEATS)) {
            check = session.worker.loop.schedule(periodNanos(), this::check);
            ping(periodNanos());
            return;
        }
        String reason = session.peerName() + " is native UCX or an older Weft, and sends no heartbeats";
        if (required) {
            // The wire-up that has called this must not find its session ended.
            session.worker.requests.callbacks.defer(() -> session.end(Status.UNSUPPORTED.withDetail(reason)));
        } else {
            session.worker.log.warnOnce("no heartbeats", Keys.LIVENESS_TIMEOUT.name() + " does not apply: " + reason);
        }
    }

    private long periodNanos() {
        return timeoutNanos / BEATS_PER_TIMEOUT;
    }

    /** Returns a number that grows whenever the peer's worker has sent something. */
    public long heard() {
        return session.lanes.framesReadOnAll() + session.traffic.bytesFetched();
    }

    /** It counts checks and not time, so that a pause of this worker is not blamed on the peer. */
    private void check() {
        long heard = heard();
        silentChecks = heard == heardAtCheck ? silentChecks + 1 : 0;
        heardAtCheck = heard;
        if (silentChecks == BEATS_PER_TIMEOUT) {
            session.end(Status.PEER_TIMED_OUT.withDetail(session.peerName()
                    + " has made no progress for its liveness timeout of " + TimeUnit.NANOSECONDS.toMillis(timeoutNanos)
                    + " ms; it may be frozen, overloaded or cut off"));
            return;
        }
        Objects.requireNonNull(check).start(periodNanos());
        if (silentChecks > 1) {
            // The first request is lost if the wire-up has replaced its lane.
            ping(periodNanos());
        }
    }

    /** Asks for one heartbeat, if the peer has them. */
    public void ask() {
        if (session.has(Feature.HEARTBEATS)
                && session.isConnected()
                && session.whyNoMoreMessages() == null
                && !isUnanswered()) {
            heardAtPing = heard();
            ping(0);
        }
    }

    /** Tells whether nothing has come since {@link #ask}. */
    public boolean isUnanswered() {
        return heardAtPing == heard();
    }

    private void ping(long periodNanos) {
        WordFrame.write(session.priorityFrames.begin(FrameId.PING, WordFrame.LENGTH), periodNanos);
        session.priorityFrames.commit();
    }

    public void onPing(long body, int length) {
        long period = WordFrame.read(body, length);
        if (period > 0) {
            beatNanos = Math.max(SHORTEST_PERIOD_NANOS, period);
            if (beat == null) {
                beat = session.worker.loop.newTimer(this::beat);
            }
            beat.start(beatNanos);
        }
        pong();
    }

    private void beat() {
        Objects.requireNonNull(beat).start(beatNanos);
        pong();
    }

    /** A frame that is waiting already will say as much. */
    private void pong() {
        if (session.priorityFrames.isEmpty()) {
            session.priorityFrames.begin(FrameId.PONG, 0);
            session.priorityFrames.commit();
        }
    }

    void stop() {
        if (check != null) {
            check.cancel();
        }
        if (beat != null) {
            beat.cancel();
        }
    }
}
