package dev.weft.internal.protocol.rendezvous;

import dev.weft.Status;
import dev.weft.internal.bulk.BulkPath;
import dev.weft.internal.bulk.Fetch;
import dev.weft.internal.bulk.FramePath;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Session;
import dev.weft.internal.wire.FrameId;

/** The receive of a tagged or active message, which has to fetch the data if the message was only announced. */
public abstract class MessageReceive extends Fetch {
    private final RendezvousReceiver rendezvous;

    /** Whether it has read the message from the sender's memory, and waits for the sender to confirm it. */
    boolean confirming;

    protected MessageReceive(DefaultRequest request, RendezvousReceiver rendezvous) {
        super(request);
        this.rendezvous = rendezvous;
    }

    /** Pairs it with an announced message, and returns how many bytes of that do not fit. */
    final long match(long senderId, long messageLength) {
        expect(fit(messageLength));
        setSenderId(senderId);
        setSource(FramePath.INSTANCE, 0, BulkPath.NO_KEY);
        confirming = false;
        markStarted();
        return messageLength - expected();
    }

    /** Frees it from a message that was withdrawn, so that it can wait for another. */
    final void unmatch() {
        leaveSession();
        request.setOutcome(Status.OK);
        setTransferred(0);
    }

    final void completeWithoutData(long messageLength) {
        request.setOverflow(messageLength);
        complete();
    }

    final long messageLength() {
        return expected() + request.overflow();
    }

    @Override
    protected final Flow advance(Session session) {
        return path().advance(session, this);
    }

    @Override
    protected final int dataFrameId() {
        return FrameId.DATA;
    }

    @Override
    protected final void onFetched(Session session) {
        rendezvous.onFetched(session, this);
    }

    @Override
    public final void onRefused(Session session, Status reason) {
        rendezvous.forgetMessageOf(session, this);
        fail(reason);
    }
}
