package dev.weft;

import dev.weft.internal.protocol.remote.DefaultRegion;
import java.lang.foreign.MemorySegment;

/** Memory that the peers of a context's workers may reach. Any thread may call it at any time. */
public sealed interface Region extends AutoCloseable permits DefaultRegion {
    /** Returns the memory. If Weft allocated or mapped it, it reads as zeroes once the region is closed; a file keeps its bytes. */
    MemorySegment memory();

    /** Returns the address by which peers name its first byte. It is no pointer, unless registered as unsafe. */
    long address();

    /** Returns what peers may do. */
    Access access();

    /**
     * Returns the key for {@link Endpoint#remoteRegion(byte[])}, or for native UCX's {@code ucp_ep_rkey_unpack}. It
     * describes the region and is no secret: any peer of this context that knows the address may use the region's
     * permissions.
     */
    byte[] key();

    /** Withdraws the memory. Later accesses touch nothing and fail with {@link Status#REGION_CLOSED}. Like any buffer, memory that an operation is using must be left alone until that is done, or zeroes may be sent. */
    @Override
    void close();
}
