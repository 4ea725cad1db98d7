package org.openucx.jucx.ucp;

import dev.weft.Request;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A reusable Weft request, and the JUCX request that it stands for at present. */
final class Ticket implements Consumer<Request>, Driver.Event {
    private static final int MOST_SPARES = 4096;

    final Request request;

    private final ArrayDeque<Driver.Event> events;
    private final @Nullable ArrayDeque<Ticket> spares;
    private @Nullable UcpRequest owner;

    Ticket(Request request, ArrayDeque<Driver.Event> events, @Nullable ArrayDeque<Ticket> spares) {
        this.request = request;
        this.events = events;
        this.spares = spares;
    }

    void follow(UcpRequest result) {
        owner = result;
        result.underWay = request;
        request.onCompletion(this);
    }

    void reportLater(UcpRequest result) {
        owner = result;
        events.add(this);
    }

    @Override
    public void accept(Request done) {
        events.add(this);
    }

    @Override
    public void run() {
        UcpRequest result = Objects.requireNonNull(owner);
        owner = null;
        if (spares != null && spares.size() < MOST_SPARES) {
            // Only without a callback does a request show that its next operation has ended at once.
            request.onCompletion(null);
            spares.add(this);
        }
        result.finish(request);
    }

    @Override
    public void discard() {
        Objects.requireNonNull(owner).record(request);
    }
}
