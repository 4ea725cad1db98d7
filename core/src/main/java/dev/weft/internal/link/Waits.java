package dev.weft.internal.link;

import dev.weft.Status;
import dev.weft.WeftException;
import java.time.Duration;

/** The waits for one request, and what they throw. */
final class Waits {
    private Waits() {}

    static void untilSuccess(Operation operation, Duration timeout) {
        if (!operation.awaitDone(timeout)) {
            throw new WeftException(Status.TIMED_OUT.withDetail("the " + operation.kind() + " is not done after "
                    + timeout + ", and still owns its buffer; wait again, or cancel it"));
        }
        if (!operation.outcome().isOk()) {
            throw new WeftException(operation.outcome());
        }
    }

    static boolean untilDone(Operation operation, Duration timeout) {
        return operation.hub.owner.await(operation.doneCondition(), timeout, false);
    }
}
