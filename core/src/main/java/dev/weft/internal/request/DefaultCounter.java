package dev.weft.internal.request;

import dev.weft.Counter;
import dev.weft.Status;
import dev.weft.WeftException;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A {@link Counter}. */
public final class DefaultCounter implements Counter {
    private final Requests requests;
    private final BooleanSupplier settled = this::isSettled;
    private long successes;
    private long errors;
    private long threshold;

    /** The first error that no wait has thrown yet. */
    private @Nullable Status unreported;

    public DefaultCounter(Requests requests) {
        this.requests = requests;
    }

    public static DefaultCounter of(Requests requests, Counter counter) {
        if (counter instanceof DefaultCounter own && own.requests == requests) {
            return own;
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
        OwnershipGuard.Token token = requests.guard.enter();
        // A wait inside a callback throws, and must leave the threshold of the outer wait as it was.
        long outerThreshold = this.threshold;
        try {
            this.threshold = threshold;
            requests.driver.await(settled, timeout, false);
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
