package dev.weft.internal.protocol.active;

import dev.weft.ActiveMessage;
import dev.weft.Status;
import dev.weft.internal.protocol.rendezvous.RendezvousReceiver;
import dev.weft.internal.session.Session;
import dev.weft.internal.session.WorkerState;
import dev.weft.internal.wire.ActiveFrame;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps one worker's handlers by id, and calls them. */
public final class Handlers {
    private final WorkerState worker;
    private final DefaultActiveMessage message;

    @SuppressWarnings({"unchecked", "rawtypes"})
    private @Nullable Consumer<ActiveMessage>[] byId = new Consumer[0];

    private @Nullable Consumer<ActiveMessage> fallback;

    public Handlers(WorkerState worker, RendezvousReceiver rendezvous) {
        this.worker = worker;
        message = new DefaultActiveMessage(worker, rendezvous);
    }

    public void set(int id, @Nullable Consumer<ActiveMessage> handler) {
        ActiveSender.checkId(id);
        if (id >= byId.length) {
            byId = Arrays.copyOf(byId, Math.max(id + 1, Math.min(2 * byId.length, ActiveFrame.LARGEST_ID + 1)));
        }
        byId[id] = handler;
    }

    public void setFallback(@Nullable Consumer<ActiveMessage> handler) {
        fallback = handler;
    }

    /** Lets go of the user's handlers, once the worker has closed. */
    public void clear() {
        Arrays.fill(byId, null);
        fallback = null;
    }

    public void onEnded(Session session) {
        message.forget(session);
    }

    /** Calls the handler for a message whose data is here. */
    void deliver(Session session, long word, long header, long data, long length) {
        message.set(session, word, header, data, length);
        call(session, word);
    }

    /** Calls the handler for a message whose data is still with its sender. */
    void announce(Session session, long word, long header, long senderId, long length) {
        message.set(session, word, header, 0, length);
        message.markAnnounced(senderId);
        call(session, word);
    }

    private void call(Session session, long word) {
        if (!session.drain.admitMessage()) {
            message.invalidate(Status.CLOSED_BY_PEER);
            return;
        }
        int id = ActiveFrame.id(word);
        Consumer<ActiveMessage> own = id < byId.length ? byId[id] : null;
        Consumer<ActiveMessage> handler = own != null ? own : fallback;
        if (handler == null) {
            worker.log.warnRarely(
                    "no handler",
                    "dropped an active message from " + session.peerName() + ", because id " + id + " has no handler");
            message.invalidate(Status.INVALID_PARAMETER);
            return;
        }
        // Callbacks.call is not used, because its call site sees too many classes for the JIT to inline a handler.
        Status answer = Status.OK;
        try {
            handler.accept(message);
        } catch (Throwable thrown) {
            worker.requests.callbacks.onThrown(thrown);
            answer = Status.REJECTED;
        }
        message.invalidate(answer);
    }
}
