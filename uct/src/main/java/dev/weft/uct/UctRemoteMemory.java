package dev.weft.uct;

import dev.weft.WeftException;
import dev.weft.internal.memory.MemoryDomain;
import dev.weft.internal.memory.Registration;
import dev.weft.internal.transport.RemoteMemory;
import dev.weft.uct.binding.Capabilities;
import dev.weft.uct.binding.Endpoint;
import dev.weft.uct.binding.MemoryHandle;
import dev.weft.uct.binding.Transfer;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** A lane's puts, gets and atomics. Each takes the place of a frame in the lane's sender, which keeps them in order. */
final class UctRemoteMemory implements RemoteMemory {
    private static final int DEPTH = 64;

    /** The protocols stage every access up to this length, and make only longer ones direct. */
    private static final int LONGEST_COPY = 1024;

    private static final int DIRECT_LIMIT = 1 << 30;

    private final class Slot implements PacketSender.MemoryAccess {
        final Transfer transfer = endpoint.newTransfer();

        @Nullable
        Callback callback;

        long position;
        boolean started;

        @Override
        public void onCommitted() {
            freeSlots.pop();
            position = sender.position + 1;
            started = false;
            inFlight.add(this);
            countDirect(transfer.isDirect() ? 1 : 0);
        }

        @Override
        public boolean start() {
            started = transfer.start();
            return started;
        }

        boolean isDone() {
            return started && transfer.isDone();
        }
    }

    private final WorkerInterface workerInterface;
    private final UctDomain domain;
    private final int peerDomain;
    private final boolean ownerAllowsAtomics;
    private final Endpoint endpoint;
    private final PacketSender sender;
    private final Capabilities.Accesses limits;
    private final RemoteKeys keys;
    private final ArrayDeque<Slot> inFlight = new ArrayDeque<>();

    /** The first is the one that is reserved next. */
    private final ArrayDeque<Slot> freeSlots = new ArrayDeque<>();

    private int directCount;
    private boolean closed;

    UctRemoteMemory(
            WorkerInterface workerInterface,
            UctDomain domain,
            int peerDomain,
            boolean ownerAllowsAtomics,
            Endpoint endpoint,
            PacketSender sender) {
        this.ownerAllowsAtomics = ownerAllowsAtomics;
        this.workerInterface = workerInterface;
        this.domain = domain;
        this.peerDomain = peerDomain;
        this.endpoint = endpoint;
        this.sender = sender;
        limits = workerInterface.capabilities.access();
        keys = new RemoteKeys(workerInterface.driver.keys(), domain.keyLength());
    }

    /**
     * Tells whether a driver can be used for remote memory. An abort must make the device let go of a buffer, which
     * works only for an endpoint with a queue of its own, on a driver that handles a peer's failure.
     */
    static boolean canUse(Capabilities driver) {
        Capabilities.Accesses limits = driver.access();
        return driver.connectsToEndpoint()
                && driver.handlesPeerFailure()
                && limits.copyLimit() > 0
                && limits.directMinimum() <= LONGEST_COPY
                && limits.directLimit() > LONGEST_COPY;
    }

    /** libuct cannot disable remote reads, so a peer could still read an aborted send's buffer after it was reused. */
    @Override
    public boolean stopsReadsAtClose() {
        return false;
    }

    @Override
    public MemoryDomain domain() {
        return domain;
    }

    @Override
    public int peerDomain() {
        return peerDomain;
    }

    @Override
    public long unpack(long packed, int length) {
        return keys.unpack(packed, length);
    }

    @Override
    public void release(long key) {
        keys.release(key);
    }

    @Override
    public int stagingLimit() {
        return Math.min(limits.copyLimit(), Packet.FRAME_LIMIT);
    }

    @Override
    public int directLimit() {
        return Math.min(limits.directLimit(), DIRECT_LIMIT);
    }

    @Override
    public long reserveWrite(long key, long remoteAddress, int length) {
        Transfer transfer = reserve(key, remoteAddress, null);
        if (transfer == null) {
            return 0;
        }
        transfer.put(sender.body, length, null);
        return sender.body;
    }

    @Override
    public boolean reserveWrite(
            long key, long remoteAddress, int length, Registration source, long address, Callback callback) {
        MemoryHandle handle = directHandle(source);
        Transfer transfer = handle == null ? null : reserve(key, remoteAddress, callback);
        if (handle == null || transfer == null) {
            return false;
        }
        transfer.put(address, length, handle);
        return true;
    }

    @Override
    public boolean reserveRead(long key, long remoteAddress, int length, Callback callback) {
        Transfer transfer = reserve(key, remoteAddress, callback);
        if (transfer != null) {
            transfer.get(length);
        }
        return transfer != null;
    }

    @Override
    public boolean reserveRead(
            long key, long remoteAddress, int length, Registration target, long address, Callback callback) {
        MemoryHandle handle = directHandle(target);
        Transfer transfer = handle == null ? null : reserve(key, remoteAddress, callback);
        if (handle == null || transfer == null) {
            return false;
        }
        transfer.get(address, length, handle);
        return true;
    }

    @Override
    public boolean hasAtomics() {
        return limits.atomics() && ownerAllowsAtomics;
    }

    @Override
    public boolean reserveAdd(long key, long remoteAddress, long operand, @Nullable Callback callback) {
        Transfer transfer = reserve(key, remoteAddress, callback);
        if (transfer != null) {
            transfer.add(operand);
        }
        return transfer != null;
    }

    @Override
    public boolean reserveCompareAndSwap(
            long key, long remoteAddress, long expected, long replacement, Callback callback) {
        Transfer transfer = reserve(key, remoteAddress, callback);
        if (transfer != null) {
            transfer.compareAndSwap(expected, replacement);
        }
        return transfer != null;
    }

    /** Returns the position up to which every access has been reported. */
    long reported() {
        Slot oldest = inFlight.peek();
        return oldest == null ? Long.MAX_VALUE : oldest.position - 1;
    }

    /** Reports the accesses that are done. */
    void report() {
        while (!inFlight.isEmpty() && inFlight.element().isDone()) {
            Slot slot = inFlight.remove();
            countDirect(slot.transfer.isDirect() ? -1 : 0);
            Callback callback = slot.callback;
            if (callback != null) {
                callback.onAccessed(slot.transfer.result(), slot.transfer.length());
            }
            slot.callback = null;
            slot.transfer.clear();
            freeSlots.addLast(slot);
            sender.signalWritable();
        }
    }

    /** Reports nothing more, and tells whether the device may still be using a region. */
    boolean close() {
        closed = true;
        boolean inUse = directCount > 0;
        countDirect(-directCount);
        inFlight.clear();
        return inUse;
    }

    private @Nullable Transfer reserve(long key, long remoteAddress, @Nullable Callback callback) {
        if (closed || inFlight.size() == DEPTH || !sender.hasRoom()) {
            return null;
        }
        try {
            if (freeSlots.isEmpty()) {
                freeSlots.push(new Slot());
            }
        } catch (WeftException noMemory) {
            sender.onFailed(noMemory.status());
            return null;
        }
        Slot slot = freeSlots.element();
        slot.callback = callback;
        keys.setRemote(slot.transfer, key, remoteAddress);
        sender.reserve(slot);
        return slot.transfer;
    }

    /**
     * Returns null if no direct access may begin now; see {@link WorkerInterface#directAccesses}. A region that has
     * been closed fails the lane.
     */
    private @Nullable MemoryHandle directHandle(Registration region) {
        if (workerInterface.isInDriver()) {
            sender.signalWritable();
            return null;
        }
        MemoryHandle handle = domain.handleOf(region);
        if (handle == null && !closed) {
            sender.onFailed(Transfer.UNPINNED);
        }
        return handle;
    }

    private void countDirect(int change) {
        directCount += change;
        workerInterface.directAccesses += change;
    }
}
