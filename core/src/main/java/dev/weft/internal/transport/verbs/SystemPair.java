package dev.weft.internal.transport.verbs;

import static dev.weft.internal.transport.verbs.SystemAdapter.check;

import dev.weft.WeftException;
import dev.weft.internal.config.Settings;
import dev.weft.internal.config.VerbsKeys;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.Ibverbs;
import dev.weft.internal.os.VerbsLayout;

/** A queue pair in libibverbs. Both ends start at packet number 0, as native UCX does. */
final class SystemPair implements Hardware.QueuePair {
    private static final int ACCESS_WITHOUT_READS = VerbsLayout.ACCESS_LOCAL_WRITE | VerbsLayout.ACCESS_REMOTE_WRITE;

    /** A receiver without buffers is asked again after about a millisecond, for ever. */
    private static final int NOT_READY_TIMER = 13;

    private static final int RETRY_FOR_EVER = 7;

    /** The device's timeout is this unit times a power of two. */
    private static final long TIMEOUT_UNIT_NANOS = 4096;

    private static final int LONGEST_TIMEOUT = 31;

    /** Some RoCE drivers take the UDP source port from the LID field, and want it to be from this range. */
    private static final int FIRST_UDP_PORT = 0xC000;

    private final SystemQueues queues;
    private final Ibverbs verbs;
    private final Port port;
    private final long pair;
    private final int inlineLimit;

    SystemPair(SystemQueues queues, int depth, int inlineLength) {
        this.queues = queues;
        verbs = queues.adapter.verbs;
        port = queues.port;
        try (Scratch scratch = Scratch.of(VerbsLayout.CREATE_SIZE)) {
            long attributes = scratch.address();
            Memory.putLong(attributes + VerbsLayout.CREATE_SEND_QUEUE, queues.sends);
            Memory.putLong(attributes + VerbsLayout.CREATE_RECEIVE_QUEUE, queues.receives);
            Memory.putLong(attributes + VerbsLayout.CREATE_SHARED_QUEUE, queues.shared);
            Memory.putInt(attributes + VerbsLayout.CREATE_TYPE, VerbsLayout.TYPE_RELIABLE);
            pair = check(create(attributes, depth, inlineLength), "cannot make a queue pair");
            inlineLimit = Math.min(inlineLength, Memory.getInt(attributes + VerbsLayout.CREATE_INLINE_BYTES));
        }
        try (Scratch scratch = Scratch.of(VerbsLayout.MODIFY_SIZE)) {
            int access = ACCESS_WITHOUT_READS
                    | VerbsLayout.ACCESS_REMOTE_READ
                    | (port.hasAtomics() ? VerbsLayout.ACCESS_REMOTE_ATOMIC : 0);
            Memory.putInt(scratch.address() + VerbsLayout.MODIFY_ACCESS, access);
            Memory.putByte(scratch.address() + VerbsLayout.MODIFY_PORT, port.number());
            move(
                    scratch.address(),
                    VerbsLayout.STATE_INITIAL,
                    VerbsLayout.MASK_TO_INITIAL,
                    "cannot start a queue pair");
        } catch (WeftException failure) {
            close();
            throw failure;
        }
    }

    /** A device does not tell how much it can take inline, so this asks for less until it agrees. */
    private long create(long attributes, int depth, int inlineLength) {
        for (int inline = inlineLength; ; inline /= 2) {
            Memory.putInt(attributes + VerbsLayout.CREATE_SEND_REQUESTS, depth);
            Memory.putInt(attributes + VerbsLayout.CREATE_SEND_PIECES, 1);
            Memory.putInt(attributes + VerbsLayout.CREATE_INLINE_BYTES, inline);
            long created = verbs.createPair(queues.adapter.domain, attributes);
            if (created != -Errno.EINVAL || inline == 0) {
                return created;
            }
        }
    }

    @Override
    public int number() {
        return Memory.getInt(pair + VerbsLayout.PAIR_NUMBER);
    }

    @Override
    public int inlineLimit() {
        return inlineLimit;
    }

    @Override
    public void connect(DeviceAddress peer, int peerNumber) {
        Settings settings = queues.adapter.settings;
        try (Scratch scratch = Scratch.of(VerbsLayout.MODIFY_SIZE)) {
            long attributes = scratch.address();
            Memory.putInt(
                    attributes + VerbsLayout.MODIFY_MTU, Math.min(port.address().mtu(), peer.mtu()));
            Memory.putInt(attributes + VerbsLayout.MODIFY_PEER_NUMBER, peerNumber);
            Memory.putByte(attributes + VerbsLayout.MODIFY_READS_SERVED, port.readsServed());
            Memory.putByte(attributes + VerbsLayout.MODIFY_NOT_READY_TIMER, NOT_READY_TIMER);
            describePath(attributes, peer, settings);
            move(
                    attributes,
                    VerbsLayout.STATE_RECEIVING,
                    VerbsLayout.MASK_TO_RECEIVING,
                    port.name() + " has no path to the peer's device");

            Memory.putByte(attributes + VerbsLayout.MODIFY_TIMEOUT, timeoutExponent(settings.get(VerbsKeys.TIMEOUT)));
            Memory.putByte(
                    attributes + VerbsLayout.MODIFY_RETRIES,
                    settings.get(VerbsKeys.RETRY_COUNT).intValue());
            Memory.putByte(attributes + VerbsLayout.MODIFY_NOT_READY_RETRIES, RETRY_FOR_EVER);
            Memory.putByte(attributes + VerbsLayout.MODIFY_READS_STARTED, port.readsStarted());
            move(attributes, VerbsLayout.STATE_SENDING, VerbsLayout.MASK_TO_SENDING, "cannot make a queue pair send");
        }
    }

    private void describePath(long attributes, DeviceAddress peer, Settings settings) {
        Memory.putByte(attributes + VerbsLayout.MODIFY_PATH_PORT, port.number());
        Memory.putByte(attributes + VerbsLayout.MODIFY_SERVICE_LEVEL, (int)
                Math.max(0, settings.get(VerbsKeys.SERVICE_LEVEL)));
        Memory.putShort(attributes + VerbsLayout.MODIFY_PEER_LID, peer.isRoce() ? FIRST_UDP_PORT : peer.lid());
        if (peer.isRoce()) {
            Memory.putByte(attributes + VerbsLayout.MODIFY_IS_GLOBAL, 1);
            Memory.putBytes(attributes + VerbsLayout.MODIFY_PEER_GID, peer.gid());
            Memory.putByte(attributes + VerbsLayout.MODIFY_GID_INDEX, port.gidIndex());
            Memory.putByte(attributes + VerbsLayout.MODIFY_HOP_LIMIT, 0xFF);
            Memory.putByte(attributes + VerbsLayout.MODIFY_TRAFFIC_CLASS, (int)
                    Math.max(0, settings.get(VerbsKeys.TRAFFIC_CLASS)));
        }
    }

    private static int timeoutExponent(long nanos) {
        int exponent = Long.SIZE - Long.numberOfLeadingZeros((nanos - 1) / TIMEOUT_UNIT_NANOS);
        return Math.clamp(exponent, 1, LONGEST_TIMEOUT);
    }

    private void move(long attributes, int state, int mask, String action) {
        Memory.putInt(attributes + VerbsLayout.MODIFY_STATE, state);
        check(verbs.modifyPair(pair, attributes, mask), action);
    }

    @Override
    public long post(long first) {
        long refused = queues.results.address();
        Memory.putLong(refused, first);
        return queues.dataPath.postSends(pair, first, refused) == 0 ? 0 : Memory.getLong(refused);
    }

    @Override
    public void forbidReads() {
        if (change(VerbsLayout.MODIFY_ACCESS, ACCESS_WITHOUT_READS, VerbsLayout.MASK_ACCESS) < 0) {
            halt();
        }
    }

    @Override
    public void halt() {
        change(VerbsLayout.MODIFY_STATE, VerbsLayout.STATE_ERROR, VerbsLayout.MASK_STATE);
    }

    private int change(int field, int value, int mask) {
        try (Scratch attributes = Scratch.of(VerbsLayout.MODIFY_SIZE)) {
            Memory.putInt(attributes.address() + field, value);
            return verbs.modifyPair(pair, attributes.address(), mask);
        }
    }

    @Override
    public void close() {
        verbs.destroyPair(pair);
    }
}
