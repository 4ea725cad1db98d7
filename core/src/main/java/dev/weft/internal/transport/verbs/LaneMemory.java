package dev.weft.internal.transport.verbs;

import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.MemoryDomain;
import dev.weft.internal.memory.Registration;
import dev.weft.internal.os.VerbsLayout;
import dev.weft.internal.transport.RemoteMemory;
import dev.weft.internal.transport.verbs.VerbsDevices.Usable;
import org.jspecify.annotations.Nullable;

/** A lane's reads, writes and atomics. They share its queue pair with the frames, which keeps them in order. */
final class LaneMemory implements RemoteMemory {
    private static final int STAGING_LIMIT = 8192;

    /** The longest message that every device takes. */
    private static final int DIRECT_LIMIT = 1 << 30;

    private final VerbsLane lane;
    private final SendQueue queue;
    private final Usable place;
    private final int peerDomain;

    LaneMemory(VerbsLane lane, Usable place, int peerDomain) {
        this.lane = lane;
        this.place = place;
        this.peerDomain = peerDomain;
        queue = lane.queue;
    }

    @Override
    public MemoryDomain domain() {
        return place.domain();
    }

    @Override
    public int peerDomain() {
        return peerDomain;
    }

    @Override
    public long unpack(long packed, int length) {
        return length < VerbsDomain.KEY_LENGTH ? NO_KEY : Integer.toUnsignedLong(Memory.getInt(packed));
    }

    @Override
    public int stagingLimit() {
        return STAGING_LIMIT;
    }

    @Override
    public int directLimit() {
        return DIRECT_LIMIT;
    }

    @Override
    public long reserveWrite(long key, long remoteAddress, int length) {
        return stage(VerbsLayout.OPERATION_WRITE, key, remoteAddress, length, null);
    }

    @Override
    public boolean reserveWrite(
            long key, long remoteAddress, int length, Registration source, long address, Callback token) {
        return direct(VerbsLayout.OPERATION_WRITE, length, source, address, token) && aim(key, remoteAddress);
    }

    @Override
    public boolean reserveRead(long key, long remoteAddress, int length, Callback token) {
        return stage(VerbsLayout.OPERATION_READ, key, remoteAddress, length, token) != 0;
    }

    @Override
    public boolean reserveRead(
            long key, long remoteAddress, int length, Registration target, long address, Callback token) {
        return direct(VerbsLayout.OPERATION_READ, length, target, address, token) && aim(key, remoteAddress);
    }

    @Override
    public boolean hasAtomics() {
        return place.port().hasAtomics();
    }

    @Override
    public boolean reserveAdd(long key, long remoteAddress, long operand, @Nullable Callback token) {
        return atomic(VerbsLayout.OPERATION_FETCH_AND_ADD, key, remoteAddress, operand, 0, token);
    }

    @Override
    public boolean reserveCompareAndSwap(
            long key, long remoteAddress, long expected, long replacement, Callback token) {
        return atomic(VerbsLayout.OPERATION_COMPARE_AND_SWAP, key, remoteAddress, expected, replacement, token);
    }

    private long stage(int operation, long key, long remoteAddress, int length, @Nullable Callback token) {
        long bytes = lane.beginAccess() ? queue.reserve(operation, length, token) : 0;
        return bytes != 0 && aim(key, remoteAddress) ? bytes : 0;
    }

    /** The device knows a region by its published address on this side too. */
    private boolean direct(int operation, int length, Registration region, long address, Callback token) {
        int localKey = ((VerbsDomain.Region) region).localKey;
        return lane.beginAccess() && queue.reserveDirect(operation, length, region.published(address), localKey, token);
    }

    private boolean aim(long key, long remoteAddress) {
        Memory.putLong(queue.draft() + VerbsLayout.SEND_REMOTE_ADDRESS, remoteAddress);
        Memory.putInt(queue.draft() + VerbsLayout.SEND_REMOTE_KEY, (int) key);
        return true;
    }

    private boolean atomic(
            int operation, long key, long remoteAddress, long operand, long replacement, @Nullable Callback token) {
        if (!lane.beginAccess() || queue.reserve(operation, Long.BYTES, token) == 0) {
            return false;
        }
        long request = queue.draft();
        Memory.putLong(request + VerbsLayout.SEND_REMOTE_ADDRESS, remoteAddress);
        Memory.putLong(request + VerbsLayout.SEND_ATOMIC_OPERAND, operand);
        Memory.putLong(request + VerbsLayout.SEND_ATOMIC_REPLACEMENT, replacement);
        Memory.putInt(request + VerbsLayout.SEND_ATOMIC_KEY, (int) key);
        return true;
    }
}
