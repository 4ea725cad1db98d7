package dev.weft.internal.worker;

import dev.weft.ActiveOptions;
import dev.weft.ByteStream;
import dev.weft.Endpoint;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.SegmentList;
import dev.weft.SendBatch;
import dev.weft.Status;
import dev.weft.TaggedMessage;
import dev.weft.Worker;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.protocol.active.ActiveSender;
import dev.weft.internal.protocol.rma.DefaultRemoteRegion;
import dev.weft.internal.protocol.stream.DefaultByteStream;
import dev.weft.internal.protocol.stream.StreamReader;
import dev.weft.internal.protocol.tag.DefaultSendBatch;
import dev.weft.internal.protocol.tag.TagSender;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.request.OwnershipGuard;
import dev.weft.internal.request.Requests;
import dev.weft.internal.session.SendQueue;
import dev.weft.internal.session.Session;
import dev.weft.internal.wireup.Connection;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.security.cert.X509Certificate;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An {@link Endpoint}. */
public final class DefaultEndpoint implements Endpoint {
    private final Engine engine;
    private final Connection connection;
    final Session session;

    // These are held directly, because each further load on the way to the lane adds to the latency.
    private final Requests requests;
    private final OwnershipGuard guard;
    private final SendQueue sendQueue;

    private final ActiveSender activeSender;

    private @Nullable DefaultByteStream stream;

    DefaultEndpoint(Engine engine, Connection connection) {
        this.engine = engine;
        this.connection = connection;
        session = connection.session;
        requests = engine.requests;
        guard = requests.guard;
        sendQueue = session.sendQueue;

        activeSender = engine.activeSender;
    }

    @Override
    public Request send(MemorySegment buffer, long tag) {
        Request request = requests.newShortFormRequest();
        send(buffer, 0, buffer.byteSize(), tag, request);
        return request;
    }

    @Override
    public void send(MemorySegment buffer, long offset, long length, long tag, Request request) {
        Payload.checkSource(buffer, offset, length);
        OwnershipGuard.Token token = guard.enter();
        try {
            DefaultRequest idle = DefaultRequest.requireIdle(requests, request);
            if (!TagSender.trySendShort(sendQueue, idle, buffer, offset, length, tag)) {
                engine.tagSender.submit(session, idle, buffer, offset, length, tag, false);
            }
        } finally {
            token.exit();
        }
    }

    @Override
    public void send(SegmentList buffers, long tag, Request request) {
        Objects.requireNonNull(buffers, "buffers");
        OwnershipGuard.Token token = guard.enter();
        try {
            engine.tagSender.submit(session, DefaultRequest.requireIdle(requests, request), buffers, tag, false);
        } finally {
            token.exit();
        }
    }

    @Override
    public boolean trySend(MemorySegment buffer, long offset, long length, long tag) {
        Payload.checkSource(buffer, offset, length);
        checkImmediate(length);
        OwnershipGuard.Token token = guard.enter();
        try {
            return TagSender.trySend(session, buffer, offset, (int) length, tag);
        } finally {
            token.exit();
        }
    }

    @Override
    public boolean trySendActive(int id, MemorySegment header, MemorySegment data) {
        ActiveSender.check(id, header, ActiveOptions.REPLY);
        checkImmediate(header.byteSize() + data.byteSize());
        OwnershipGuard.Token token = guard.enter();
        try {
            return ActiveSender.trySend(session, id, header, data);
        } finally {
            token.exit();
        }
    }

    private static void checkImmediate(long length) {
        if (length > MAX_IMMEDIATE_LENGTH) {
            throw new IllegalArgumentException(
                    "a message without a request has at most " + MAX_IMMEDIATE_LENGTH + " bytes, not " + length);
        }
    }

    @Override
    public Request receive(MemorySegment buffer, long tag) {
        Request request = requests.newShortFormRequest();
        receive(buffer, 0, buffer.byteSize(), tag, Worker.MASK_EXACT, request);
        return request;
    }

    @Override
    public void receive(MemorySegment buffer, long offset, long length, long tag, long mask, Request request) {
        Payload.checkTarget(buffer, offset, length);
        OwnershipGuard.Token token = guard.enter();
        try {
            engine.tags.receiveFrom(
                    session, DefaultRequest.requireIdle(requests, request), buffer, offset, length, tag, mask);
        } finally {
            token.exit();
        }
    }

    @Override
    public void receive(SegmentList buffers, long tag, long mask, Request request) {
        Payload.checkTarget(buffers);
        OwnershipGuard.Token token = guard.enter();
        try {
            engine.tags.receiveFrom(session, DefaultRequest.requireIdle(requests, request), buffers, tag, mask);
        } finally {
            token.exit();
        }
    }

    @Override
    public boolean probe(long tag, long mask, Request result) {
        OwnershipGuard.Token token = guard.enter();
        try {
            return engine.tags.probe(session, tag, mask, result);
        } finally {
            token.exit();
        }
    }

    @Override
    public @Nullable TaggedMessage claim(long tag, long mask) {
        OwnershipGuard.Token token = guard.enter();
        try {
            return engine.tags.claim(session, tag, mask);
        } finally {
            token.exit();
        }
    }

    @Override
    public int discardMessages() {
        return guard.call(() -> engine.tags.discardFrom(session));
    }

    @Override
    public SendBatch newSendBatch() {
        return new DefaultSendBatch(engine.tagSender, session);
    }

    @Override
    public Request sendSync(MemorySegment buffer, long tag) {
        Request request = requests.newShortFormRequest();
        sendSync(buffer, 0, buffer.byteSize(), tag, request);
        return request;
    }

    @Override
    public void sendSync(MemorySegment buffer, long offset, long length, long tag, Request request) {
        Payload.checkSource(buffer, offset, length);
        OwnershipGuard.Token token = guard.enter();
        try {
            engine.tagSender.submit(
                    session, DefaultRequest.requireIdle(requests, request), buffer, offset, length, tag, true);
        } finally {
            token.exit();
        }
    }

    @Override
    public void sendSync(SegmentList buffers, long tag, Request request) {
        Objects.requireNonNull(buffers, "buffers");
        OwnershipGuard.Token token = guard.enter();
        try {
            engine.tagSender.submit(session, DefaultRequest.requireIdle(requests, request), buffers, tag, true);
        } finally {
            token.exit();
        }
    }

    @Override
    public Request sendActive(int id, MemorySegment header, MemorySegment data) {
        Request request = requests.newShortFormRequest();
        sendActive(id, header, data, 0, data.byteSize(), ActiveOptions.REPLY, request);
        return request;
    }

    @Override
    public void sendActive(
            int id,
            MemorySegment header,
            MemorySegment data,
            long offset,
            long length,
            ActiveOptions options,
            Request request) {
        ActiveSender.check(id, header, options);
        Payload.checkSource(data, offset, length);
        OwnershipGuard.Token token = guard.enter();
        try {
            activeSender.send(
                    sendQueue,
                    DefaultRequest.requireIdle(requests, request),
                    id,
                    header,
                    data,
                    offset,
                    length,
                    options);
        } finally {
            token.exit();
        }
    }

    @Override
    public void sendActive(int id, MemorySegment header, SegmentList data, ActiveOptions options, Request request) {
        ActiveSender.check(id, header, options);
        Objects.requireNonNull(data, "data");
        OwnershipGuard.Token token = guard.enter();
        try {
            activeSender.send(session, DefaultRequest.requireIdle(requests, request), id, header, data, options);
        } finally {
            token.exit();
        }
    }

    @Override
    public ByteStream stream() {
        return stream != null ? stream : guard.call(this::openStream);
    }

    private DefaultByteStream openStream() {
        if (stream == null) {
            stream = new DefaultByteStream(session, engine.readyStreams);
        }
        return stream;
    }

    void reviewStream() {
        if (stream != null) {
            stream.reader.reviewReadiness();
        }
    }

    StreamReader streamReader() {
        return openStream().reader;
    }

    @Override
    public RemoteRegion remoteRegion(byte[] key) {
        return DefaultRemoteRegion.open(session, engine.attachedRegions, key);
    }

    @Override
    public RemoteRegion remoteRegion(byte[] key, long address, long length) {
        return DefaultRemoteRegion.open(session, engine.attachedRegions, key, address, length);
    }

    @Override
    public Request flush() {
        Request request = requests.newShortFormRequest();
        flush(request);
        return request;
    }

    @Override
    public void flush(Request request) {
        OwnershipGuard.Token token = guard.enter();
        try {
            session.flushes.flush(DefaultRequest.requireIdle(requests, request));
        } finally {
            token.exit();
        }
    }

    @Override
    public void fence() {
        OwnershipGuard.Token token = guard.enter();
        try {
            session.flushes.fence();
        } finally {
            token.exit();
        }
    }

    @Override
    public long pendingBytes() {
        return session.operations.pendingBytes();
    }

    @Override
    public boolean isWritable() {
        return session.writability.isWritable();
    }

    @Override
    public void onWritable(@Nullable Runnable handler) {
        guard.run(() -> session.writability.setHandler(handler));
    }

    @Override
    public void onDrain(Runnable handler) {
        Objects.requireNonNull(handler, "handler");
        guard.run(() -> session.drain.setHandler(handler));
    }

    @Override
    public OptionalLong handledActiveMessages() {
        return session.drain.handledByPeer();
    }

    @Override
    public Status status() {
        Status refusal = session.refusal();
        return refusal != null ? refusal : session.status();
    }

    @Override
    public void onDisconnect(Consumer<Status> handler) {
        Objects.requireNonNull(handler, "handler");
        guard.run(() -> session.onDisconnect(handler));
    }

    @Override
    public List<String> lanes() {
        return session.isConnected() ? session.lanes.names() : List.of();
    }

    @Override
    public Map<String, String> rejectedLanes() {
        return guard.callEvenIfClosed(connection::rejectedLanes);
    }

    @Override
    public Optional<InetSocketAddress> localAddress() {
        return connection.localAddress();
    }

    @Override
    public Optional<InetSocketAddress> remoteAddress() {
        return connection.remoteAddress();
    }

    @Override
    public List<X509Certificate> peerCertificates() {
        return connection.peerCertificates();
    }

    @Override
    public Map<String, Long> statistics() {
        return Collections.unmodifiableMap(Statistics.of(session));
    }

    @Override
    public Request close() {
        return guard.callEvenIfClosed(() -> {
            Request closing = connection.close();
            endReceiving();
            return closing;
        });
    }

    @Override
    public void abort() {
        OwnershipGuard.Token token = guard.enterEvenIfClosed();
        try {
            connection.abort();
            endReceiving();
        } finally {
            token.exit();
        }
    }

    /** A closed worker has cancelled the receives and freed the stream's bytes already. */
    private void endReceiving() {
        if (!guard.isClosed()) {
            engine.tags.reviewReceivesFrom(session);
            if (stream != null) {
                stream.reader.discard();
            }
        }
    }

    /** Takes a Weft peer's CLOSE frame. */
    void onPeerClosed(long framesRead) {
        session.flushes.onPeerHasRead(framesRead);
        streamReader().endWith(Status.END_OF_STREAM);
        session.onPeerClosed();
        engine.tags.reviewReceivesFrom(session);
        connection.onPeerClosed();
    }

    /** Ends the stream with its session. Bytes that have arrived stay for as long as the user could read them. */
    void onEnded() {
        if (stream == null) {
            return;
        }
        stream.reader.endWith(session.status());
        if (!connection.mayBeRead()) {
            stream.reader.discard();
        } else if (session.account.unreadStreamBytes() > 0) {
            UnreadBytes.freeWhenUnreachable(engine, session, stream.reader.unread());
        }
    }

    @Override
    public String toString() {
        return "endpoint to " + connection.peerName() + " (" + status() + ")";
    }
}
