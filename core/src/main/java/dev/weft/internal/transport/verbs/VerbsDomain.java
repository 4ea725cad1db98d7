package dev.weft.internal.transport.verbs;

import dev.weft.Access;
import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.Log;
import dev.weft.internal.config.Settings;
import dev.weft.internal.config.VerbsKeys;
import dev.weft.internal.config.VerbsKeys.Wish;
import dev.weft.internal.io.rdma.MemoryRegion;
import dev.weft.internal.io.rdma.PinnedBuffers;
import dev.weft.internal.io.rdma.RdmaDriver;
import dev.weft.internal.io.rdma.RdmaPort;
import dev.weft.internal.io.rdma.SharedDevice;
import dev.weft.internal.memory.DeviceRegistration;
import dev.weft.internal.memory.MemoryDomain;
import dev.weft.internal.memory.Registration;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** One context's regions on one device. */
final class VerbsDomain extends MemoryDomain {
    /** A remote key, and then one for a strictly ordered view, which Weft's regions do not need. */
    static final int KEY_LENGTH = 2 * Integer.BYTES;

    static final int NO_STRICT_KEY = -1;

    final SharedDevice device;
    private final RdmaPort port;
    private final int index;
    private final Log log;

    /** The length of each pinned region, by its published address. */
    private final ConcurrentSkipListMap<Long, Long> open = new ConcurrentSkipListMap<>();

    /** The flag for memory in which no peer can see the order of the device's writes, or 0. */
    final int ordering;

    /** Whether the device takes no memory without relaxed ordering. */
    private final boolean relaxedOnly;

    /**
     * Makes the domain of the device that has this port.
     *
     * @throws WeftException if the device pins nothing
     */
    VerbsDomain(RdmaDriver driver, RdmaPort port, int index, Settings settings) {
        this.device = new SharedDevice(driver, port.device());
        this.port = port;
        this.index = index;
        log = settings.log();
        Wish wish = settings.get(VerbsKeys.RELAXED_ORDERING);
        WeftException strictRefusal = tryPinning(0);
        relaxedOnly = strictRefusal != null;
        boolean wanted = relaxedOnly || wish == Wish.YES || (wish == Wish.AUTO && driver.prefersRelaxedOrdering());
        boolean relaxed = wanted && tryPinning(MemoryRegion.ACCESS_RELAXED_ORDERING) == null;
        if (strictRefusal != null && !relaxed) {
            throw strictRefusal;
        }
        if (relaxedOnly && wish == Wish.NO) {
            throw new WeftException(Status.UNSUPPORTED.withDetail(
                    "it takes only memory with relaxed ordering, which UCX_IB_PCI_RELAXED_ORDERING forbids"));
        }
        ordering = relaxed ? MemoryRegion.ACCESS_RELAXED_ORDERING : 0;
    }

    private @Nullable WeftException tryPinning(int flag) {
        try {
            new PinnedBuffers(device, 1, VerbsLane.MESSAGE_LIMIT, flag).close();
            return null;
        } catch (WeftException refused) {
            return refused;
        }
    }

    /** Pins buffers for messages. They are read only after a completion, so the order of writes to them is of no concern. */
    PinnedBuffers pinBuffers(int count) {
        return new PinnedBuffers(device, count, VerbsLane.MESSAGE_LIMIT, ordering);
    }

    @Override
    public int index() {
        return index;
    }

    @Override
    protected @Nullable Registration pin(MemorySegment memory, long publishedAddress, Access access) {
        // A fence relies on a peer's writes keeping their order, so without strict ordering the worker serves them.
        boolean written = access.allows(Access.WRITE) || access.allows(Access.ATOMIC);
        if (written && relaxedOnly) {
            return null;
        }
        int flags = (written ? 0 : ordering)
                | (memory.isReadOnly() ? 0 : MemoryRegion.ACCESS_LOCAL_WRITE)
                | (access.allows(Access.READ) ? MemoryRegion.ACCESS_REMOTE_READ : 0)
                | (access.allows(Access.WRITE) ? MemoryRegion.ACCESS_REMOTE_WRITE : 0)
                | (access.allows(Access.ATOMIC) && port.hasAtomics() ? MemoryRegion.ACCESS_REMOTE_ATOMIC : 0);
        try {
            return newRegistration(device, open, memory, publishedAddress, access, flags);
        } catch (WeftException refused) {
            log.warnRarely(
                    "cannot pin",
                    "workers will serve a region that " + port.device() + " cannot reach: "
                            + refused.status().detail());
            return null;
        }
    }

    /** Tells whether a region that is pinned has this published address. */
    boolean isOpenAt(long address) {
        Map.Entry<Long, Long> region = open.floorEntry(address);
        return region != null && Long.compareUnsigned(address - region.getKey(), region.getValue()) < 0;
    }

    private static Registration newRegistration(
            SharedDevice device,
            Map<Long, Long> open,
            MemorySegment memory,
            long publishedAddress,
            Access access,
            int flags) {
        MemoryRegion region = device.pin(memory.address(), memory.byteSize(), publishedAddress, flags);
        byte[] key = ByteBuffer.allocate(KEY_LENGTH)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(region.remoteKey())
                .putInt(NO_STRICT_KEY)
                .array();
        // A real address may be registered again, or twice at once, and so identifies no region.
        if (publishedAddress != memory.address()) {
            open.put(publishedAddress, memory.byteSize());
        }
        return new DeviceRegistration(memory, publishedAddress, access, region.localKey(), key, () -> {
            open.remove(publishedAddress);
            device.unpin(region);
        });
    }
}
