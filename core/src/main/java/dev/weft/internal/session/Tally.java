package dev.weft.internal.session;

import dev.weft.Counter;
import dev.weft.Status;
import dev.weft.WeftException;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A {@link Counter}. */
public final class Tally implements Counter {
    private final Hub hub;
    private final BooleanSupplier settled = this::isSettled;
    private long successes;
    private long errors;
    private long threshold;

    /** The first error since the last that a wait threw. */
    private @Nullable Status unreported;

    public Tally(Hub hub) {
        this.hub = hub;
    }

    public static Tally of(Hub hub, Counter counter) {
        if (counter instanceof Tally tally && tally.hub == hub) {
            return tally;
        }
        throw new IllegalArgumentException("the counter was not made by this worker");
    }

    public void count(Status outcome) {
        if (outcome.isOk()) {
            successes++;
        } else {
            errors++;
            if (unreported == null) {
                unreported = outcome;
            }
        }
    }

    @Override
    public long successes() {
        return successes;
    }

    @Override
    public long errors() {
        return errors;
    }

    @Override
    public boolean await(long threshold, Duration timeout) {
        Guard.Token token = hub.guard.enter();
        // A callback's wait is refused, and must not change the one that it runs in.
        long outerThreshold = this.threshold;
        try {
            this.threshold = threshold;
            hub.owner.await(settled, timeout, false);
            if (successes >= threshold) {
                return true;
            }
            Status error = unreported;
            if (error == null) {
                return false;
            }
            unreported = null;
            throw new WeftException(error);
        } finally {
            this.threshold = outerThreshold;
            token.exit();
        }
    }

    private boolean isSettled() {
        return successes >= threshold || unreported != null;
    }
}
