package dev.weft.internal.protocol.active;

import dev.weft.OperationKind;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.protocol.rendezvous.MessageReceive;
import dev.weft.internal.protocol.rendezvous.RendezvousReceiver;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.session.Session;
import org.jspecify.annotations.Nullable;

/** Takes an active message's data into a user's buffer. */
final class ActiveReceive extends MessageReceive {
    private ActiveReceive(DefaultRequest request, RendezvousReceiver rendezvous) {
        super(request, rendezvous);
    }

    static ActiveReceive begin(DefaultRequest request, RendezvousReceiver rendezvous, @Nullable Session session) {
        ActiveReceive known = request.reuseState(ActiveReceive.class);
        ActiveReceive receive = known != null ? known : request.addState(new ActiveReceive(request, rendezvous));
        receive.begin(OperationKind.ACTIVE_RECEIVE, session, 0);
        return receive;
    }

    /** Completes with data that has come with its message. */
    void copy(long data, long length) {
        long fitting = fit(length);
        if (payload.write(0, data, fitting)) {
            setTransferred(fitting);
            complete();
        } else {
            fail(Payload.UNUSABLE);
        }
    }
}
