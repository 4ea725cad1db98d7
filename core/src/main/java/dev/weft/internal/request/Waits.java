package dev.weft.internal.request;

import dev.weft.Status;
import dev.weft.UnfinishedException;
import dev.weft.WeftException;
import java.time.Duration;

/** The waits for one request, which throw a {@link WeftException} only once its buffer is free. */
final class Waits {
    private Waits() {}

    static void untilSuccess(DefaultRequest request, Duration timeout) {
        if (!request.awaitDone(timeout)) {
            throw new UnfinishedException(
                    Status.TIMED_OUT.withDetail("not done after " + timeout + ": " + request.describe()));
        }
        if (!request.outcome().isOk()) {
            throw new WeftException(request.outcome());
        }
    }

    static boolean untilDone(DefaultRequest request, Duration timeout) {
        try {
            return request.requests.driver.await(request.doneCondition(), timeout, false);
        } catch (WeftException gaveUp) {
            if (request.isDone()) {
                return true;
            }
            throw new UnfinishedException(gaveUp.status());
        }
    }
}
