package dev.weft.internal.protocol.rma;

import dev.weft.Access;
import dev.weft.Atomic;
import dev.weft.OperationKind;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.session.Guard;
import dev.weft.internal.session.Hub;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Operation;
import dev.weft.internal.wire.AtomicFrame;
import dev.weft.internal.wire.RemoteKey;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** A {@link RemoteRegion}: checks each call, and hands it to its {@link RemoteTarget}. */
public final class RegionHandle implements RemoteRegion {
    private final Hub hub;
    private final Link link;
    private final RemoteTarget target;
    private final long address;
    private final long length;
    private boolean closed;

    private RegionHandle(Link link, RemoteKey key, long address, long length) {
        hub = link.hub;
        this.link = link;
        this.address = address;
        this.length = length;
        target = new RemoteTarget(link, key);
    }

    public static RemoteRegion open(Link link, byte[] packedKey) {
        RemoteKey key = RemoteKey.parse(packedKey);
        RemoteKey.Range range = key.range();
        if (range == null) {
            throw new IllegalArgumentException("a native key holds no range; give its address and length as well");
        }
        return new RegionHandle(link, key, range.address(), range.length());
    }

    public static RemoteRegion open(Link link, byte[] packedKey, long address, long length) {
        if ((address | length | address + length) < 0) {
            throw new IllegalArgumentException(
                    "there is no range of " + length + " bytes at 0x" + Long.toHexString(address));
        }
        return new RegionHandle(link, RemoteKey.parse(packedKey), address, length);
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
        Guard.Token token = hub.guard.enter();
        try {
            return target.isDirect();
        } finally {
            token.exit();
        }
    }

    @Override
    public Request put(MemorySegment source, long remoteOffset) {
        Request request = hub.shortRequest();
        put(source, 0, source.byteSize(), remoteOffset, request);
        return request;
    }

    @Override
    public void put(MemorySegment source, long offset, long length, long remoteOffset, Request request) {
        put(source, offset, length, remoteOffset, 0, 0, request);
    }

    @Override
    public Request putWithData(MemorySegment source, long remoteOffset, long data) {
        Request request = hub.shortRequest();
        putWithData(source, 0, source.byteSize(), remoteOffset, data, request);
        return request;
    }

    @Override
    public void putWithData(
            MemorySegment source, long offset, long length, long remoteOffset, long data, Request request) {
        put(source, offset, length, remoteOffset, RemoteSender.WITH_DATA, data, request);
    }

    private void put(
            MemorySegment source, long offset, long count, long remoteOffset, int variant, long data, Request request) {
        Payload.checkSource(source, offset, count);
        Guard.Token token = hub.guard.enter();
        try {
            Operation put = begin(request, OperationKind.PUT).with(source, offset, count);
            put.variant = variant;
            put.mask = data;
            start(put, remoteOffset, count, Access.WRITE);
        } finally {
            token.exit();
        }
    }

    @Override
    public Request get(MemorySegment target, long remoteOffset) {
        Request request = hub.shortRequest();
        get(target, 0, target.byteSize(), remoteOffset, request);
        return request;
    }

    @Override
    public void get(MemorySegment target, long offset, long length, long remoteOffset, Request request) {
        Payload.checkTarget(target, offset, length);
        Guard.Token token = hub.guard.enter();
        try {
            start(begin(request, OperationKind.GET).with(target, offset, length), remoteOffset, length, Access.READ);
        } finally {
            token.exit();
        }
    }

    @Override
    public Request update(Atomic operation, long remoteOffset, long operand) {
        Request request = hub.shortRequest();
        update(operation, remoteOffset, operand, request);
        return request;
    }

    @Override
    public void update(Atomic operation, long remoteOffset, long operand, Request request) {
        atomic(variant(operation), remoteOffset, operand, 0, request);
    }

    @Override
    public Request fetch(Atomic operation, long remoteOffset, long operand) {
        Request request = hub.shortRequest();
        fetch(operation, remoteOffset, operand, request);
        return request;
    }

    @Override
    public void fetch(Atomic operation, long remoteOffset, long operand, Request request) {
        atomic(variant(operation) | RemoteSender.FETCHES, remoteOffset, operand, 0, request);
    }

    @Override
    public Request compareAndSwap32(long remoteOffset, int expected, int replacement) {
        Request request = hub.shortRequest();
        compareAndSwap32(remoteOffset, expected, replacement, request);
        return request;
    }

    @Override
    public void compareAndSwap32(long remoteOffset, int expected, int replacement, Request request) {
        atomic(AtomicFrame.COMPARE_AND_SWAP | RemoteSender.FETCHES, remoteOffset, expected, replacement, request);
    }

    @Override
    public Request compareAndSwap64(long remoteOffset, long expected, long replacement) {
        Request request = hub.shortRequest();
        compareAndSwap64(remoteOffset, expected, replacement, request);
        return request;
    }

    @Override
    public void compareAndSwap64(long remoteOffset, long expected, long replacement, Request request) {
        int variant = AtomicFrame.COMPARE_AND_SWAP | RemoteSender.FETCHES | RemoteSender.WIDE;
        atomic(variant, remoteOffset, expected, replacement, request);
    }

    /** These compare with constants and load nothing, and a constant argument folds them all away. */
    private static int variant(Atomic operation) {
        if (operation == Atomic.ADD_64 || operation == Atomic.ADD_32) {
            return operation == Atomic.ADD_64 ? AtomicFrame.ADD | RemoteSender.WIDE : AtomicFrame.ADD;
        }
        if (operation == Atomic.SWAP_64 || operation == Atomic.SWAP_32) {
            return operation == Atomic.SWAP_64 ? AtomicFrame.SWAP | RemoteSender.WIDE : AtomicFrame.SWAP;
        }
        if (operation == Atomic.AND_64 || operation == Atomic.AND_32) {
            return operation == Atomic.AND_64 ? AtomicFrame.AND | RemoteSender.WIDE : AtomicFrame.AND;
        }
        if (operation == Atomic.OR_64 || operation == Atomic.OR_32) {
            return operation == Atomic.OR_64 ? AtomicFrame.OR | RemoteSender.WIDE : AtomicFrame.OR;
        }
        if (operation == Atomic.XOR_64 || operation == Atomic.XOR_32) {
            return operation == Atomic.XOR_64 ? AtomicFrame.XOR | RemoteSender.WIDE : AtomicFrame.XOR;
        }
        throw new AssertionError(Objects.requireNonNull(operation, "operation"));
    }

    private void atomic(int variant, long remoteOffset, long operand, long replacement, Request request) {
        int width = RemoteSender.width(variant);
        Guard.Token token = hub.guard.enter();
        try {
            Operation atomic = begin(request, OperationKind.ATOMIC);
            atomic.variant = variant;
            atomic.mask = operand;
            atomic.expected = replacement;
            if (((address + remoteOffset) & (width - 1)) == 0) {
                start(atomic, remoteOffset, width, Access.ATOMIC);
            } else {
                atomic.fail(Status.INVALID_PARAMETER.withDetail(
                        "the word at offset " + remoteOffset + " is not aligned to " + width + " bytes"));
            }
        } finally {
            token.exit();
        }
    }

    private Operation begin(Request request, OperationKind kind) {
        if (closed) {
            throw new IllegalStateException("the remote region has been closed");
        }
        return Operation.begin(hub, request, kind, link);
    }

    private void start(Operation operation, long remoteOffset, long count, Access access) {
        operation.remoteAddress = address + remoteOffset;
        Status objection = remoteOffset < 0 || count > length - remoteOffset
                ? RemoteTarget.outOfBounds(remoteOffset, count, length)
                : target.objection(operation.remoteAddress, count, access);
        if (objection == null) {
            target.start(operation);
        } else {
            operation.fail(objection);
        }
    }

    @Override
    public void close() {
        Guard.Token token = hub.guard.enterEvenIfClosed();
        try {
            closed = true;
            target.unmap();
        } finally {
            token.exit();
        }
    }
}
