package dev.weft.internal.session;

import dev.weft.Status;
import org.jspecify.annotations.Nullable;

/**
 * Remembers that endpoints ended with unflushed data, until a worker's flush has reported it or the user has closed them.
 * It keeps no session, since a user need never close a failed endpoint.
 */
final class UnflushedLosses {
    private @Nullable Status latest;
    private int count;
    private long round = 1;

    /** Returns the id by which the loss can be removed, until the next report. */
    long add(Status reason) {
        latest = reason;
        count++;
        return round;
    }

    void remove(long id) {
        if (id == round) {
            count--;
        }
    }

    Status report() {
        Status outcome = count > 0 && latest != null ? latest : Status.OK;
        count = 0;
        round++;
        return outcome;
    }
}
