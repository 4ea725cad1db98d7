package dev.weft.internal.transport.verbs;

import dev.weft.internal.io.rdma.WorkLayout;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.MemoryDomain;
import dev.weft.internal.memory.Registration;
import dev.weft.internal.transport.RemoteMemory;
import org.jspecify.annotations.Nullable;

/** A lane's reads, writes and atomics. They share its queue pair with the frames, which keeps them in order. */
final class VerbsRemoteMemory implements RemoteMemory {
    private static final int STAGING_LIMIT = 8192;

    /** The longest message that every device takes. */
    private static final int DIRECT_LIMIT = 1 << 30;

    private final VerbsLane lane;
    private final SendQueue queue;
    private final UsablePort usablePort;
    private final int peerDomain;

    VerbsRemoteMemory(VerbsLane lane, UsablePort usablePort, int peerDomain) {
        this.lane = lane;
        this.usablePort = usablePort;
        this.peerDomain = peerDomain;
        queue = lane.queue;
    }

    @Override
    public MemoryDomain domain() {
        return usablePort.domain();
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
        return reserveStaged(WorkLayout.OPERATION_WRITE, key, remoteAddress, length, null);
    }

    @Override
    public boolean reserveWrite(
            long key, long remoteAddress, int length, Registration source, long address, Callback callback) {
        return reserveDirect(WorkLayout.OPERATION_WRITE, length, source, address, callback)
                && setRemote(key, remoteAddress);
    }

    @Override
    public boolean reserveRead(long key, long remoteAddress, int length, Callback callback) {
        return reserveStaged(WorkLayout.OPERATION_READ, key, remoteAddress, length, callback) != 0;
    }

    @Override
    public boolean reserveRead(
            long key, long remoteAddress, int length, Registration target, long address, Callback callback) {
        return reserveDirect(WorkLayout.OPERATION_READ, length, target, address, callback)
                && setRemote(key, remoteAddress);
    }

    @Override
    public boolean hasAtomics() {
        return lane.usesDeviceAtomics();
    }

    @Override
    public boolean reserveAdd(long key, long remoteAddress, long operand, @Nullable Callback callback) {
        return reserveAtomic(WorkLayout.OPERATION_FETCH_AND_ADD, key, remoteAddress, operand, 0, callback);
    }

    @Override
    public boolean reserveCompareAndSwap(
            long key, long remoteAddress, long expected, long replacement, Callback callback) {
        return reserveAtomic(
                WorkLayout.OPERATION_COMPARE_AND_SWAP, key, remoteAddress, expected, replacement, callback);
    }

    private long reserveStaged(int operation, long key, long remoteAddress, int length, @Nullable Callback callback) {
        long bytes = lane.beginAccess() ? queue.reserve(operation, length, callback) : 0;
        return bytes != 0 && setRemote(key, remoteAddress) ? bytes : 0;
    }

    /** The device knows a region only by its published address, even as a local buffer. */
    private boolean reserveDirect(int operation, int length, Registration region, long address, Callback callback) {
        int localKey = (int) region.localKey();
        return lane.beginAccess()
                && queue.reserveDirect(operation, length, region.published(address), localKey, callback);
    }

    private boolean setRemote(long key, long remoteAddress) {
        Memory.putLong(queue.reservedRequest() + WorkLayout.SEND_REMOTE_ADDRESS, remoteAddress);
        Memory.putInt(queue.reservedRequest() + WorkLayout.SEND_REMOTE_KEY, (int) key);
        return true;
    }

    private boolean reserveAtomic(
            int operation, long key, long remoteAddress, long operand, long replacement, @Nullable Callback callback) {
        if (!lane.beginAccess() || queue.reserve(operation, Long.BYTES, callback) == 0) {
            return false;
        }
        long request = queue.reservedRequest();
        Memory.putLong(request + WorkLayout.SEND_REMOTE_ADDRESS, remoteAddress);
        Memory.putLong(request + WorkLayout.SEND_ATOMIC_OPERAND, operand);
        Memory.putLong(request + WorkLayout.SEND_ATOMIC_REPLACEMENT, replacement);
        Memory.putInt(request + WorkLayout.SEND_ATOMIC_KEY, (int) key);
        return true;
    }
}
