package dev.weft.internal.protocol.rma;

import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Operation;
import dev.weft.internal.session.Session;

/** What a put, a get and an atomic have in common: each acts on a {@link RemoteTarget} when its turn comes. */
interface RemoteAccess {
    /** Takes the operation's turn, as {@code Operation.advance} does. */
    Flow advance(Session session, RemoteTarget target);

    /** Keeps the target for later turns, until the operation completes. */
    void keep(RemoteTarget target);

    /** Starts an operation that has been checked. One that is done at once never stores its target, which saves a write barrier. */
    static <A extends Operation & RemoteAccess> void start(A access, Session session, RemoteTarget target) {
        if (!session.sendQueue.canSendNow()) {
            access.keep(target);
            session.sendQueue.submit(access);
            return;
        }
        Flow flow = access.advance(session, target);
        if (flow != Flow.DONE) {
            access.keep(target);
            session.sendQueue.resume(access, flow);
        }
    }
}
