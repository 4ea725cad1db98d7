package dev.weft.internal.io.rdma;

import dev.weft.WeftException;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.Ibverbs;
import dev.weft.internal.os.VerbsLayout;
import java.util.Set;

/**
 * What libibverbs says about a port and its device.
 *
 * @param requiresGlobal whether its packets need a global route header, as those of a virtual function may
 * @param readsStarted how many reads and atomics one queue pair may have under way
 * @param readsServed how many of its peer's it serves at once
 * @param sharedReceives how many buffers a shared receive queue may hold, or 0 if the device has no such queues
 * @param blamesExactly whether a failed completion is known to name the request that failed, and not an unsignalled one before it
 */
public record PortAttributes(
        boolean active,
        boolean ethernet,
        int lid,
        int mtu,
        int gidCount,
        int partitionCount,
        boolean requiresGlobal,
        int readsStarted,
        int readsServed,
        int sharedReceives,
        Atomics atomics,
        boolean blamesExactly) {
    /** The common devices serve no more reads at once, so starting more would be no faster. */
    private static final int MAX_READS = 16;

    /** Mellanox's two ids, and software RoCE's. */
    private static final Set<Integer> EXACT_VENDORS = Set.of(0x02C9, 0x15B3, 0xFF_FFFF);

    /** Towards what a device's atomics are atomic. */
    public enum Atomics {
        NONE,
        SAME_DEVICE,
        PROCESSORS_TOO
    }

    static PortAttributes query(Ibverbs verbs, String name, int number) {
        long context = IbverbsDevice.openContext(verbs, name);
        try (Scratch deviceAttributes = Scratch.of(VerbsLayout.DEVICE_SIZE);
                Scratch portAttributes = Scratch.of(2 * VerbsLayout.PORT_SIZE)) {
            long device = deviceAttributes.address();
            long port = portAttributes.address();
            int result = Math.min(verbs.queryDevice(context, device), verbs.queryPort(context, number, port));
            if (result < 0) {
                throw new WeftException(Errno.status("cannot query it", result));
            }
            boolean shares = Memory.getInt(device + VerbsLayout.DEVICE_SHARED_QUEUES) > 0;
            return new PortAttributes(
                    Memory.getInt(port + VerbsLayout.PORT_STATE) == VerbsLayout.PORT_IS_ACTIVE,
                    Memory.getByte(port + VerbsLayout.PORT_LINK_LAYER) == VerbsLayout.LINK_IS_ETHERNET,
                    Memory.getShort(port + VerbsLayout.PORT_LID),
                    Memory.getInt(port + VerbsLayout.PORT_ACTIVE_MTU),
                    Memory.getInt(port + VerbsLayout.PORT_GID_COUNT),
                    Memory.getShort(port + VerbsLayout.PORT_PARTITION_COUNT),
                    (Memory.getByte(port + VerbsLayout.PORT_FLAGS) & VerbsLayout.PORT_REQUIRES_GLOBAL) != 0,
                    Math.min(MAX_READS, Memory.getInt(device + VerbsLayout.DEVICE_READS_STARTED)),
                    Math.min(0xFF, Memory.getInt(device + VerbsLayout.DEVICE_READS_SERVED)),
                    shares ? Memory.getInt(device + VerbsLayout.DEVICE_SHARED_RECEIVES) : 0,
                    switch (Memory.getInt(device + VerbsLayout.DEVICE_ATOMICS)) {
                        case 0 -> Atomics.NONE;
                        case VerbsLayout.ATOMICS_GLOBAL -> Atomics.PROCESSORS_TOO;
                        default -> Atomics.SAME_DEVICE;
                    },
                    EXACT_VENDORS.contains(Memory.getInt(device + VerbsLayout.DEVICE_VENDOR)));
        } finally {
            verbs.closeDevice(context);
        }
    }
}
