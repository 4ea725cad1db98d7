package dev.weft.internal.transport.verbs;

import dev.weft.internal.io.rdma.WorkLayout;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.MemoryDomain;
import dev.weft.internal.memory.Registration;
import dev.weft.internal.transport.RemoteMemory;
import org.jspecify.annotations.Nullable;

/**
 * A lane's reads, writes and atomics. They share its queue pair with the frames, which keeps them in order.
 *
 * <p>A key's low word is the device's. With a native peer the high word is the key of a strictly ordered view of the region,
 * if it has one. With a Weft peer it is a serial number, since a device soon gives a closed region's key to another.
 */
final class VerbsRemoteMemory implements RemoteMemory {
    private static final int STAGING_LIMIT = 8192;

    /** The longest message that every device takes. */
    private static final int DIRECT_LIMIT = 1 << 30;

    private final VerbsLane lane;
    private final SendQueue queue;
    private final UsablePort usablePort;
    private final int peerDomain;
    private final EndpointAddress peer;
    private final boolean peerIsNative;
    private int serial;
    private boolean ordersWrites;

    VerbsRemoteMemory(
            VerbsLane lane, UsablePort usablePort, int peerDomain, EndpointAddress peer, boolean peerIsNative) {
        this.peer = peer;
        this.peerIsNative = peerIsNative;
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
        if (length < VerbsDomain.KEY_LENGTH) {
            return NO_KEY;
        }
        serial = (serial + 1) & Integer.MAX_VALUE;
        return peerIsNative
                ? Memory.getLong(packed)
                : (long) serial << Integer.SIZE | Integer.toUnsignedLong(Memory.getInt(packed));
    }

    @Override
    public void orderWrites() {
        ordersWrites = true;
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
                && setRemote(key, remoteAddress, ordersWrites);
    }

    @Override
    public boolean reserveRead(long key, long remoteAddress, int length, Callback callback) {
        return reserveStaged(WorkLayout.OPERATION_READ, key, remoteAddress, length, callback) != 0;
    }

    @Override
    public boolean reserveRead(
            long key, long remoteAddress, int length, Registration target, long address, Callback callback) {
        return reserveDirect(WorkLayout.OPERATION_READ, length, target, address, callback)
                && setRemote(key, remoteAddress, false);
    }

    @Override
    public boolean hasAtomics() {
        return usablePort.port().hasAtomics() && peer.deviceAtomics();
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
        return bytes != 0 && setRemote(key, remoteAddress, ordersWrites && operation == WorkLayout.OPERATION_WRITE)
                ? bytes
                : 0;
    }

    /** The device knows a region only by its published address, even as a local buffer. */
    private boolean reserveDirect(int operation, int length, Registration region, long address, Callback callback) {
        int localKey = (int) region.localKey();
        return lane.beginAccess()
                && queue.reserveDirect(operation, length, region.published(address), localKey, callback);
    }

    private boolean setRemote(long key, long remoteAddress, boolean ordered) {
        setRemote(key, remoteAddress, ordered, WorkLayout.SEND_REMOTE_KEY);
        return true;
    }

    private long setRemote(long key, long remoteAddress, boolean ordered, int keyField) {
        int strictKey = (int) (key >> Integer.SIZE);

        boolean strict = ordered && peerIsNative && strictKey != VerbsDomain.NO_STRICT_KEY;
        long request = queue.useKey(key);
        Memory.putLong(request + WorkLayout.SEND_REMOTE_ADDRESS, remoteAddress + (strict ? peer.strictOffset() : 0));
        Memory.putInt(request + keyField, strict ? strictKey : (int) key);
        return request;
    }

    private boolean reserveAtomic(
            int operation, long key, long remoteAddress, long operand, long replacement, @Nullable Callback callback) {
        if (!lane.beginAccess() || queue.reserve(operation, Long.BYTES, callback) == 0) {
            return false;
        }
        long request = setRemote(key, remoteAddress, true, WorkLayout.SEND_ATOMIC_KEY);
        Memory.putLong(request + WorkLayout.SEND_ATOMIC_OPERAND, operand);
        Memory.putLong(request + WorkLayout.SEND_ATOMIC_REPLACEMENT, replacement);

        return true;
    }
}
