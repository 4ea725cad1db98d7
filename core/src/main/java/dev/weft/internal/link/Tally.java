package dev.weft.internal.link;

import dev.weft.Counter;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** A {@link Counter}. */
public final class Tally implements Counter {
    private final Hub hub;
    private final BooleanSupplier settled = this::isSettled;
    private long successes;
    private long errors;
    private long reportedErrors;
    private long threshold;

    public Tally(Hub hub) {
        this.hub = hub;
    }

    public static Tally of(Hub hub, Counter counter) {
        if (counter instanceof Tally tally && tally.hub == hub) {
            return tally;
        }
        throw new IllegalArgumentException("the counter was not made by this worker");
    }

    public void count(boolean success) {
        if (success) {
            successes++;
        } else {
            errors++;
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
        try {
            this.threshold = threshold;
            hub.owner.await(settled, timeout, false);
            if (successes >= threshold) {
                return true;
            }
            reportedErrors = errors;
            return false;
        } finally {
            token.exit();
        }
    }

    private boolean isSettled() {
        return successes >= threshold || errors > reportedErrors;
    }
}
