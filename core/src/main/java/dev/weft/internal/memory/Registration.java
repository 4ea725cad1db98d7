package dev.weft.internal.memory;

import dev.weft.Access;
import dev.weft.internal.util.RangeIndex;
import java.lang.foreign.MemorySegment;

/** Memory that peers reach without a worker: a {@link MemoryDomain} has pinned it, or they can map it. */
public abstract class Registration {
    final MemorySegment memory;
    final RangeIndex.Range<Registration> range;
    private final long publishedAddress;
    private final Access access;
    private final long localKey;

    /** Makes one that no device uses, and which therefore has no local key. */
    protected Registration(MemorySegment memory, long publishedAddress, Access access) {
        this(memory, publishedAddress, access, 0);
    }

    @SuppressWarnings("this-escape")
    Registration(MemorySegment memory, long publishedAddress, Access access, long localKey) {
        this.localKey = localKey;
        this.memory = memory;
        range = new RangeIndex.Range<>(memory.address(), memory.byteSize(), this);
        this.publishedAddress = publishedAddress;
        this.access = access;
    }

    /** Returns the domain's part of a remote key, as native UCX packs it. The caller must not change it. */
    public abstract byte[] key();

    protected abstract void unpin();

    /** Returns the number by which its domain's lanes name it as the local buffer of an access. */
    public final long localKey() {
        return localKey;
    }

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
}
