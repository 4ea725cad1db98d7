package dev.weft.internal.memory;

import dev.weft.Access;
import dev.weft.internal.util.Cleanup;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Cleaner;

/** Memory that a device has pinned. It is unpinned when it is withdrawn, or else when it becomes unreachable. */
public final class DeviceRegistration extends Registration {
    private final byte[] key;
    private final Cleaner.Cleanable cleanup;

    /** The task that unpins it must not refer to its {@link MemoryDomain}, which would then never be unreachable. */
    public DeviceRegistration(
            MemorySegment memory, long publishedAddress, Access access, long localKey, byte[] key, Runnable unpin) {
        super(memory, publishedAddress, access, localKey);
        this.key = key;
        cleanup = Cleanup.register(this, unpin);
    }

    @Override
    public byte[] key() {
        return key;
    }

    @Override
    protected void unpin() {
        cleanup.clean();
    }
}
