package dev.weft.internal.memory.shared;

import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.PeerMemory;
import dev.weft.internal.memory.PeerRegion;
import dev.weft.internal.os.Mappings;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Maps the {@link OwnedMemory} of another process.
 *
 * @param process its id, as this process sees it
 */
public record ProcessMemory(int process) implements PeerMemory {
    /** Limits the mappings of this process: a JVM crashes if it runs out, and Linux allows 65,530 by default. */
    private static final Semaphore READ_MAPPINGS = new Semaphore(4096);

    @Override
    public @Nullable PeerRegion attach(byte[] locator, long length, boolean writable) {
        long header = Locator.map(process, locator, length, writable);
        if (header == 0) {
            return null;
        }
        MemorySegment mapping = Mappings.unmapWhenUnreachable(header, RegionHeader.LENGTH + length);
        MemorySegment bytes = mapping.asSlice(RegionHeader.LENGTH);
        return new PeerRegion(
                writable ? bytes : bytes.asReadOnly(), header + RegionHeader.STATE, () -> Mappings.detach(mapping));
    }

    @Override
    public @Nullable PeerRegion mapForReading(byte[] locator, long length) {
        if (!READ_MAPPINGS.tryAcquire()) {
            return null;
        }
        long header = Locator.map(process, locator, length, false);
        if (header == 0) {
            READ_MAPPINGS.release();
            return null;
        }
        MemorySegment bytes = Memory.view(header + RegionHeader.LENGTH, length, Arena.global());
        return new PeerRegion(bytes.asReadOnly(), header + RegionHeader.STATE, () -> {
            Mappings.unmap(header, RegionHeader.LENGTH + length);
            READ_MAPPINGS.release();
        });
    }
}
