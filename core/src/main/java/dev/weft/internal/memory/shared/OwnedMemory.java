package dev.weft.internal.memory.shared;

import dev.weft.WeftException;
import dev.weft.internal.foreign.NativeAccess;
import dev.weft.internal.memory.PeerMemory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A region's memory that Weft has allocated or mapped. An access after closing is harmless. Any thread may call it. */
public sealed interface OwnedMemory permits MappedMemory, ArenaMemory {
    /**
     * Allocates zeroed memory, which other processes can attach where the system allows that.
     *
     * @throws WeftException with {@code NO_MEMORY} if the system refuses that much
     */
    static OwnedMemory allocate(long length, boolean peersMayWrite) {
        if (length < 0) {
            throw new IllegalArgumentException("cannot allocate " + length + " bytes");
        }
        return NativeAccess.AVAILABLE ? MappedMemory.allocate(length, peersMayWrite) : ArenaMemory.allocate(length);
    }

    /**
     * Maps part of an existing file, which other processes cannot attach.
     *
     * @throws IOException if the file cannot be opened, or is shorter than the range
     */
    static OwnedMemory map(Path file, long offset, long length, boolean writable) throws IOException {
        if (offset < 0 || length < 0) {
            throw new IllegalArgumentException("cannot map " + length + " bytes at offset " + offset + " of " + file);
        }
        try (FileChannel channel = writable
                ? FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)
                : FileChannel.open(file, StandardOpenOption.READ)) {
            long size = channel.size();
            if (length > size - offset) {
                throw new IOException(
                        "cannot map " + length + " bytes at offset " + offset + " of " + file + ", which has " + size);
            }
            MapMode mode = writable ? MapMode.READ_WRITE : MapMode.READ_ONLY;
            Arena arena = NativeAccess.AVAILABLE ? Arena.ofAuto() : Arena.ofShared();
            MemorySegment mapping = channel.map(mode, offset, length, arena);
            return NativeAccess.AVAILABLE ? MappedMemory.ofFile(mapping) : ArenaMemory.ofFile(mapping, arena);
        }
    }

    MemorySegment memory();

    /** Returns allocated memory as a new segment, and runs an action once the user has let go of that. */
    MemorySegment share(Runnable whenUnreachable);

    /** Returns what {@link PeerMemory#attach} needs, or no bytes if this memory cannot be shared. */
    byte[] locator();

    /** Revokes the memory. Closing twice is harmless. */
    void close();
}
