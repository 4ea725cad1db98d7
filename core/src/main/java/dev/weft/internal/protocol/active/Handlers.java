package dev.weft.internal.protocol.active;

import dev.weft.ActiveMessage;
import dev.weft.Status;
import dev.weft.internal.session.Hub;
import dev.weft.internal.session.Link;
import dev.weft.internal.wire.ActiveFrame;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One worker's handlers by id, and the calling of them. */
public final class Handlers {
    private final Hub hub;
    private final Delivery delivery;

    @SuppressWarnings({"unchecked", "rawtypes"})
    private @Nullable Consumer<ActiveMessage>[] byId = new Consumer[0];

    private @Nullable Consumer<ActiveMessage> fallback;

    public Handlers(Hub hub) {
        this.hub = hub;
        delivery = new Delivery(hub);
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

    public void onEnded(Link link) {
        delivery.forget(link);
    }

    /** Calls the handler for a message whose data is here. */
    void deliver(Link link, long word, long header, long data, long length) {
        delivery.show(link, word, header, data, length);
        call(word);
    }

    /** Calls the handler for a message whose data is still with its sender. */
    void announce(Link link, long word, long header, long senderId, long length) {
        delivery.show(link, word, header, 0, length);
        delivery.markAnnounced(senderId);
        call(word);
    }

    private void call(long word) {
        int id = ActiveFrame.id(word);
        Consumer<ActiveMessage> own = id < byId.length ? byId[id] : null;
        Consumer<ActiveMessage> handler = own != null ? own : fallback;
        if (handler == null) {
            hub.log.warnRarely("no handler", "dropped an active message, because id " + id + " has no handler");
            delivery.withdraw(Status.INVALID_PARAMETER);
        } else {
            delivery.withdraw(run(handler));
        }
    }

    /** Has a call site of its own, which sees only handlers and so can inline them. */
    private Status run(Consumer<ActiveMessage> handler) {
        try {
            handler.accept(delivery);
            return Status.OK;
        } catch (Throwable thrown) {
            hub.callbacks.onThrown(thrown);
            return Status.REJECTED;
        }
    }
}
