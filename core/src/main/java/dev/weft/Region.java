package dev.weft;

import dev.weft.internal.region.DefaultRegion;
import java.lang.foreign.MemorySegment;

/**
 * Memory that peers may access once they have its key or address. After the first call of {@link #key()} or
 * {@link #address()}, the region stays open until it or its context is closed. Before that call, an allocated region is
 * also freed once neither it nor its memory is reachable. Any thread may call it at any time.
 */
public sealed interface Region extends AutoCloseable permits DefaultRegion {
    /**
     * Returns the memory. If Weft allocated or mapped it, it reads as zeroes once the region is closed; a file keeps its bytes.
     * On the portable path, which Weft takes off Linux or without native access, a closed file's segment throws instead.
     */
    MemorySegment memory();

    /**
     * Returns the address that peers use for its first byte. Unless the region came from
     * {@link Context#registerUnsafe}, the address is a random number, and as secret as the key.
     */
    long address();

    /** Returns what peers may do. */
    Access access();

    /**
     * Returns the key for {@link Endpoint#remoteRegion(byte[])}, or for native UCX's {@code ucp_ep_rkey_unpack}. It is a secret: any
     * peer of this context that learns it has the region's permissions.
     */
    byte[] key();

    /**
     * Ends peers' access to the memory. Later accesses have no effect, and fail with {@link Status#REGION_CLOSED}. If
     * Weft allocated or mapped the memory, an unfinished operation that still needs it as its buffer fails with
     * {@link Status#INVALID_BUFFER}.
     */
    @Override
    void close();
}
