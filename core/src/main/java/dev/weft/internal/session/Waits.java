package dev.weft.internal.session;

import dev.weft.Status;
import dev.weft.UnfinishedException;
import dev.weft.WeftException;
import java.time.Duration;

/** The waits for one request, which throw a {@link WeftException} only once its buffer is free. */
final class Waits {
    private Waits() {}

    static void untilSuccess(Operation operation, Duration timeout) {
        if (!operation.awaitDone(timeout)) {
            throw new UnfinishedException(
                    Status.TIMED_OUT.withDetail("the " + operation.kind() + " is not done after " + timeout));
        }
        if (!operation.outcome().isOk()) {
            throw new WeftException(operation.outcome());
        }
    }

    static boolean untilDone(Operation operation, Duration timeout) {
        try {
            return operation.hub.owner.await(operation.doneCondition(), timeout, false);
        } catch (WeftException gaveUp) {
            if (operation.isDone()) {
                return true;
            }
            throw new UnfinishedException(gaveUp.status());
        }
    }
}
