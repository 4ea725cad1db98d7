package dev.weft.internal.transport.verbs;

import dev.weft.WeftException;
import dev.weft.internal.io.rdma.MemoryRegion;
import dev.weft.internal.io.rdma.SharedDevice;
import org.jspecify.annotations.Nullable;

/**
 * The word that native UCX reads to finish a fence after RDMA writes. It does so even if its peer has named no key for it,
 * which ends the connection. The word is at address 0, and an endpoint address has no room for the key's lowest byte.
 */
final class FlushKey {
    /** The largest page of any kernel. A device needs the real and the published address at the same offset in a page. */
    static final int PAGE = 64 * 1024;

    /** Drivers count or draw the lowest byte, and plain verbs cannot choose it. */
    private static final int MOST_TRIES = 4096;

    private FlushKey() {}

    /** Pins a word of this memory, which is two pages long, under a key whose lowest byte is 0; or returns null. */
    static @Nullable MemoryRegion pin(SharedDevice device, long memory, int ordering) {
        try {
            for (int tries = 0; tries < MOST_TRIES; tries++) {
                MemoryRegion region = device.pin(
                        (memory + PAGE - 1) & -PAGE, Long.BYTES, 0, MemoryRegion.ACCESS_REMOTE_READ | ordering);
                if ((region.remoteKey() & 0xFF) == 0) {
                    return region;
                }
                device.unpin(region);
            }
            return null;
        } catch (WeftException cannotPin) {
            return null;
        }
    }
}
