package dev.weft.internal.io.rdma;

import static dev.weft.internal.io.rdma.IbverbsDevice.check;

import dev.weft.WeftException;
import dev.weft.internal.config.Settings;
import dev.weft.internal.config.VerbsKeys;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import dev.weft.internal.os.Ibverbs;
import dev.weft.internal.os.VerbsLayout;

/** A queue pair in libibverbs. Both ends start at packet number 0, as native UCX does. */
final class IbverbsQueuePair implements QueuePair {
    private static final int ACCESS_WITHOUT_READS = MemoryRegion.ACCESS_LOCAL_WRITE | MemoryRegion.ACCESS_REMOTE_WRITE;

    /**
     * A receiver that has no buffer (receiver not ready, RNR) is asked again after about a millisecond, without limit.
     */
    private static final int RNR_TIMER = 13;

    /** 60 µs, for a queue pair's own receive queue, which a burst empties often. */
    private static final int SHORT_RNR_TIMER = 5;

    private static final int RETRY_FOR_EVER = 7;

    /** The device's timeout is this unit times a power of two. */
    private static final long TIMEOUT_UNIT_NANOS = 4096;

    private static final int MAX_TIMEOUT_EXPONENT = 31;

    /** Some RoCE drivers take the UDP source port from the LID field, and want it to be from this range. */
    private static final int FIRST_UDP_PORT = 0xC000;

    private final IbverbsQueues queues;
    private final Ibverbs verbs;
    private final RdmaPort port;
    private final long address;
    private final int inlineLimit;

    IbverbsQueuePair(IbverbsQueues queues, int depth, int inlineLength) {
        this.queues = queues;
        verbs = queues.device.verbs;
        port = queues.port;
        try (Scratch scratch = Scratch.of(VerbsLayout.CREATE_SIZE)) {
            long attributes = scratch.address();
            Memory.putLong(attributes + VerbsLayout.CREATE_SEND_QUEUE, queues.sends);
            Memory.putLong(attributes + VerbsLayout.CREATE_RECEIVE_QUEUE, queues.receives);
            Memory.putLong(attributes + VerbsLayout.CREATE_SHARED_QUEUE, queues.shared);
            Memory.putInt(attributes + VerbsLayout.CREATE_TYPE, VerbsLayout.TYPE_RELIABLE);
            Memory.putInt(attributes + VerbsLayout.CREATE_SEND_REQUESTS, depth);
            Memory.putInt(attributes + VerbsLayout.CREATE_SEND_SGES, 1);
            Memory.putInt(attributes + VerbsLayout.CREATE_INLINE_BYTES, inlineLength);
            if (!port.hasSharedQueue()) {
                Memory.putInt(attributes + VerbsLayout.CREATE_RECEIVE_REQUESTS, SharedQueues.OWN_RECEIVES);
                Memory.putInt(attributes + VerbsLayout.CREATE_RECEIVE_SGES, 1);
            }
            address = check(verbs.createQueuePair(queues.device.domain, attributes), "cannot make a queue pair");
            inlineLimit = Math.min(inlineLength, Memory.getInt(attributes + VerbsLayout.CREATE_INLINE_BYTES));
        }
        try (Scratch scratch = Scratch.of(VerbsLayout.MODIFY_SIZE)) {
            int access = ACCESS_WITHOUT_READS
                    | MemoryRegion.ACCESS_REMOTE_READ
                    | (port.hasAtomics() ? MemoryRegion.ACCESS_REMOTE_ATOMIC : 0);
            Memory.putInt(scratch.address() + VerbsLayout.MODIFY_ACCESS, access);
            Memory.putByte(scratch.address() + VerbsLayout.MODIFY_PORT, port.number());
            Memory.putShort(scratch.address() + VerbsLayout.MODIFY_PARTITION_INDEX, port.partitionIndex());
            changeState(
                    scratch.address(),
                    VerbsLayout.STATE_INITIAL,
                    VerbsLayout.MASK_INITIAL,
                    "cannot start a queue pair");
        } catch (WeftException failure) {
            close();
            throw failure;
        }
    }

    @Override
    public int number() {
        return Memory.getInt(address + VerbsLayout.QUEUE_PAIR_NUMBER);
    }

    @Override
    public int inlineLimit() {
        return inlineLimit;
    }

    @Override
    public void connect(DeviceAddress peer, int peerNumber, boolean global) {
        Settings settings = queues.device.settings;
        try (Scratch scratch = Scratch.of(VerbsLayout.MODIFY_SIZE)) {
            long attributes = scratch.address();
            Memory.putInt(
                    attributes + VerbsLayout.MODIFY_MTU, Math.min(port.address().mtu(), peer.mtu()));
            Memory.putInt(attributes + VerbsLayout.MODIFY_PEER_NUMBER, peerNumber);
            Memory.putByte(
                    attributes + VerbsLayout.MODIFY_READS_SERVED,
                    port.attributes().readsServed());
            Memory.putByte(
                    attributes + VerbsLayout.MODIFY_RNR_TIMER, port.hasSharedQueue() ? RNR_TIMER : SHORT_RNR_TIMER);
            describePath(attributes, peer, global, settings);
            changeState(
                    attributes,
                    VerbsLayout.STATE_READY_TO_RECEIVE,
                    VerbsLayout.MASK_READY_TO_RECEIVE,
                    port.name() + " has no path to the peer's device");

            Memory.putByte(attributes + VerbsLayout.MODIFY_TIMEOUT, timeoutExponent(settings.get(VerbsKeys.TIMEOUT)));
            Memory.putByte(
                    attributes + VerbsLayout.MODIFY_RETRIES,
                    settings.get(VerbsKeys.RETRY_COUNT).intValue());
            Memory.putByte(attributes + VerbsLayout.MODIFY_RNR_RETRIES, RETRY_FOR_EVER);
            Memory.putByte(
                    attributes + VerbsLayout.MODIFY_READS_STARTED,
                    port.attributes().readsStarted());
            changeState(
                    attributes,
                    VerbsLayout.STATE_READY_TO_SEND,
                    VerbsLayout.MASK_READY_TO_SEND,
                    "cannot make a queue pair send");
        }
    }

    private void describePath(long attributes, DeviceAddress peer, boolean global, Settings settings) {
        Memory.putByte(attributes + VerbsLayout.MODIFY_PATH_PORT, port.number());
        Memory.putByte(attributes + VerbsLayout.MODIFY_SERVICE_LEVEL, (int)
                Math.max(0, settings.get(VerbsKeys.SERVICE_LEVEL)));
        Memory.putShort(attributes + VerbsLayout.MODIFY_PEER_LID, peer.isRoce() ? FIRST_UDP_PORT : peer.lid());
        if (global) {
            Memory.putByte(attributes + VerbsLayout.MODIFY_IS_GLOBAL, 1);
            Memory.putBytes(attributes + VerbsLayout.MODIFY_PEER_GID, peer.gid());
            Memory.putByte(attributes + VerbsLayout.MODIFY_GID_INDEX, port.gidIndex());
            Memory.putByte(
                    attributes + VerbsLayout.MODIFY_HOP_LIMIT,
                    settings.get(VerbsKeys.HOP_LIMIT).intValue());
            Memory.putByte(attributes + VerbsLayout.MODIFY_TRAFFIC_CLASS, port.trafficClass());
        }
    }

    private static int timeoutExponent(long nanos) {
        int exponent = Long.SIZE - Long.numberOfLeadingZeros((nanos - 1) / TIMEOUT_UNIT_NANOS);
        return Math.clamp(exponent, 1, MAX_TIMEOUT_EXPONENT);
    }

    private void changeState(long attributes, int state, int mask, String action) {
        Memory.putInt(attributes + VerbsLayout.MODIFY_STATE, state);
        check(verbs.modifyQueuePair(address, attributes, mask), action);
    }

    @Override
    public long post(long first) {
        long refused = queues.results.address();
        Memory.putLong(refused, first);
        return queues.dataPath.postSends(address, first, refused) == 0 ? 0 : Memory.getLong(refused);
    }

    @Override
    public long postReceives(long first) {
        long refused = queues.results.address();
        Memory.putLong(refused, first);
        return queues.dataPath.postOwnReceives(address, first, refused) == 0 ? 0 : Memory.getLong(refused);
    }

    @Override
    public void disableRemoteReads() {
        if (modify(VerbsLayout.MODIFY_ACCESS, ACCESS_WITHOUT_READS, VerbsLayout.MASK_ACCESS) < 0) {
            stop();
        }
    }

    @Override
    public void stop() {
        modify(VerbsLayout.MODIFY_STATE, VerbsLayout.STATE_ERROR, VerbsLayout.MASK_STATE);
    }

    private int modify(int field, int value, int mask) {
        try (Scratch attributes = Scratch.of(VerbsLayout.MODIFY_SIZE)) {
            Memory.putInt(attributes.address() + field, value);
            return verbs.modifyQueuePair(address, attributes.address(), mask);
        }
    }

    @Override
    public void close() {
        verbs.destroyQueuePair(address);
    }
}
