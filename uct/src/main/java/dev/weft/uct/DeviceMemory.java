package dev.weft.uct;

import dev.weft.Access;
import dev.weft.WeftException;
import dev.weft.internal.config.Log;
import dev.weft.internal.memory.MemoryDomain;
import dev.weft.internal.memory.Registration;
import dev.weft.internal.util.Cleanup;
import dev.weft.uct.binding.Domain;
import dev.weft.uct.binding.Pin;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * One context's regions, as a device of libuct's knows them. libuct names memory only by its real address, so a key is:
 *
 * <pre>
 * the real address less the published one (8)   libuct's key
 * </pre>
 */
final class DeviceMemory extends MemoryDomain {
    /** Weft's own {@code rc_verbs} has the indexes below. */
    static final int FIRST_FREE_INDEX = INDEX_LIMIT / 2;

    private final Domain domain;
    private final int index;
    private final Log log;
    private volatile boolean opened;
    private volatile boolean wanted;

    /** A pinned region. */
    static final class Region extends Registration {
        final Pin pin;
        private final Cleaner.Cleanable pinning;
        private final byte[] key;

        private Region(MemorySegment memory, long publishedAddress, Pin pin) {
            super(memory, publishedAddress, Access.ALL);
            this.pin = pin;
            pinning = Cleanup.register(this, pin::close);
            byte[] packed = pin.key();
            key = ByteBuffer.allocate(Long.BYTES + packed.length)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .putLong(memory.address() - publishedAddress)
                    .put(packed)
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

    DeviceMemory(Domain domain, int index, Log log) {
        this.domain = domain;
        this.index = index;
        this.log = log;
    }

    /** Only an open interface tells whether its driver has a use for regions. Until there is one, they are pinned. */
    void onOpened(boolean accessesMemory) {
        if (accessesMemory) {
            wanted = true;
        }
        opened = true;
    }

    int keyLength() {
        return Long.BYTES + domain.keyLength();
    }

    @Override
    public int index() {
        return index;
    }

    /** libuct's keys permit everything, whatever it is asked for, so a region that permits less is not given one. */
    @Override
    protected @Nullable Registration pin(MemorySegment memory, long publishedAddress, Access access) {
        if (!access.allows(Access.ALL) || (opened && !wanted)) {
            return null;
        }
        try {
            return new Region(memory, publishedAddress, new Pin(domain, memory.address(), memory.byteSize()));
        } catch (WeftException refused) {
            log.warnRarely(
                    "cannot pin",
                    "workers will serve a region that " + domain.name() + " cannot reach: "
                            + refused.status().detail());
            return null;
        }
    }
}
