package dev.weft.internal.protocol.stream;

import dev.weft.ByteStream;
import dev.weft.OperationKind;
import dev.weft.Request;
import dev.weft.SegmentList;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.session.Guard;
import dev.weft.internal.session.Hub;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Operation;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** A {@link ByteStream}. */
public final class LinkStream implements ByteStream {
    final StreamReader reader;

    private final Link link;
    private final Hub hub;
    private boolean finished;

    private LinkStream(Link link) {
        this.link = link;
        hub = link.hub;
        reader = new StreamReader(link);
    }

    public static LinkStream of(Link link) {
        if (link.stream == null) {
            link.stream = new LinkStream(link);
        }
        return (LinkStream) link.stream;
    }

    @Override
    public Request send(MemorySegment buffer) {
        Request request = hub.shortRequest();
        send(buffer, 0, buffer.byteSize(), request);
        return request;
    }

    @Override
    public void send(MemorySegment buffer, long offset, long length, Request request) {
        Payload.checkSource(buffer, offset, length);
        Guard.Token token = hub.guard.enter();
        try {
            link.outlet.submit(beginSend(request).with(buffer, offset, length), StreamSender.INSTANCE);
        } finally {
            token.exit();
        }
    }

    @Override
    public void send(SegmentList buffers, Request request) {
        Objects.requireNonNull(buffers, "buffers");
        Guard.Token token = hub.guard.enter();
        try {
            link.outlet.submit(beginSend(request).with(buffers), StreamSender.INSTANCE);
        } finally {
            token.exit();
        }
    }

    @Override
    public Request finish() {
        Guard.Token token = hub.guard.enter();
        try {
            Operation finish = beginSend(hub.shortRequest()).with(MemorySegment.NULL, 0, 0);
            finished = true;
            link.outlet.submit(finish, StreamSender.END);
            return finish;
        } finally {
            token.exit();
        }
    }

    private Operation beginSend(Request request) {
        if (finished && (link.isWeft() || !link.isConnected())) {
            throw new IllegalStateException("the stream has been finished in this direction");
        }
        return Operation.begin(hub, request, OperationKind.STREAM_SEND, link);
    }

    @Override
    public Request receive(MemorySegment buffer) {
        Request request = hub.shortRequest();
        receive(buffer, 0, buffer.byteSize(), request);
        return request;
    }

    @Override
    public void receive(MemorySegment buffer, long offset, long length, Request request) {
        receive(buffer, offset, length, request, 0);
    }

    @Override
    public void receive(SegmentList buffers, Request request) {
        receive(buffers, request, 0);
    }

    @Override
    public Request receiveFully(MemorySegment buffer) {
        Request request = hub.shortRequest();
        receiveFully(buffer, 0, buffer.byteSize(), request);
        return request;
    }

    @Override
    public void receiveFully(MemorySegment buffer, long offset, long length, Request request) {
        receive(buffer, offset, length, request, StreamReader.FULLY);
    }

    @Override
    public void receiveFully(SegmentList buffers, Request request) {
        receive(buffers, request, StreamReader.FULLY);
    }

    private void receive(MemorySegment buffer, long offset, long length, Request request, int variant) {
        Payload.checkTarget(buffer, offset, length);
        Guard.Token token = hub.guard.enter();
        try {
            reader.receive(beginReceive(request).with(buffer, offset, length), variant);
        } finally {
            token.exit();
        }
    }

    private void receive(SegmentList buffers, Request request, int variant) {
        Payload.checkTarget(buffers);
        Guard.Token token = hub.guard.enter();
        try {
            reader.receive(beginReceive(request).with(buffers), variant);
        } finally {
            token.exit();
        }
    }

    private Operation beginReceive(Request request) {
        return Operation.begin(hub, request, OperationKind.STREAM_RECEIVE, link);
    }

    @Override
    public long available() {
        return reader.available();
    }
}
