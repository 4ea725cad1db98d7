package dev.weft.internal.bulk;

import dev.weft.Status;
import dev.weft.internal.session.Session;

/** An operation whose data a Weft peer can refuse to send. */
public interface Refusable {
    /** Ends the operation with the peer's reason. */
    void onRefused(Session session, Status reason);
}
