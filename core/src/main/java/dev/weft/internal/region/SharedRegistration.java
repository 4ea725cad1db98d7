package dev.weft.internal.region;

import dev.weft.internal.memory.Registration;
import dev.weft.internal.wire.RemoteKey;
import java.lang.foreign.MemorySegment;

/** A region that peers on this host can map. Nothing is pinned, and its key is a whole remote key. */
final class SharedRegistration extends Registration {
    private final byte[] key;

    SharedRegistration(MemorySegment memory, RemoteKey.Range range) {
        super(memory, range.address(), range.access());
        key = RemoteKey.pack(range);
    }

    @Override
    public byte[] key() {
        return key;
    }

    @Override
    protected void unpin() {}
}
