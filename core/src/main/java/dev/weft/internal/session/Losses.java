package dev.weft.internal.session;

import dev.weft.Status;
import org.jspecify.annotations.Nullable;

/**
 * Remembers that endpoints ended with unflushed data, until a worker's flush has reported it or the user has closed them.
 * It keeps no link, since a user need never close a failed endpoint.
 */
final class Losses {
    private @Nullable Status latest;
    private int count;
    private long round = 1;

    /** Returns the receipt with which the loss can be struck off. */
    long add(Status reason) {
        latest = reason;
        count++;
        return round;
    }

    void strikeOff(long receipt) {
        if (receipt == round) {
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
