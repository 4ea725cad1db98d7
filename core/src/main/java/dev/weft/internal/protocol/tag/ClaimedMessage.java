package dev.weft.internal.protocol.tag;

import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.SegmentList;
import dev.weft.TaggedMessage;
import dev.weft.Worker;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.request.OwnershipGuard;
import dev.weft.internal.request.Requests;
import dev.weft.internal.session.Session;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A {@link TaggedMessage}. */
public final class ClaimedMessage implements TaggedMessage {
    private final Requests requests;
    private final TagMatcher matcher;
    private final long tag;
    private final long length;
    private final @Nullable Session sender;
    private @Nullable IncomingMessage message;

    ClaimedMessage(Requests requests, TagMatcher matcher, IncomingMessage message) {
        this.requests = requests;
        this.matcher = matcher;
        this.message = message;
        tag = message.tag;
        length = message.length;
        sender = message.session().asSender();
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
    public @Nullable Endpoint endpoint() {
        return sender == null ? null : sender.knownEndpoint();
    }

    @Override
    public Request receive(MemorySegment buffer) {
        Request request = requests.newShortFormRequest();
        receive(buffer, 0, buffer.byteSize(), request);
        return request;
    }

    @Override
    public void receive(MemorySegment buffer, long offset, long length, Request request) {
        Payload.checkTarget(buffer, offset, length);
        OwnershipGuard.Token token = requests.guard.enter();
        try {
            TagReceive receive = begin(request);
            receive.payload.set(buffer, offset, length);
            deliver(receive);
        } finally {
            token.exit();
        }
    }

    @Override
    public void receive(SegmentList buffers, Request request) {
        Payload.checkTarget(buffers);
        OwnershipGuard.Token token = requests.guard.enter();
        try {
            TagReceive receive = begin(request);
            receive.payload.set(buffers);
            deliver(receive);
        } finally {
            token.exit();
        }
    }

    private TagReceive begin(Request request) {
        if (message == null) {
            throw new IllegalStateException("the claimed message has been received already");
        }
        return TagReceive.begin(DefaultRequest.requireIdle(requests, request), matcher, tag, Worker.MASK_EXACT);
    }

    private void deliver(TagReceive receive) {
        if (!receive.payload.isUsable()) {
            receive.fail(Payload.UNUSABLE);
            return;
        }
        IncomingMessage taken = Objects.requireNonNull(message);
        message = null;
        matcher.deliver(taken, receive);
    }
}
