package dev.weft;

import dev.weft.internal.protocol.rma.DefaultRegion;
import java.lang.foreign.MemorySegment;

/**
 * Memory that peers may reach once they have its key or address. From the first call for either, it stays open until it or
 * its context is closed. Before that, an allocated region is also freed when neither it nor its memory is reachable. Any
 * thread may call it at any time.
 */
public sealed interface Region extends AutoCloseable permits DefaultRegion {
    /** Returns the memory. If Weft allocated or mapped it, it reads as zeroes once the region is closed; a file keeps its bytes. */
    MemorySegment memory();

    /** Returns the address by which peers name its first byte. Unless registered as unsafe, it is a random number, and as secret as the key. */
    long address();

    /** Returns what peers may do. */
    Access access();

    /**
     * Returns the key for {@link Endpoint#remoteRegion(byte[])}, or for native UCX's {@code ucp_ep_rkey_unpack}. It is a secret: any
     * peer of this context that learns it has the region's permissions.
     */
    byte[] key();

    /** Withdraws the memory. Later accesses touch nothing and fail with {@link Status#REGION_CLOSED}. If Weft allocated or mapped the memory, an unfinished operation that still needs it as its buffer fails with {@link Status#INVALID_BUFFER}. */
    @Override
    void close();
}
