package dev.weft.internal.memory;

import org.jspecify.annotations.Nullable;

/** Maps the regions of one peer on this host, without that peer's help. */
public interface PeerMemory {
    /**
     * Maps a region for puts, gets and atomics. Any thread may use the result, and an access after closing is harmless.
     *
     * @param locator the part of the region's key that says how to find it
     * @param length of the whole region
     * @return null if the region is closed, is not what the locator says, or may not be opened in this way
     */
    @Nullable
    PeerRegion attach(byte[] locator, long length, boolean writable);

    /**
     * Maps a region for one worker to read. Closing the result unmaps it at once, so that must be its last use.
     *
     * @return null as for {@link #attach}, and also if the process has too many such mappings
     */
    @Nullable
    PeerRegion mapForReading(byte[] locator, long length);
}
