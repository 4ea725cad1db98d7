package dev.weft.internal.protocol.rma;

import dev.weft.Access;
import dev.weft.Status;
import dev.weft.internal.bulk.RdmaPath;
import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.PeerRegion;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Operation;
import dev.weft.internal.session.Session;
import dev.weft.internal.transport.RemoteMemory;
import dev.weft.internal.transport.SharedMemory;
import dev.weft.internal.wire.RemoteKey;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * One remote region as its operations see it. An operation uses plain memory accesses if the region is mapped here, RDMA
 * if the key has a part for the lane's device, and otherwise frames that the peer's worker serves.
 *
 * <p>A finished operation keeps its target, which saves the next one a write barrier. So a target must not
 * refer to a lane, whose resources a finished request would then keep alive.
 */
final class RemoteTarget {
    final int memoryType;

    private final Session session;
    private final AttachedRegions attached;
    private final RemoteKey key;
    private final RemoteKey.@Nullable Range range;

    /** Whether the way to the region has been chosen, which needs a connected session. */
    private boolean resolved;

    private boolean closed;
    private @Nullable MappedRegion mapping;

    /** The key, as the lane's device has unpacked it. */
    private long rdmaKey = RemoteMemory.NO_KEY;

    RemoteTarget(Session session, AttachedRegions attached, RemoteKey key) {
        this.session = session;
        this.attached = attached;
        this.key = key;
        memoryType = key.memoryType();
        range = key.range();
    }

    /** Returns why the key rules an access out, or null. */
    @Nullable
    Status whyForbidden(long address, long length, Access access) {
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

    boolean isMapped() {
        resolveIfConnected();
        return mapping != null;
    }

    /** Returns a part of the mapping, with no more rights than the key gives; or null unless it is mapped, readable and alive. */
    @Nullable
    MemorySegment memory(long address, long length) {
        resolveIfConnected();
        // Reads of the memory that came before must not move past the check.
        VarHandle.acquireFence();
        if (mapping == null
                || range == null
                || mapping.region.isRevoked()
                || isOwnerGone()
                || whyForbidden(address, length, Access.READ) != null) {
            return null;
        }
        MemorySegment part = mapping.region.memory().asSlice(address - range.address(), length);
        return range.access().allows(Access.WRITE) ? part : part.asReadOnly();
    }

    /** Returns the mapping if a new operation may use it at once, and so needs no state. It may say no until the next submit. */
    @Nullable
    MappedRegion mappingIfReady() {
        MappedRegion mapped = mapping;
        return mapped != null && session.sendQueue.canSendShort(0) && !isOwnerGone() ? mapped : null;
    }

    /** Takes an operation's turn in the send queue. */
    Flow advance(RemoteAccess access) {
        resolveIfConnected();
        if (mapping != null) {
            return isOwnerGone() ? Flow.BLOCKED : access.useMapping(session, mapping);
        }
        RemoteMemory memory = rdma();
        return memory != null && access.suitsRdma(memory)
                ? access.useRdma(session, memory, rdmaKey)
                : access.sendFrame(session);
    }

    private @Nullable RemoteMemory rdma() {
        return rdmaKey == RemoteMemory.NO_KEY ? null : session.lanes.remoteMemory();
    }

    RdmaPath rdmaPath(RemoteMemory memory) {
        return attached.rdmaPath(session, memory);
    }

    /**
     * Tells whether the mapped region's owner is gone. Its memory outlives it, so an access would still succeed. Such an
     * operation has to wait instead: the lane is about to end, and that fails it.
     */
    private boolean isOwnerGone() {
        SharedMemory shared = session.lanes.sharedMemory();
        return shared != null && shared.isPeerGone();
    }

    /** Takes credit and room for a frame that is sure to be committed, and returns its body or 0. */
    static long reserveRequest(Session session, int frameId, int length, long cost) {
        long body = session.credit.acquire(cost) ? session.sendQueue.reserve(frameId, length) : 0;
        if (body != 0) {
            session.credit.spend(cost);
        }
        return body;
    }

    /** Sends the last frame of a write, whose answer only a flush waits for. */
    static Flow commitWrite(Session session, Operation write) {
        session.sendQueue.commit(write);
        session.flushes.onWriteIssued();
        return session.sendQueue.finish(write);
    }

    /** Operations that are still queued go on by RDMA, if they have begun to, or else through the peer's worker. */
    void close() {
        // Queued operations still need the key, which then lasts as long as the lane.
        RemoteMemory memory = rdma();
        if (memory != null && !closed && session.sendQueue.canSendNow()) {
            memory.release(rdmaKey);
        }
        closed = true;
        resolved = true;
        if (range != null && mapping != null) {
            attached.close(session, range, mapping.region);
            mapping = null;
        }
    }

    private void resolveIfConnected() {
        if (!resolved && session.isConnected()) {
            resolve();
        }
    }

    private void resolve() {
        resolved = true;
        session.lanes.pinSendLane();
        rdmaKey = unpackKey();
        PeerRegion region = range == null ? null : attached.open(session, range);
        if (range != null && region != null) {
            mapping = new MappedRegion(region, range.address(), session.traffic);
        }
    }

    private long unpackKey() {
        RemoteMemory memory = session.lanes.remoteMemory();
        byte[] part = memory == null ? null : key.parts().get(memory.peerDomain());
        if (memory == null || part == null || part.length == 0) {
            return RemoteMemory.NO_KEY;
        }
        BufferPool.Block packed = session.worker.pool.take(part.length);
        Memory.putBytes(packed.address, part);
        long unpacked = memory.unpack(packed.address, part.length);
        session.worker.pool.give(packed);
        return unpacked;
    }
}
