package dev.weft.uct;

import dev.weft.Access;
import dev.weft.WeftException;
import dev.weft.internal.config.Log;
import dev.weft.internal.memory.DeviceRegistration;
import dev.weft.internal.memory.MemoryDomain;
import dev.weft.internal.memory.Registration;
import dev.weft.internal.util.LongMap;
import dev.weft.uct.binding.Domain;
import dev.weft.uct.binding.MemoryHandle;
import java.lang.foreign.MemorySegment;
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
final class UctDomain extends MemoryDomain {
    /** Weft's own {@code rc_verbs} has the indexes below. */
    static final int FIRST_FREE_INDEX = INDEX_LIMIT / 2;

    /** Whether any driver of this domain accesses remote memory. Only an open interface can tell. */
    private enum Use {
        UNKNOWN,
        UNUSED,
        USED
    }

    /** The memory handles, by their registrations' local keys. No key is used twice, so a stale one finds nothing. */
    private static final class HandleTable {
        private final LongMap<MemoryHandle> byKey = new LongMap<>(0);
        private long nextKey;

        synchronized long add(MemoryHandle handle) {
            byKey.put(nextKey, handle);
            return nextKey++;
        }

        synchronized @Nullable MemoryHandle get(long key) {
            return byKey.get(key);
        }

        synchronized void remove(long key) {
            byKey.remove(key);
        }
    }

    private final Domain domain;
    private final int index;
    private final Log log;
    private final HandleTable handles = new HandleTable();
    private volatile Use use = Use.UNKNOWN;

    UctDomain(Domain domain, int index, Log log) {
        this.domain = domain;
        this.index = index;
        this.log = log;
    }

    /** Records what an interface of this domain can do. Until the first is opened, regions are pinned in case. */
    synchronized void onOpened(boolean accessesMemory) {
        use = accessesMemory || use == Use.USED ? Use.USED : Use.UNUSED;
    }

    /** Returns libuct's handle for one of this domain's registrations, or null if that has been withdrawn. */
    @Nullable
    MemoryHandle handleOf(Registration registration) {
        return handles.get(registration.localKey());
    }

    int keyLength() {
        return Long.BYTES + domain.keyLength();
    }

    @Override
    public int index() {
        return index;
    }

    /** libuct's keys permit every access, whatever flags it is given, so a region that permits less is not pinned. */
    @Override
    protected @Nullable Registration pin(MemorySegment memory, long publishedAddress, Access access) {
        if (!access.allows(Access.ALL) || use == Use.UNUSED) {
            return null;
        }
        try {
            return newRegistration(
                    handles, memory, publishedAddress, new MemoryHandle(domain, memory.address(), memory.byteSize()));
        } catch (WeftException refused) {
            log.warnRarely(
                    "cannot pin",
                    "workers will serve a region that " + domain.name() + " cannot reach: "
                            + refused.status().detail());
            return null;
        }
    }

    private static Registration newRegistration(
            HandleTable handles, MemorySegment memory, long publishedAddress, MemoryHandle handle) {
        byte[] packed = handle.key();
        byte[] key = ByteBuffer.allocate(Long.BYTES + packed.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(memory.address() - publishedAddress)
                .put(packed)
                .array();
        long localKey = handles.add(handle);
        return new DeviceRegistration(memory, publishedAddress, Access.ALL, localKey, key, () -> {
            handles.remove(localKey);
            handle.close();
        });
    }
}
