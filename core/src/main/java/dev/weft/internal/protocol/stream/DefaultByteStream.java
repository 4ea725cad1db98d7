package dev.weft.internal.protocol.stream;

import dev.weft.ByteStream;
import dev.weft.Request;
import dev.weft.SegmentList;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.request.OwnershipGuard;
import dev.weft.internal.request.Requests;
import dev.weft.internal.session.Session;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** A {@link ByteStream}. */
public final class DefaultByteStream implements ByteStream {
    public final StreamReader reader;

    private final Session session;
    private final Requests requests;
    private boolean finished;

    public DefaultByteStream(Session session, ReadyStreams ready) {
        this.session = session;
        requests = session.worker.requests;
        reader = new StreamReader(session, ready);
    }

    @Override
    public Request send(MemorySegment buffer) {
        Request request = requests.newShortFormRequest();
        send(buffer, 0, buffer.byteSize(), request);
        return request;
    }

    @Override
    public void send(MemorySegment buffer, long offset, long length, Request request) {
        Payload.checkSource(buffer, offset, length);
        OwnershipGuard.Token token = requests.guard.enter();
        try {
            StreamSend send = beginSend(request, false);
            send.payload.set(buffer, offset, length);
            session.sendQueue.submit(send);
        } finally {
            token.exit();
        }
    }

    @Override
    public void send(SegmentList buffers, Request request) {
        Objects.requireNonNull(buffers, "buffers");
        OwnershipGuard.Token token = requests.guard.enter();
        try {
            StreamSend send = beginSend(request, false);
            send.payload.set(buffers);
            session.sendQueue.submit(send);
        } finally {
            token.exit();
        }
    }

    @Override
    public Request finish() {
        OwnershipGuard.Token token = requests.guard.enter();
        try {
            Request request = requests.newShortFormRequest();
            StreamSend end = beginSend(request, true);
            finished = true;
            session.sendQueue.submit(end);
            return request;
        } finally {
            token.exit();
        }
    }

    private StreamSend beginSend(Request request, boolean endsStream) {
        if (finished && (session.isWeft() || !session.isConnected())) {
            throw new IllegalStateException("the stream has been finished in this direction");
        }
        return StreamSend.begin(DefaultRequest.requireIdle(requests, request), session, endsStream);
    }

    @Override
    public Request receive(MemorySegment buffer) {
        Request request = requests.newShortFormRequest();
        receive(buffer, 0, buffer.byteSize(), request);
        return request;
    }

    @Override
    public void receive(MemorySegment buffer, long offset, long length, Request request) {
        receive(buffer, offset, length, request, false);
    }

    @Override
    public void receive(SegmentList buffers, Request request) {
        receive(buffers, request, false);
    }

    @Override
    public Request receiveFully(MemorySegment buffer) {
        Request request = requests.newShortFormRequest();
        receiveFully(buffer, 0, buffer.byteSize(), request);
        return request;
    }

    @Override
    public void receiveFully(MemorySegment buffer, long offset, long length, Request request) {
        receive(buffer, offset, length, request, true);
    }

    @Override
    public void receiveFully(SegmentList buffers, Request request) {
        receive(buffers, request, true);
    }

    private void receive(MemorySegment buffer, long offset, long length, Request request, boolean fully) {
        Payload.checkTarget(buffer, offset, length);
        OwnershipGuard.Token token = requests.guard.enter();
        try {
            StreamReceive receive = StreamReceive.begin(DefaultRequest.requireIdle(requests, request), session, fully);
            receive.payload.set(buffer, offset, length);
            reader.receive(receive);
        } finally {
            token.exit();
        }
    }

    private void receive(SegmentList buffers, Request request, boolean fully) {
        Payload.checkTarget(buffers);
        OwnershipGuard.Token token = requests.guard.enter();
        try {
            StreamReceive receive = StreamReceive.begin(DefaultRequest.requireIdle(requests, request), session, fully);
            receive.payload.set(buffers);
            reader.receive(receive);
        } finally {
            token.exit();
        }
    }

    @Override
    public long available() {
        return reader.available();
    }
}
