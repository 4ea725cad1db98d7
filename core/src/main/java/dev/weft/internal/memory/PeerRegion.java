package dev.weft.internal.memory;

import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;

/** A peer's region, mapped into this process. */
public final class PeerRegion {
    /** The state of a region that is open. Any other, such as the zero of a freed page, means that it is revoked. */
    public static final long OPEN = 1;

    private final MemorySegment memory;
    private final long stateAddress;
    private final Runnable unmap;

    public PeerRegion(MemorySegment memory, long stateAddress, Runnable unmap) {
        this.memory = memory;
        this.stateAddress = stateAddress;
        this.unmap = unmap;
    }

    /** Returns the region's bytes, which are read-only unless they were mapped as writable. */
    public MemorySegment memory() {
        return memory;
    }

    /** Tells whether either side has closed. Bytes that were read are good if this is still false after an acquire fence. */
    public boolean isRevoked() {
        try {
            return Memory.getLongAcquire(stateAddress) != OPEN;
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** Lets go of the peer's pages. */
    public void close() {
        unmap.run();
    }
}
