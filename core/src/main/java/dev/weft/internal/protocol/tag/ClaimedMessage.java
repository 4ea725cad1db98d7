package dev.weft.internal.protocol.tag;

import dev.weft.OperationKind;
import dev.weft.Request;
import dev.weft.SegmentList;
import dev.weft.TaggedMessage;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.session.Guard;
import dev.weft.internal.session.Hub;
import dev.weft.internal.session.Operation;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A {@link TaggedMessage}. */
public final class ClaimedMessage implements TaggedMessage {
    private final Hub hub;
    private final TagMatcher matcher;
    private final long tag;
    private final long length;
    private @Nullable Arrival arrival;

    ClaimedMessage(Hub hub, TagMatcher matcher, Arrival arrival) {
        this.hub = hub;
        this.matcher = matcher;
        this.arrival = arrival;
        tag = arrival.tag;
        length = arrival.length;
    }

    @Override
    public long tag() {
        return tag;
    }

    @Override
    public long length() {
        return length;
    }

    @Override
    public Request receive(MemorySegment buffer) {
        Request request = hub.shortRequest();
        receive(buffer, 0, buffer.byteSize(), request);
        return request;
    }

    @Override
    public void receive(MemorySegment buffer, long offset, long length, Request request) {
        Payload.checkTarget(buffer, offset, length);
        Guard.Token token = hub.guard.enter();
        try {
            deliver(begin(request).with(buffer, offset, length));
        } finally {
            token.exit();
        }
    }

    @Override
    public void receive(SegmentList buffers, Request request) {
        Payload.checkTarget(buffers);
        Guard.Token token = hub.guard.enter();
        try {
            deliver(begin(request).with(buffers));
        } finally {
            token.exit();
        }
    }

    private Operation begin(Request request) {
        if (arrival == null) {
            throw new IllegalStateException("the claimed message has been received already");
        }
        return Operation.begin(hub, request, OperationKind.RECEIVE, null);
    }

    private void deliver(Operation receive) {
        if (!receive.payload.isUsable()) {
            receive.fail(Payload.UNUSABLE);
            return;
        }
        Arrival taken = Objects.requireNonNull(arrival);
        arrival = null;
        matcher.deliver(taken, receive);
    }
}
