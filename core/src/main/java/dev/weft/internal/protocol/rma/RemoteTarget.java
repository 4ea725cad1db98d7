package dev.weft.internal.protocol.rma;

import dev.weft.Access;
import dev.weft.OperationKind;
import dev.weft.Status;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.memory.PeerRegion;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Operation;
import dev.weft.internal.session.Sender;
import dev.weft.internal.session.Stage;
import dev.weft.internal.wire.RemoteKey;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the operations on one remote region when their turn comes: as plain memory operations if the region is
 * mapped here, with the lane's device if that has its key, and otherwise through the peer's worker.
 */
final class RemoteTarget implements Sender {
    private static final Status REVOKED = Status.REGION_CLOSED.withDetail("its owner has closed it");
    private static final Status NEEDS_WEFT = Status.UNSUPPORTED.withDetail("a put with data needs a Weft peer");

    private final Link link;
    private final RemoteKey key;
    private final int memoryType;
    private final RemoteKey.@Nullable Range range;
    private boolean mappingTried;
    private @Nullable PeerRegion mapping;
    private @Nullable DeviceSender device;
    private boolean closed;

    /** What turns a published address into an offset in the mapping, and into a local address. */
    private long toOffset;

    private long toLocal;

    RemoteTarget(Link link, RemoteKey key) {
        this.link = link;
        this.key = key;
        memoryType = key.memoryType();
        range = key.range();
    }

    boolean isDirect() {
        return mapping() != null;
    }

    /** Operations that are still queued go by the device, if they have begun to, or through the peer's worker. */
    void unmap() {
        if (device != null && !closed) {
            device.close();
        }
        closed = true;
        mappingTried = true;
        if (range != null && mapping != null) {
            Attachments.close(link, range, mapping);
            mapping = null;
        }
    }

    /** Returns why the key rules an access out, or null. */
    @Nullable
    Status objection(long address, long length, Access access) {
        if (range == null) {
            return null;
        }
        long offset = address - range.address();
        if (offset < 0 || length > range.length() - offset) {
            return outOfBounds(offset, length, range.length());
        }
        return range.access().allows(access)
                ? null
                : Status.ACCESS_DENIED.withDetail("the region permits " + range.access() + ", not " + access);
    }

    static Status outOfBounds(long offset, long length, long regionLength) {
        return Status.OUT_OF_BOUNDS.withDetail(
                length + " bytes at offset " + offset + " do not fit in a region of " + regionLength);
    }

    /** Starts an operation that has been checked. */
    void start(Operation operation) {
        if (!link.outlet.isClear()) {
            link.outlet.submit(operation, this);
            return;
        }
        Flow flow = advance(link, operation);
        if (flow != Flow.DONE) {
            link.outlet.resume(operation, this, flow);
        }
    }

    @Override
    public Flow advance(Link link, Operation operation) {
        PeerRegion direct = mapping();
        OperationKind kind = operation.kind();
        if (kind == OperationKind.PUT && operation.variant == RemoteSender.WITH_DATA && !link.isWeft()) {
            return fail(operation, NEEDS_WEFT);
        }
        if (direct != null && link.outlet.shared().isPeerGone()) {
            // The memory outlives its owner. The lane is about to end, and that fails the operation.
            return Flow.BLOCKED;
        }
        if (device != null && device.takes(operation)) {
            return device.advance(operation);
        }
        if (kind == OperationKind.PUT) {
            boolean begun = operation.stage != Stage.UNSENT;
            return direct == null || begun ? RemoteSender.put(link, operation, memoryType) : put(direct, operation);
        }
        if (kind == OperationKind.GET) {
            return direct == null ? RemoteSender.get(link, operation, memoryType) : get(direct, operation);
        }
        return direct == null ? RemoteSender.atomic(link, operation) : atomic(direct, operation);
    }

    private Flow put(PeerRegion direct, Operation put) {
        long length = put.payload.length();
        if (direct.isRevoked()) {
            return fail(put, REVOKED);
        }
        try {
            if (!put.payload.read(0, put.remoteAddress + toLocal, length)) {
                return fail(put, Payload.UNUSABLE);
            }
        } finally {
            Reference.reachabilityFence(direct);
        }
        // A peer may poll the memory, so the compiler must not keep or merge these stores.
        VarHandle.releaseFence();
        put.moved = length;
        link.traffic.bytesSent += length;
        if (put.variant == RemoteSender.WITH_DATA) {
            put.stage = Stage.RUNNING;
            return RemoteSender.notice(link, put);
        }
        put.complete();
        return Flow.DONE;
    }

    private Flow get(PeerRegion direct, Operation get) {
        long length = get.payload.length();
        if (direct.isRevoked()) {
            return fail(get, REVOKED);
        }
        if (!get.payload.write(0, get.remoteAddress + toLocal, length)) {
            return fail(get, Payload.UNUSABLE);
        }
        get.moved = length;
        link.traffic.bytesReceived += length;
        return finishRead(direct, get);
    }

    private Flow atomic(PeerRegion direct, Operation atomic) {
        if (direct.isRevoked()) {
            return fail(atomic, REVOKED);
        }
        int variant = atomic.variant;
        int width = RemoteSender.width(variant);
        long offset = atomic.remoteAddress + toOffset;
        if (((atomic.remoteAddress + toLocal) & (width - 1)) != 0) {
            return fail(atomic, Status.INVALID_PARAMETER.withDetail("the key misstates the region's alignment"));
        }
        long earlier = Words.apply(
                direct.memory(), offset, RemoteSender.operation(variant), width, atomic.mask, atomic.expected);
        atomic.value = (variant & RemoteSender.FETCHES) != 0 ? earlier : 0;
        atomic.moved = width;
        return finishRead(direct, atomic);
    }

    /** A region that was closed meanwhile reads as zeros, which must not pass for its contents. */
    private static Flow finishRead(PeerRegion direct, Operation read) {
        VarHandle.acquireFence();
        if (direct.isRevoked()) {
            return fail(read, REVOKED);
        }
        read.complete();
        return Flow.DONE;
    }

    private static Flow fail(Operation operation, Status reason) {
        operation.moved = 0;
        operation.fail(reason);
        return Flow.DONE;
    }

    private @Nullable PeerRegion mapping() {
        if (!mappingTried && link.isConnected()) {
            map();
        }
        return mapping;
    }

    private void map() {
        mappingTried = true;
        device = DeviceSender.open(link, key);
        mapping = range == null ? null : Attachments.open(link, range);
        if (range != null && mapping != null) {
            toOffset = -range.address();
            toLocal = mapping.memory().address() + toOffset;
        }
    }
}
