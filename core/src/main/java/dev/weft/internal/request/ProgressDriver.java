package dev.weft.internal.request;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Makes progress on behalf of a request, a completion queue or a counter that is waited for. */
public interface ProgressDriver {
    void progressUnlessInCallback();

    /**
     * Makes progress until the condition holds, the time is up or, if asked, the worker is woken.
     *
     * @return false if the time ran out
     */
    boolean await(BooleanSupplier condition, Duration timeout, boolean untilWoken);
}
