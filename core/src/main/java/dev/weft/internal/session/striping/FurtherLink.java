package dev.weft.internal.session.striping;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.ReceiveTarget;
import dev.weft.internal.transport.Route;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One of the peer's addresses besides that of the first socket. Its socket carries filler until that has been confirmed, so
 * that no data waits for a link that does not work, and the link's speed is known before any depends on it.
 */
final class FurtherLink implements LaneEvents {
    /** Several times the burst that a shaper usually allows. */
    private static final long FILLER_BYTES = 1 << 20;

    private static final int TICKS_TO_JOIN = 2;
    private static final int LONGEST_REST_TICKS = 64;

    final Route route;

    private final StripedLane owner;
    private final EventLoop loop;
    private @Nullable Stripe stripe;
    private boolean joined;

    /** The ticks since its socket was opened, or else those that it still has to rest. */
    private int ticks;

    private int nextRestTicks = 1;

    FurtherLink(StripedLane owner, Route route, EventLoop loop) {
        this.owner = owner;
        this.route = route;
        this.loop = loop;
    }

    /** Returns its stripe, if that may carry data. */
    @Nullable
    Stripe joinedStripe() {
        return joined ? stripe : null;
    }

    boolean isOpen() {
        return stripe != null;
    }

    boolean isResting() {
        return stripe == null && ticks > 0;
    }

    void open() {
        try {
            stripe = new Stripe(route.connect(), loop);
            stripe.lane.bind(this);
        } catch (WeftException unreachable) {
            rest();
        }
    }

    /** Closes a socket that has not joined in time, or has not been used. */
    void onTick(boolean bulkMoves) {
        if (stripe == null) {
            ticks = Math.max(0, ticks - 1);
        } else if (!joined) {
            if (++ticks >= TICKS_TO_JOIN) {
                close();
                rest();
            }
        } else if (stripe.used || !stripe.isIdle()) {
            stripe.used = false;
            nextRestTicks = 1;
        } else {
            close();
            owner.onDismissed(this);
            if (bulkMoves) {
                rest();
            }
        }
    }

    void close() {
        if (stripe != null) {
            stripe.lane.close();
            stripe = null;
        }
        joined = false;
        ticks = 0;
    }

    private void rest() {
        ticks = nextRestTicks;
        nextRestTicks = Math.min(2 * nextRestTicks, LONGEST_REST_TICKS);
    }

    @Override
    public void onWritable() {
        Stripe open = Objects.requireNonNull(stripe);
        open.measure();
        if (!joined) {
            sendFiller(open);
        }
        if (joined) {
            owner.onProgress();
        }
    }

    private void sendFiller(Stripe open) {
        for (long start = open.lane.position();
                start < FILLER_BYTES && open.lane.sendFiller();
                start = open.lane.position()) {
            open.onSent(start);
        }
        open.confirm();
        if (open.lane.confirmed() >= FILLER_BYTES) {
            joined = true;
            // It is judged by a whole tick.
            open.used = true;
            owner.onJoined(this);
        }
    }

    @Override
    public void onClosed(Status reason) {
        Stripe lost = joinedStripe();
        close();
        rest();
        if (lost == null) {
            owner.onUnreachable();
        } else {
            lost.measure();
            owner.onLost(this, reason, !lost.isIdle());
        }
    }

    /** Native UCX sends nothing on a socket that it has accepted. */
    @Override
    public int onFrame(int frameId, long body, int length) {
        onClosed(Status.PROTOCOL_ERROR.withDetail("frame " + frameId + " came on a socket that is only sent on"));
        return YIELD;
    }

    @Override
    public @Nullable ReceiveTarget receiveTarget(int frameId, long header, int length) {
        return null;
    }
}
