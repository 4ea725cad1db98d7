package dev.weft.internal.transport.verbs;

import dev.weft.Access;
import dev.weft.WeftException;
import dev.weft.internal.config.Log;
import dev.weft.internal.io.rdma.MemoryRegion;
import dev.weft.internal.io.rdma.RdmaDriver;
import dev.weft.internal.io.rdma.RdmaPort;
import dev.weft.internal.io.rdma.SharedDevice;
import dev.weft.internal.memory.DeviceRegistration;
import dev.weft.internal.memory.MemoryDomain;
import dev.weft.internal.memory.Registration;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** One context's regions on one device. */
final class VerbsDomain extends MemoryDomain {
    /** A remote key, and then a second one for atomics, which plain verbs do not have. */
    static final int KEY_LENGTH = 2 * Integer.BYTES;

    private static final int NO_ATOMIC_KEY = -1;

    final SharedDevice device;
    private final RdmaPort port;
    private final int index;
    private final Log log;

    /** Makes the domain of the device that has this port. */
    VerbsDomain(RdmaDriver driver, RdmaPort port, int index, Log log) {
        this.device = new SharedDevice(driver, port.device());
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
        int flags = (memory.isReadOnly() ? 0 : MemoryRegion.ACCESS_LOCAL_WRITE)
                | (access.allows(Access.READ) ? MemoryRegion.ACCESS_REMOTE_READ : 0)
                | (access.allows(Access.WRITE) ? MemoryRegion.ACCESS_REMOTE_WRITE : 0)
                | (access.allows(Access.ATOMIC) && port.hasAtomics() ? MemoryRegion.ACCESS_REMOTE_ATOMIC : 0);
        try {
            return newRegistration(device, memory, publishedAddress, access, flags);
        } catch (WeftException refused) {
            log.warnRarely(
                    "cannot pin",
                    "workers will serve a region that " + port.device() + " cannot reach: "
                            + refused.status().detail());
            return null;
        }
    }

    private static Registration newRegistration(
            SharedDevice device, MemorySegment memory, long publishedAddress, Access access, int flags) {
        MemoryRegion region = device.pin(memory.address(), memory.byteSize(), publishedAddress, flags);
        byte[] key = ByteBuffer.allocate(KEY_LENGTH)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(region.remoteKey())
                .putInt(NO_ATOMIC_KEY)
                .array();
        return new DeviceRegistration(
                memory, publishedAddress, access, region.localKey(), key, () -> device.unpin(region));
    }
}
