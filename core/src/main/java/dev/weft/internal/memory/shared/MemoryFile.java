package dev.weft.internal.memory.shared;

import dev.weft.WeftException;
import dev.weft.internal.os.Descriptors;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.MemoryFiles;

/**
 * An open file that is meant to be mapped by two processes. It must be closed once, which its mappings outlive.
 *
 * @param descriptor is only for the socket that passes it
 */
public record MemoryFile(int descriptor) implements AutoCloseable {
    /**
     * Creates a zeroed {@code memfd} that any holder may write, but whose length nobody can change.
     *
     * @param name only labels it in {@code /proc}
     * @throws WeftException if the kernel refuses
     */
    public static MemoryFile createSealed(String name, long length) {
        int file = MemoryFiles.create(name, length);
        int result = file < 0 ? file : MemoryFiles.seal(file, true);
        if (result < 0) {
            Descriptors.close(file);
            throw new WeftException(Errno.status("cannot make sealed shared memory with memfd_create", result));
        }
        return new MemoryFile(file);
    }

    /** Tells whether a file from a peer has this length for good, so that no access to its mapping can fault. */
    public boolean isSealedAt(long length) {
        return MemoryFiles.isSealedAt(descriptor, length);
    }

    @Override
    public void close() {
        Descriptors.close(descriptor);
    }
}
