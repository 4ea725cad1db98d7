package dev.weft.internal.worker;

import dev.weft.internal.config.Log;
import dev.weft.internal.session.Events;
import org.jspecify.annotations.Nullable;

/** Reports each stall of one worker or endpoint once. Only the first is a warning, since a program may stall by design. */
final class StallReport {
    /** @param peer empty for a stall of the worker itself */
    record Notice(String worker, String peer, String reason, boolean isWarning) {
        /** It may block, so its caller holds no lock. */
        void publish(Log log) {
            Events.stalled(worker, peer, reason);
            String message =
                    (peer.isEmpty() ? "Worker " + worker : "The connection with " + peer) + " is stalled: " + reason;
            if (isWarning) {
                log.warn(message);
            } else {
                log.info(message);
            }
        }
    }

    private boolean reported;
    private boolean warned;

    /** Takes the present reason, or an empty one, and returns a notice if the stall is new. */
    @Nullable
    Notice update(String worker, String peer, String reason, boolean mayWarn) {
        boolean isNew = !reason.isEmpty() && !reported;
        reported = !reason.isEmpty();
        if (!isNew) {
            return null;
        }
        boolean warns = mayWarn && !warned;
        warned |= warns;
        return new Notice(worker, peer, reason, warns);
    }
}
