package dev.weft.internal.io.rdma;

import dev.weft.WeftException;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.Mappings;

/** An array of pinned buffers of one length. They have no remote access, so no peer can name them. */
public final class PinnedBuffers {

    private final SharedDevice device;
    private final int bufferLength;
    private final long base;
    private final long length;
    private final MemoryRegion region;

    /** Pins them, with a flag for their ordering or 0. */
    public PinnedBuffers(SharedDevice device, int count, int bufferLength, int ordering) {
        this.bufferLength = bufferLength;
        this.device = device;
        length = (long) count * bufferLength;
        base = Mappings.mapPrivate(length);
        if (base < 0) {
            throw new WeftException(Errno.status("cannot allocate " + length + " bytes of buffers", base));
        }
        try {
            region = device.pin(base, length, base, MemoryRegion.ACCESS_LOCAL_WRITE | ordering);
        } catch (WeftException refused) {
            Mappings.unmap(base, length);
            throw refused;
        }
    }

    public long address(int index) {
        return base + (long) index * bufferLength;
    }

    public int localKey() {
        return region.localKey();
    }

    public void close() {
        device.unpin(region);
        Mappings.unmap(base, length);
    }
}
