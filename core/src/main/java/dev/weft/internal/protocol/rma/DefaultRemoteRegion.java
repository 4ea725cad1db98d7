package dev.weft.internal.protocol.rma;

import dev.weft.Access;
import dev.weft.Atomic;
import dev.weft.OperationKind;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.SegmentList;
import dev.weft.Status;
import dev.weft.internal.memory.ClosedMemory;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.request.OwnershipGuard;
import dev.weft.internal.request.Requests;
import dev.weft.internal.session.Operation;
import dev.weft.internal.session.Session;
import dev.weft.internal.wire.AtomicFrame;
import dev.weft.internal.wire.RemoteKey;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A {@link RemoteRegion}: checks each call, and starts its operation. One on mapped memory mostly needs no state. */
public final class DefaultRemoteRegion implements RemoteRegion {
    private final Requests requests;
    private final Session session;
    private final RemoteTarget target;
    private final long address;
    private final long length;
    private boolean closed;

    private DefaultRemoteRegion(Session session, AttachedRegions attached, RemoteKey key, long address, long length) {
        requests = session.worker.requests;
        this.session = session;
        this.address = address;
        this.length = length;
        target = new RemoteTarget(session, attached, key);
    }

    public static RemoteRegion open(Session session, AttachedRegions attached, byte[] packedKey) {
        RemoteKey key = RemoteKey.parse(packedKey);
        RemoteKey.Range range = key.range();
        if (range == null) {
            throw new IllegalArgumentException("a native key holds no range; give its address and length as well");
        }
        return new DefaultRemoteRegion(session, attached, key, range.address(), range.length());
    }

    public static RemoteRegion open(
            Session session, AttachedRegions attached, byte[] packedKey, long address, long length) {
        if ((address | length | address + length) < 0) {
            throw new IllegalArgumentException(
                    "there is no range of " + length + " bytes at 0x" + Long.toHexString(address));
        }
        return new DefaultRemoteRegion(session, attached, RemoteKey.parse(packedKey), address, length);
    }

    @Override
    public long address() {
        return address;
    }

    @Override
    public long length() {
        return length;
    }

    @Override
    public boolean isDirect() {
        OwnershipGuard.Token token = requests.guard.enter();
        try {
            return target.isMapped();
        } finally {
            token.exit();
        }
    }

    @Override
    public Optional<MemorySegment> memory() {
        return requests.guard.call(() -> Optional.ofNullable(target.memory(address, length)));
    }

    @Override
    public Request put(MemorySegment source, long remoteOffset) {
        Request request = requests.newShortFormRequest();
        put(source, 0, source.byteSize(), remoteOffset, request);
        return request;
    }

    @Override
    public void put(MemorySegment source, long offset, long length, long remoteOffset, Request request) {
        put(source, offset, length, remoteOffset, false, 0, request);
    }

    @Override
    public Request putWithData(MemorySegment source, long remoteOffset, long data) {
        Request request = requests.newShortFormRequest();
        putWithData(source, 0, source.byteSize(), remoteOffset, data, request);
        return request;
    }

    @Override
    public void putWithData(
            MemorySegment source, long offset, long length, long remoteOffset, long data, Request request) {
        put(source, offset, length, remoteOffset, true, data, request);
    }

    private void put(
            MemorySegment source,
            long offset,
            long count,
            long remoteOffset,
            boolean notifies,
            long data,
            Request request) {
        Payload.checkSource(source, offset, count);
        OwnershipGuard.Token token = requests.guard.enter();
        try {
            DefaultRequest idle = requireUsable(request);
            Status failure = whyForbidden(remoteOffset, count, Access.WRITE);
            MappedRegion mapped = failure == null && !notifies ? target.mappingIfReady() : null;
            if (mapped != null) {
                failure = mapped.put(source, offset, count, ClosedMemory.epoch(), address + remoteOffset);
                if (failure == null) {
                    idle.succeed(OperationKind.PUT, session, 0, count);
                    return;
                }
            }
            Put put = Put.begin(idle, session, target, address + remoteOffset, notifies, data);
            put.payload.set(source, offset, count);
            submit(put, failure);
        } finally {
            token.exit();
        }
    }

    @Override
    public Request get(MemorySegment target, long remoteOffset) {
        Request request = requests.newShortFormRequest();
        get(target, 0, target.byteSize(), remoteOffset, request);
        return request;
    }

    @Override
    public void get(MemorySegment target, long offset, long length, long remoteOffset, Request request) {
        Payload.checkTarget(target, offset, length);
        OwnershipGuard.Token token = requests.guard.enter();
        try {
            DefaultRequest idle = requireUsable(request);
            Status failure = whyForbidden(remoteOffset, length, Access.READ);
            MappedRegion mapped = failure == null ? this.target.mappingIfReady() : null;
            if (mapped != null) {
                failure = mapped.get(target, offset, length, ClosedMemory.epoch(), address + remoteOffset);
                if (failure == null) {
                    idle.succeed(OperationKind.GET, session, 0, length);
                    return;
                }
            }
            Get get = Get.begin(idle, session, this.target, address + remoteOffset, length);
            get.payload.set(target, offset, length);
            submit(get, failure);
        } finally {
            token.exit();
        }
    }

    @Override
    public void put(SegmentList sources, long[] remoteOffsets, Request request) {
        accessRanges(sources, remoteOffsets, true, request);
    }

    @Override
    public void get(SegmentList targets, long[] remoteOffsets, Request request) {
        Payload.checkTarget(targets);
        accessRanges(targets, remoteOffsets, false, request);
    }

    private void accessRanges(SegmentList buffers, long[] remoteOffsets, boolean writes, Request request) {
        if (remoteOffsets.length < buffers.count()) {
            throw new IllegalArgumentException(
                    buffers.count() + " ranges need as many remote offsets, not " + remoteOffsets.length);
        }
        OwnershipGuard.Token token = requests.guard.enter();
        try {
            RangeAccess access = RangeAccess.begin(requireUsable(request), session, writes);
            Status failure = session.refusal();
            for (int range = 0; range < buffers.count() && failure == null; range++) {
                failure =
                        whyForbidden(remoteOffsets[range], buffers.length(range), writes ? Access.WRITE : Access.READ);
            }
            if (failure == null) {
                access.start(session, target, address, buffers, remoteOffsets);
            } else {
                access.refuse(failure);
            }
        } finally {
            token.exit();
        }
    }

    @Override
    public Request update(Atomic operation, long remoteOffset, long operand) {
        Request request = requests.newShortFormRequest();
        update(operation, remoteOffset, operand, request);
        return request;
    }

    @Override
    public void update(Atomic operation, long remoteOffset, long operand, Request request) {
        atomic(opcode(operation), width(operation), false, remoteOffset, operand, 0, request);
    }

    @Override
    public Request fetch(Atomic operation, long remoteOffset, long operand) {
        Request request = requests.newShortFormRequest();
        fetch(operation, remoteOffset, operand, request);
        return request;
    }

    @Override
    public void fetch(Atomic operation, long remoteOffset, long operand, Request request) {
        atomic(opcode(operation), width(operation), true, remoteOffset, operand, 0, request);
    }

    @Override
    public Request compareAndSwap32(long remoteOffset, int expected, int replacement) {
        Request request = requests.newShortFormRequest();
        compareAndSwap32(remoteOffset, expected, replacement, request);
        return request;
    }

    @Override
    public void compareAndSwap32(long remoteOffset, int expected, int replacement, Request request) {
        atomic(AtomicFrame.COMPARE_AND_SWAP, Integer.BYTES, true, remoteOffset, expected, replacement, request);
    }

    @Override
    public Request compareAndSwap64(long remoteOffset, long expected, long replacement) {
        Request request = requests.newShortFormRequest();
        compareAndSwap64(remoteOffset, expected, replacement, request);
        return request;
    }

    @Override
    public void compareAndSwap64(long remoteOffset, long expected, long replacement, Request request) {
        atomic(AtomicFrame.COMPARE_AND_SWAP, Long.BYTES, true, remoteOffset, expected, replacement, request);
    }

    /** Unlike a switch, which loads from a table, these comparisons fold away when the caller passes a constant. */
    private static int opcode(Atomic operation) {
        if (operation == Atomic.ADD_64 || operation == Atomic.ADD_32) {
            return AtomicFrame.ADD;
        }
        if (operation == Atomic.SWAP_64 || operation == Atomic.SWAP_32) {
            return AtomicFrame.SWAP;
        }
        if (operation == Atomic.AND_64 || operation == Atomic.AND_32) {
            return AtomicFrame.AND;
        }
        if (operation == Atomic.OR_64 || operation == Atomic.OR_32) {
            return AtomicFrame.OR;
        }
        if (operation == Atomic.XOR_64 || operation == Atomic.XOR_32) {
            return AtomicFrame.XOR;
        }
        if (operation == Atomic.MIN_64 || operation == Atomic.MIN_32) {
            return AtomicFrame.MIN;
        }
        if (operation == Atomic.MAX_64 || operation == Atomic.MAX_32) {
            return AtomicFrame.MAX;
        }
        Objects.requireNonNull(operation, "operation");
        return AtomicFrame.FLOAT_ADD;
    }

    private static int width(Atomic operation) {
        return operation == Atomic.ADD_64
                        || operation == Atomic.SWAP_64
                        || operation == Atomic.AND_64
                        || operation == Atomic.OR_64
                        || operation == Atomic.XOR_64
                        || operation == Atomic.MIN_64
                        || operation == Atomic.MAX_64
                        || operation == Atomic.FLOAT_ADD_64
                ? Long.BYTES
                : Integer.BYTES;
    }

    private void atomic(
            int opcode,
            int width,
            boolean fetches,
            long remoteOffset,
            long operand,
            long replacement,
            Request request) {
        long word = address + remoteOffset;
        OwnershipGuard.Token token = requests.guard.enter();
        try {
            DefaultRequest idle = requireUsable(request);
            Status failure = (word & (width - 1)) != 0
                    ? misaligned(remoteOffset, width)
                    : whyForbidden(remoteOffset, width, Access.ATOMIC);
            MappedRegion mapped = failure == null ? target.mappingIfReady() : null;
            if (mapped != null) {
                failure = mapped.apply(word, opcode, width, operand, replacement);
                if (failure == null) {
                    idle.begin(OperationKind.ATOMIC, session, 0);
                    idle.setLength(width);
                    idle.setValue(fetches ? mapped.fetched() : 0);
                    idle.complete();
                    return;
                }
            }
            submit(
                    AtomicAccess.begin(idle, session, target, word, opcode, width, fetches, operand, replacement),
                    failure);
        } finally {
            token.exit();
        }
    }

    private DefaultRequest requireUsable(Request request) {
        if (closed) {
            throw new IllegalStateException("the remote region has been closed");
        }
        return DefaultRequest.requireIdle(requests, request);
    }

    private static Status misaligned(long remoteOffset, int width) {
        return Status.INVALID_PARAMETER.withDetail(
                "the word at offset " + remoteOffset + " is not aligned to " + width + " bytes");
    }

    /** Returns null if the region's bounds and permissions allow the access. */
    private @Nullable Status whyForbidden(long remoteOffset, long count, Access access) {
        return remoteOffset < 0 || count > length - remoteOffset
                ? RemoteTarget.outOfBounds(remoteOffset, count, length)
                : target.whyForbidden(address + remoteOffset, count, access);
    }

    private void submit(Operation operation, @Nullable Status failure) {
        if (failure != null) {
            operation.fail(failure);
        } else {
            session.sendQueue.submit(operation);
        }
    }

    @Override
    public void close() {
        OwnershipGuard.Token token = requests.guard.enterEvenIfClosed();
        try {
            closed = true;
            target.close();
        } finally {
            token.exit();
        }
    }
}
