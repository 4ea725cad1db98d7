package dev.weft.internal.transport.verbs;

import dev.weft.Access;
import dev.weft.WeftException;
import dev.weft.internal.config.Log;
import dev.weft.internal.memory.MemoryDomain;
import dev.weft.internal.memory.Registration;
import dev.weft.internal.os.VerbsLayout;
import dev.weft.internal.util.Cleanup;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** One context's regions on one device. */
final class VerbsDomain extends MemoryDomain {
    /** A remote key, and then a second one for atomics, which plain verbs do not have. */
    static final int KEY_LENGTH = 2 * Integer.BYTES;

    private static final int NO_ATOMIC_KEY = -1;

    final SharedAdapter adapter;
    private final Port port;
    private final int index;
    private final Log log;

    /** A region as the device knows it. */
    static final class Region extends Registration {
        final int localKey;
        private final Cleaner.Cleanable pinning;
        private final byte[] key;

        private Region(
                MemorySegment memory,
                long publishedAddress,
                Access access,
                SharedAdapter adapter,
                Hardware.Pinned pinned) {
            super(memory, publishedAddress, access);
            pinning = Cleanup.register(this, () -> adapter.unpin(pinned));
            localKey = pinned.localKey();
            key = ByteBuffer.allocate(KEY_LENGTH)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .putInt(pinned.remoteKey())
                    .putInt(NO_ATOMIC_KEY)
                    .array();
        }

        @Override
        public byte[] key() {
            return key;
        }

        @Override
        protected void unpin() {
            pinning.clean();
        }
    }

    /** Makes the domain of the device that has this port. */
    VerbsDomain(Hardware hardware, Port port, int index, Log log) {
        this.adapter = new SharedAdapter(hardware, port.device());
        this.port = port;
        this.index = index;
        this.log = log;
    }

    @Override
    public int index() {
        return index;
    }

    @Override
    protected @Nullable Registration pin(MemorySegment memory, long publishedAddress, Access access) {
        int flags = (memory.isReadOnly() ? 0 : VerbsLayout.ACCESS_LOCAL_WRITE)
                | (access.allows(Access.READ) ? VerbsLayout.ACCESS_REMOTE_READ : 0)
                | (access.allows(Access.WRITE) ? VerbsLayout.ACCESS_REMOTE_WRITE : 0)
                | (access.allows(Access.ATOMIC) && port.hasAtomics() ? VerbsLayout.ACCESS_REMOTE_ATOMIC : 0);
        try {
            Hardware.Pinned pinned = adapter.pin(memory.address(), memory.byteSize(), publishedAddress, flags);
            return new Region(memory, publishedAddress, access, adapter, pinned);
        } catch (WeftException refused) {
            log.warnRarely(
                    "cannot pin",
                    "workers will serve a region that " + port.device() + " cannot reach: "
                            + refused.status().detail());
            return null;
        }
    }
}
