package dev.weft.internal.transport.verbs;

import dev.weft.Access;
import dev.weft.WeftException;
import dev.weft.internal.config.Log;
import dev.weft.internal.os.VerbsLayout;
import dev.weft.internal.transport.MemoryDomain;
import dev.weft.internal.transport.Registration;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One device in one context. It is open while a worker or a region uses it. */
final class VerbsDomain extends MemoryDomain {
    /** A remote key, and then a second one for atomics, which plain verbs do not have. */
    static final int KEY_LENGTH = 2 * Integer.BYTES;

    private static final int NO_ATOMIC_KEY = -1;

    private final Hardware hardware;
    private final Port port;
    private final int index;
    private final Log log;
    private Hardware.@Nullable Adapter adapter;
    private int users;

    /** A region as the device knows it. */
    final class Region extends Registration {
        final int localKey;
        private final Hardware.Pinned pinned;
        private final byte[] key;

        private Region(MemorySegment memory, long publishedAddress, Access access, Hardware.Pinned pinned) {
            super(memory, publishedAddress, access);
            this.pinned = pinned;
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
            pinned.close();
            release();
        }
    }

    /** Makes the domain of the device that has this port. */
    VerbsDomain(Hardware hardware, Port port, int index, Log log) {
        this.hardware = hardware;
        this.port = port;
        this.index = index;
        this.log = log;
    }

    @Override
    public int index() {
        return index;
    }

    /** Returns the open device, which the caller must {@link #release()}. */
    synchronized Hardware.Adapter acquire() {
        if (adapter == null) {
            adapter = hardware.open(port.device());
        }
        users++;
        return adapter;
    }

    synchronized void release() {
        if (--users == 0) {
            Objects.requireNonNull(adapter).close();
            adapter = null;
        }
    }

    /** Pins a range, and keeps the device open for it. The caller must {@link #release()} after closing the result. */
    Hardware.Pinned pinRange(long address, long length, long publishedAddress, int access) {
        Hardware.Adapter open = acquire();
        try {
            return open.pin(address, length, publishedAddress, access);
        } catch (WeftException refused) {
            release();
            throw refused;
        }
    }

    @Override
    protected @Nullable Registration pin(MemorySegment memory, long publishedAddress, Access access) {
        int flags = (memory.isReadOnly() ? 0 : VerbsLayout.ACCESS_LOCAL_WRITE)
                | (access.allows(Access.READ) ? VerbsLayout.ACCESS_REMOTE_READ : 0)
                | (access.allows(Access.WRITE) ? VerbsLayout.ACCESS_REMOTE_WRITE : 0)
                | (access.allows(Access.ATOMIC) && port.hasAtomics() ? VerbsLayout.ACCESS_REMOTE_ATOMIC : 0);
        try {
            Hardware.Pinned pinned = pinRange(memory.address(), memory.byteSize(), publishedAddress, flags);
            return new Region(memory, publishedAddress, access, pinned);
        } catch (WeftException refused) {
            log.warnRarely(
                    "cannot pin",
                    "workers will serve a region that " + port.device() + " cannot reach: "
                            + refused.status().detail());
            return null;
        }
    }
}
