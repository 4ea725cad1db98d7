package dev.weft.internal.protocol.rma;

import dev.weft.OperationKind;
import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Registration;
import dev.weft.internal.protocol.rendezvous.DeviceLink;
import dev.weft.internal.protocol.rendezvous.Fetches;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Operation;
import dev.weft.internal.session.Stage;
import dev.weft.internal.transport.RemoteMemory;
import dev.weft.internal.wire.AtomicFrame;
import dev.weft.internal.wire.RemoteKey;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the operations on one remote region with the lane's device. A device's atomics need not be atomic towards a
 * processor's, so it does all those on 64-bit words, and makes the ones that it lacks from compare-and-swap.
 */
final class DeviceSender {
    private static final DeviceLink.Step WRITTEN = DeviceSender::onWritten;
    private static final DeviceLink.Step READ = Fetches::onRead;
    private static final DeviceLink.Step FETCHED = DeviceSender::onFetched;
    private static final DeviceLink.Step ATTEMPTED = DeviceSender::onAttempted;

    private final Link link;
    private final DeviceLink device;
    private final RemoteMemory memory;
    private final long key;

    private DeviceSender(Link link, DeviceLink device, long key) {
        this.link = link;
        this.device = device;
        this.key = key;
        memory = device.memory;
    }

    /** Returns null unless the connected link has a device, and the key a part for it. */
    static @Nullable DeviceSender open(Link link, RemoteKey remoteKey) {
        DeviceLink device = DeviceLink.of(link);
        byte[] part = device == null ? null : remoteKey.parts().get(device.memory.peerDomain());
        if (device == null || part == null || part.length == 0) {
            return null;
        }
        BufferPool.Block packed = link.hub.pool.take(part.length);
        Memory.putBytes(packed.address, part);
        long key = device.memory.unpack(packed.address, part.length);
        link.hub.pool.give(packed);
        return key == RemoteMemory.NO_KEY ? null : new DeviceSender(link, device, key);
    }

    /** Operations that are still queued need the key, which then lasts as long as the lane. */
    void close() {
        if (link.outlet.isClear()) {
            memory.release(key);
        }
    }

    /** Tells whether the device can do it. The rest is for the peer's worker. */
    boolean takes(Operation operation) {
        return operation.kind() == OperationKind.ATOMIC
                ? RemoteSender.width(operation.variant) == Long.BYTES && memory.hasAtomics()
                : operation.payload.length() > 0;
    }

    Flow advance(Operation operation) {
        if (operation.stage == Stage.UNSENT) {
            operation.sequence = 0;
        }
        if (operation.kind() == OperationKind.PUT) {
            return put(operation);
        }
        return operation.kind() == OperationKind.GET ? get(operation) : atomic(operation);
    }

    /** Counts in {@code sequence} the pieces that the device still reads from the user's buffer. */
    private Flow put(Operation put) {
        long rest = put.payload.length() - put.moved;
        if (rest == 0) {
            return RemoteSender.notice(link, put);
        }
        // A notice completes its put as it leaves, so such a put cannot lend its buffer.
        boolean withData = put.variant == RemoteSender.WITH_DATA;
        long remote = put.remoteAddress + put.moved;
        int length = (int) Math.min(rest, memory.directLimit());
        Registration source = withData ? null : device.registrationAt(put.payload, put.moved, length);
        if (source != null) {
            if (!memory.reserveWrite(
                    key, remote, length, source, DeviceLink.addressAt(put.payload, put.moved), device.token(put))) {
                return device.stall();
            }
            put.subject = WRITTEN;
            put.sequence++;
        } else {
            length = Math.min(length, memory.stagingLimit());
            long staging = memory.reserveWrite(key, remote, length);
            if (staging == 0) {
                return device.stall();
            }
            if (!put.payload.read(put.moved, staging, length)) {
                return link.outlet.abandon(put);
            }
        }
        link.outlet.commit(put);
        put.moved += length;
        link.traffic.bytesSent += length;
        if (length < rest || withData) {
            return Flow.MORE;
        }
        if (put.sequence == 0) {
            return link.outlet.finish(put);
        }
        link.await(put, Stage.RUNNING);
        return Flow.DONE;
    }

    private static void onWritten(Link link, Operation put, long data, int length) {
        if (--put.sequence == 0 && put.moved == put.payload.length()) {
            put.complete();
        }
    }

    private Flow get(Operation get) {
        if (get.stage == Stage.UNSENT && !get.payload.isUsable()) {
            return link.outlet.abandon(get);
        }
        get.expected = get.payload.length();
        get.subject = READ;
        Flow flow = device.read(get, key);
        return flow == Flow.DONE ? link.flushes.awaitFetch(get) : flow;
    }

    private Flow atomic(Operation atomic) {
        int operation = RemoteSender.operation(atomic.variant);
        if (operation != AtomicFrame.ADD && operation != AtomicFrame.COMPARE_AND_SWAP) {
            return attempt(atomic);
        }
        boolean reserved = operation == AtomicFrame.ADD
                ? memory.reserveAdd(key, atomic.remoteAddress, atomic.mask, device.token(atomic))
                : memory.reserveCompareAndSwap(
                        key, atomic.remoteAddress, atomic.mask, atomic.expected, device.token(atomic));
        if (!reserved) {
            return device.stall();
        }
        atomic.subject = FETCHED;
        atomic.moved = Long.BYTES;
        link.outlet.commit(atomic);
        // A device may let later requests pass an atomic, so a fence has to wait even for one that fetches nothing.
        return link.flushes.awaitFetch(atomic);
    }

    private static void onFetched(Link link, Operation atomic, long data, int length) {
        atomic.value = (atomic.variant & RemoteSender.FETCHES) != 0 ? Memory.getLong(data) : 0;
        atomic.complete();
        link.flushes.onAnswer();
    }

    /**
     * Tries to replace the word, guessing that it is {@code expected}. The operation stays first in its queue until an
     * attempt succeeds, so that flushes and fences wait for it. Its {@code sequence} is 1 during an attempt.
     */
    private Flow attempt(Operation atomic) {
        if (atomic.sequence != 0) {
            return Flow.BLOCKED;
        }
        long guess = atomic.expected;
        if (!memory.reserveCompareAndSwap(
                key, atomic.remoteAddress, guess, result(atomic, guess), device.token(atomic))) {
            return device.stall();
        }
        atomic.subject = ATTEMPTED;
        atomic.sequence = 1;
        link.outlet.commit(atomic);
        return Flow.BLOCKED;
    }

    private static void onAttempted(Link link, Operation atomic, long data, int length) {
        long found = Memory.getLong(data);
        if (found == atomic.expected || found == result(atomic, found)) {
            atomic.value = (atomic.variant & RemoteSender.FETCHES) != 0 ? found : 0;
            atomic.moved = Long.BYTES;
            atomic.complete();
        } else {
            atomic.expected = found;
            atomic.sequence = 0;
        }
        link.outlet.wake();
    }

    private static long result(Operation atomic, long word) {
        return switch (RemoteSender.operation(atomic.variant)) {
            case AtomicFrame.AND -> word & atomic.mask;
            case AtomicFrame.OR -> word | atomic.mask;
            case AtomicFrame.XOR -> word ^ atomic.mask;
            default -> atomic.mask;
        };
    }
}
