package dev.weft.internal.transport;

import dev.weft.Access;
import java.lang.foreign.MemorySegment;

/** Memory that peers reach without a worker: a {@link MemoryDomain} has pinned it, or they can map it. */
public abstract class Registration {
    final MemorySegment memory;
    private final long publishedAddress;
    private final Access access;

    protected Registration(MemorySegment memory, long publishedAddress, Access access) {
        this.memory = memory;
        this.publishedAddress = publishedAddress;
        this.access = access;
    }

    /** Returns the domain's part of a remote key, as native UCX packs it. The caller must not change it. */
    public abstract byte[] key();

    protected abstract void unpin();

    /** Returns the address by which peers name a byte of this memory. */
    public final long published(long realAddress) {
        return publishedAddress + (realAddress - memory.address());
    }

    /** Returns what peers may do. */
    public final Access access() {
        return access;
    }

    /** Tells whether the device may write here for a local read. */
    public final boolean isWritable() {
        return !memory.isReadOnly();
    }

    /** Once its arena has closed, the same addresses may belong to other pages than the pinned ones. */
    final boolean holds(long address, long length) {
        return length <= memory.byteSize() - (address - memory.address())
                && memory.scope().isAlive();
    }
}
