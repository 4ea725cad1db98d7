package dev.weft.uct;

import dev.weft.WeftException;
import dev.weft.internal.memory.MemoryDomain;
import dev.weft.internal.memory.Registration;
import dev.weft.internal.transport.RemoteMemory;
import dev.weft.uct.binding.Capabilities;
import dev.weft.uct.binding.Endpoint;
import dev.weft.uct.binding.Transfer;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** A lane's puts, gets and atomics. Each passes through its outbox in the place of a frame, which keeps them in order. */
final class LaneMemory implements RemoteMemory {
    private static final int DEPTH = 64;

    /** The protocols copy anything up to this length. */
    private static final int LONGEST_COPY = 1024;

    private static final int DIRECT_LIMIT = 1 << 30;

    private final class Slot implements PacketOutbox.Cargo {
        final Transfer transfer = endpoint.newTransfer();

        @Nullable
        Callback token;

        long position;
        boolean started;

        @Override
        public void onCommitted() {
            spares.pop();
            position = outbox.position + 1;
            started = false;
            underWay.add(this);
            lend(transfer.isDirect() ? 1 : 0);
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

    private final Port port;
    private final DeviceMemory domain;
    private final int peerDomain;
    private final Endpoint endpoint;
    private final PacketOutbox outbox;
    private final Capabilities.Accesses limits;
    private final PeerKeys keys;
    private final ArrayDeque<Slot> underWay = new ArrayDeque<>();

    /** The first is the one that is reserved. */
    private final ArrayDeque<Slot> spares = new ArrayDeque<>();

    private int lent;
    private boolean closed;

    LaneMemory(Port port, DeviceMemory domain, int peerDomain, Endpoint endpoint, PacketOutbox outbox) {
        this.port = port;
        this.domain = domain;
        this.peerDomain = peerDomain;
        this.endpoint = endpoint;
        this.outbox = outbox;
        limits = port.capabilities.access();
        keys = new PeerKeys(port.driver.keys(), domain.keyLength());
    }

    /** Only an endpoint with a queue of its own, which survives its peer's failure, can be made to let go of a buffer. */
    static boolean canUse(Capabilities driver) {
        Capabilities.Accesses limits = driver.access();
        return driver.connectsToEndpoint()
                && driver.survivesPeers()
                && limits.copyLimit() > 0
                && limits.directMinimum() <= LONGEST_COPY
                && limits.directLimit() > LONGEST_COPY;
    }

    /** libuct has no call for it, so an aborted send's buffer could still be read after it was reused. */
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
        transfer.put(outbox.body, length, null);
        return outbox.body;
    }

    @Override
    public boolean reserveWrite(
            long key, long remoteAddress, int length, Registration source, long address, Callback token) {
        Transfer transfer = mayLend() ? reserve(key, remoteAddress, token) : null;
        if (transfer != null) {
            transfer.put(address, length, ((DeviceMemory.Region) source).pin);
        }
        return transfer != null;
    }

    @Override
    public boolean reserveRead(long key, long remoteAddress, int length, Callback token) {
        Transfer transfer = reserve(key, remoteAddress, token);
        if (transfer != null) {
            transfer.get(length);
        }
        return transfer != null;
    }

    @Override
    public boolean reserveRead(
            long key, long remoteAddress, int length, Registration target, long address, Callback token) {
        Transfer transfer = mayLend() ? reserve(key, remoteAddress, token) : null;
        if (transfer != null) {
            transfer.get(address, length, ((DeviceMemory.Region) target).pin);
        }
        return transfer != null;
    }

    @Override
    public boolean hasAtomics() {
        return limits.atomics();
    }

    @Override
    public boolean reserveAdd(long key, long remoteAddress, long operand, @Nullable Callback token) {
        Transfer transfer = reserve(key, remoteAddress, token);
        if (transfer != null) {
            transfer.add(operand);
        }
        return transfer != null;
    }

    @Override
    public boolean reserveCompareAndSwap(
            long key, long remoteAddress, long expected, long replacement, Callback token) {
        Transfer transfer = reserve(key, remoteAddress, token);
        if (transfer != null) {
            transfer.compareAndSwap(expected, replacement);
        }
        return transfer != null;
    }

    /** Returns the position up to which every access has been reported. */
    long reported() {
        Slot oldest = underWay.peek();
        return oldest == null ? Long.MAX_VALUE : oldest.position - 1;
    }

    /** Reports the accesses that are done. */
    void report() {
        while (!underWay.isEmpty() && underWay.element().isDone()) {
            Slot slot = underWay.remove();
            lend(slot.transfer.isDirect() ? -1 : 0);
            Callback token = slot.token;
            if (token != null) {
                token.onAccessed(slot.transfer.result(), slot.transfer.length());
            }
            slot.token = null;
            slot.transfer.clear();
            spares.addLast(slot);
            outbox.announce();
        }
    }

    /** Reports nothing more, and tells whether the device may still be using a region. */
    boolean close() {
        closed = true;
        boolean lending = lent > 0;
        lend(-lent);
        underWay.clear();
        return lending;
    }

    private @Nullable Transfer reserve(long key, long remoteAddress, @Nullable Callback token) {
        if (closed || underWay.size() == DEPTH || !outbox.hasRoom()) {
            return null;
        }
        try {
            if (spares.isEmpty()) {
                spares.push(new Slot());
            }
        } catch (WeftException noMemory) {
            outbox.onFailed(noMemory.status());
            return null;
        }
        Slot slot = spares.element();
        slot.token = token;
        keys.aim(slot.transfer, key, remoteAddress);
        outbox.reserve(slot);
        return slot.transfer;
    }

    /** See {@link Port#lendings}. */
    private boolean mayLend() {
        if (port.isInDriver()) {
            outbox.announce();
        }
        return !port.isInDriver();
    }

    private void lend(int change) {
        lent += change;
        port.lendings += change;
    }
}
