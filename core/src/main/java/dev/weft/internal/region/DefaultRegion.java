package dev.weft.internal.region;

import dev.weft.Access;
import dev.weft.Region;
import java.lang.foreign.MemorySegment;

/**
 * A {@link Region}. Peers can reach it only once its key or address has been taken. Until then nothing of Weft's refers to
 * this object, so the collector can tell when the user has let go of it.
 */
public final class DefaultRegion implements Region {
    final LocalRegion local;
    private final MemorySegment memory;

    DefaultRegion(LocalRegion local, MemorySegment memory) {
        this.local = local;
        this.memory = memory;
    }

    @Override
    public MemorySegment memory() {
        return memory;
    }

    @Override
    public long address() {
        local.publish(this);
        return local.address();
    }

    @Override
    public Access access() {
        return local.access();
    }

    @Override
    public byte[] key() {
        local.publish(this);
        return local.key();
    }

    @Override
    public void close() {
        local.close();
    }

    @Override
    public String toString() {
        return local.toString();
    }
}
