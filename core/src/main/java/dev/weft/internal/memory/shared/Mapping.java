package dev.weft.internal.memory.shared;

import dev.weft.WeftException;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.Mappings;

/** Readable and writable pages that Weft reaches by raw address. It must be closed once, after the last access. */
public record Mapping(long address, long length) implements AutoCloseable {
    /**
     * Maps zeroed memory that no other process sees.
     *
     * @throws WeftException if the kernel refuses
     */
    public static Mapping anonymous(long length) {
        return new Mapping(check(Mappings.mapPrivate(length), "cannot map " + length + " bytes"), length);
    }

    /**
     * Maps the start of a file, and {@linkplain #populate populates} the part that is always in use.
     *
     * @throws WeftException if the kernel refuses
     */
    public static Mapping shared(MemoryFile file, long length, long residentLength) {
        String action = "cannot map " + length + " bytes of shared memory";
        Mapping mapping = new Mapping(check(Mappings.mapShared(file.descriptor(), length, true), action), length);
        int result = Mappings.populate(mapping.address, residentLength);
        if (result < 0) {
            mapping.close();
            throw new WeftException(Errno.status(action, result));
        }
        return mapping;
    }

    /**
     * Allocates the pages of a range now, so that a shortage is an exception here and not a {@code SIGBUS} later.
     *
     * @throws WeftException if there is no memory
     */
    public void populate(long start, long count) {
        int result = Mappings.populate(start, count);
        if (result < 0) {
            throw new WeftException(Errno.status("cannot allocate " + count + " bytes of shared memory", result));
        }
    }

    /** Frees the pages of a range of a shared mapping, in every process. They read as zeroes afterwards. */
    public void discard(long start, long count) {
        Mappings.discard(start, count);
    }

    @Override
    public void close() {
        Mappings.unmap(address, length);
    }

    private static long check(long result, String action) {
        if (result < 0) {
            throw new WeftException(Errno.status(action, result));
        }
        return result;
    }
}
