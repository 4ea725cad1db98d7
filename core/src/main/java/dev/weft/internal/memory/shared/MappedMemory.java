package dev.weft.internal.memory.shared;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.memory.ClosedMemory;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.os.Descriptors;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.Mappings;
import dev.weft.internal.os.MemoryFiles;
import dev.weft.internal.os.MemoryFiles.Identity;
import dev.weft.internal.util.Cleanup;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Owned memory on Linux. Closing frees the pages but keeps the address range until no
 * segment refers to it, so a late access from any thread or process is harmless.
 */
final class MappedMemory implements OwnedMemory {
    private final MemorySegment mapping;
    private final MemorySegment memory;
    private final @Nullable Locator locator;
    private final Cleaner.@Nullable Cleanable descriptor;
    private boolean closed;

    private MappedMemory(MemorySegment mapping, long headerLength, @Nullable Locator locator) {
        this.mapping = mapping;
        this.memory = mapping.asSlice(headerLength);
        this.locator = locator;
        descriptor = locator == null ? null : closeWhenUnreachable(this, locator.descriptor());
    }

    private static Cleaner.Cleanable closeWhenUnreachable(MappedMemory owner, int file) {
        return Cleanup.register(owner, () -> Descriptors.close(file));
    }

    /** Other processes can attach it, unless no {@code memfd} is available. */
    static MappedMemory allocate(long length, boolean peersMayWrite) {
        // The kernel creates a memfd of any length, but checks a private mapping against the available memory. So make
        // a private mapping first, to refuse an impossible length now and not at a later access.
        long total = RegionHeader.LENGTH + length;
        long address = total < 0 ? -Errno.ENOMEM : Mappings.mapPrivate(total);
        if (address < 0) {
            throw new WeftException(Status.NO_MEMORY.withDetail(
                    "cannot allocate a region of " + length + " bytes: " + Errno.text(address)));
        }
        MappedMemory shared = allocateShared(total, peersMayWrite);
        if (shared == null) {
            return new MappedMemory(Mappings.unmapWhenUnreachable(address, total), RegionHeader.LENGTH, null);
        }
        Mappings.unmap(address, total);
        return shared;
    }

    private static @Nullable MappedMemory allocateShared(long total, boolean peersMayWrite) {
        int file = MemoryFiles.create("weft-region", total);
        if (file < 0 || !SpareDescriptors.includes(file)) {
            Descriptors.close(file);
            return null;
        }
        long address = Mappings.mapShared(file, total, true);
        Identity identity = MemoryFiles.identify(file);
        if (address < 0 || identity == null || MemoryFiles.seal(file, peersMayWrite) < 0) {
            if (address >= 0) {
                Mappings.unmap(address, total);
            }
            Descriptors.close(file);
            return null;
        }
        // The token tells files apart when inode numbers repeat. It is no secret: the kernel checks who may attach.
        Locator locator =
                new Locator(file, identity, ThreadLocalRandom.current().nextLong());
        Memory.putLong(address + RegionHeader.TOKEN, locator.token());
        Memory.putLongRelease(address + RegionHeader.STATE, RegionHeader.OPEN);
        return new MappedMemory(Mappings.unmapWhenUnreachable(address, total), RegionHeader.LENGTH, locator);
    }

    static MappedMemory ofFile(MemorySegment mapping) {
        return new MappedMemory(mapping, 0, null);
    }

    @Override
    public MemorySegment memory() {
        return memory;
    }

    /** The action waits for every slice too. */
    @Override
    public MemorySegment share(Runnable whenUnreachable) {
        Arena arena = Arena.ofAuto();
        MemorySegment mapped = memory;
        Cleanup.register(arena.scope(), () -> {
            try {
                whenUnreachable.run();
            } finally {
                Reference.reachabilityFence(mapped);
            }
        });
        return Memory.view(mapped.address(), mapped.byteSize(), arena);
    }

    @Override
    public byte[] locator() {
        return locator == null ? new byte[0] : locator.toBytes();
    }

    /** The kernel keeps the pages of memory that peers may only read until the last peer has detached. */
    @Override
    public synchronized void close() {
        if (closed || mapping.byteSize() == 0) {
            return;
        }
        closed = true;
        ClosedMemory.add(mapping);
        if (descriptor != null) {
            // A full fence: a peer that reads a freed page must then see the revocation.
            Memory.getAndSetLong(mapping.address() + RegionHeader.STATE, RegionHeader.REVOKED);
            Mappings.discard(mapping.address(), mapping.byteSize());
            descriptor.clean();
        }
        Mappings.detach(mapping);
    }
}
