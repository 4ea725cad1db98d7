package dev.weft.internal.worker;

import dev.weft.ActiveOptions;
import dev.weft.ByteStream;
import dev.weft.Endpoint;
import dev.weft.OperationKind;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.SegmentList;
import dev.weft.Status;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.protocol.active.ActiveSender;
import dev.weft.internal.protocol.rma.RegionHandle;
import dev.weft.internal.protocol.stream.LinkStream;
import dev.weft.internal.protocol.tag.TagSender;
import dev.weft.internal.session.Guard;
import dev.weft.internal.session.Hub;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Operation;
import dev.weft.internal.session.Outlet;
import dev.weft.internal.wireup.Connection;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/** An {@link Endpoint}. */
public final class DefaultEndpoint implements Endpoint {
    private final Link link;
    private final Outlet outlet;
    private final Hub hub;
    private final Guard guard;
    private final Connection connection;

    DefaultEndpoint(Link link) {
        this.link = link;
        outlet = link.outlet;
        hub = link.hub;
        guard = hub.guard;
        connection = Connection.of(link);
    }

    @Override
    public Request send(MemorySegment buffer, long tag) {
        Request request = hub.shortRequest();
        send(buffer, 0, buffer.byteSize(), tag, request);
        return request;
    }

    @Override
    public void send(MemorySegment buffer, long offset, long length, long tag, Request request) {
        Payload.checkSource(buffer, offset, length);
        Guard.Token token = guard.enter();
        try {
            TagSender.send(outlet, Operation.idle(hub, request), buffer, offset, length, tag);
        } finally {
            token.exit();
        }
    }

    @Override
    public void send(SegmentList buffers, long tag, Request request) {
        Objects.requireNonNull(buffers, "buffers");
        Guard.Token token = guard.enter();
        try {
            TagSender.submit(link, begin(request, OperationKind.SEND).with(buffers), tag);
        } finally {
            token.exit();
        }
    }

    @Override
    public Request sendSync(MemorySegment buffer, long tag) {
        Request request = hub.shortRequest();
        sendSync(buffer, 0, buffer.byteSize(), tag, request);
        return request;
    }

    @Override
    public void sendSync(MemorySegment buffer, long offset, long length, long tag, Request request) {
        Payload.checkSource(buffer, offset, length);
        Guard.Token token = guard.enter();
        try {
            TagSender.sendSync(outlet, Operation.idle(hub, request), buffer, offset, length, tag);
        } finally {
            token.exit();
        }
    }

    @Override
    public void sendSync(SegmentList buffers, long tag, Request request) {
        Objects.requireNonNull(buffers, "buffers");
        Guard.Token token = guard.enter();
        try {
            TagSender.submitSync(link, begin(request, OperationKind.SEND).with(buffers), tag);
        } finally {
            token.exit();
        }
    }

    @Override
    public Request sendActive(int id, MemorySegment header, MemorySegment data) {
        Request request = hub.shortRequest();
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
        Guard.Token token = guard.enter();
        try {
            ActiveSender.send(outlet, Operation.idle(hub, request), id, header, data, offset, length, options);
        } finally {
            token.exit();
        }
    }

    @Override
    public void sendActive(int id, MemorySegment header, SegmentList data, ActiveOptions options, Request request) {
        ActiveSender.check(id, header, options);
        Objects.requireNonNull(data, "data");
        Guard.Token token = guard.enter();
        try {
            ActiveSender.submit(link, begin(request, OperationKind.ACTIVE_SEND).with(data), id, header, options);
        } finally {
            token.exit();
        }
    }

    private Operation begin(Request request, OperationKind kind) {
        return Operation.begin(hub, request, kind, link);
    }

    @Override
    public ByteStream stream() {
        return link.stream != null ? link.stream : guard.call(() -> LinkStream.of(link));
    }

    @Override
    public RemoteRegion remoteRegion(byte[] key) {
        return RegionHandle.open(link, key);
    }

    @Override
    public RemoteRegion remoteRegion(byte[] key, long address, long length) {
        return RegionHandle.open(link, key, address, length);
    }

    @Override
    public Request flush() {
        Request request = hub.shortRequest();
        flush(request);
        return request;
    }

    @Override
    public void flush(Request request) {
        Guard.Token token = guard.enter();
        try {
            link.flushes.flush(begin(request, OperationKind.FLUSH));
        } finally {
            token.exit();
        }
    }

    @Override
    public void fence() {
        Guard.Token token = guard.enter();
        try {
            link.flushes.fence();
        } finally {
            token.exit();
        }
    }

    @Override
    public long pendingBytes() {
        return link.pendingBytes();
    }

    @Override
    public Status status() {
        Status refusal = link.refusal();
        return refusal != null ? refusal : link.status();
    }

    @Override
    public void onDisconnect(Consumer<Status> handler) {
        Objects.requireNonNull(handler, "handler");
        guard.run(() -> link.onDisconnect(handler));
    }

    @Override
    public List<String> lanes() {
        return link.isConnected() ? List.of(link.outlet.laneName()) : List.of();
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
    public Map<String, Long> statistics() {
        return guard.callEvenIfClosed(() -> Statistics.of(link));
    }

    @Override
    public Request close() {
        return guard.callEvenIfClosed(() -> {
            Request closing = connection.close();
            hub.owner.abandonStream(link);
            return closing;
        });
    }

    @Override
    public void abort() {
        Guard.Token token = guard.enterEvenIfClosed();
        try {
            connection.abort();
            hub.owner.abandonStream(link);
        } finally {
            token.exit();
        }
    }

    @Override
    public String toString() {
        return "endpoint to " + connection.peerName() + " (" + status() + ")";
    }
}
