package dev.weft;

import dev.weft.internal.worker.DefaultContext;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;

/** Settings, devices and memory regions, shared by workers. Any thread may call it at any time. If it becomes unreachable with all that was made from it, its connections are reset and its resources freed. */
public sealed interface Context extends AutoCloseable permits DefaultContext {
    /** Opens a context with the settings of {@link Config#fromEnvironment()}. */
    static Context open() {
        return open(Config.fromEnvironment());
    }

    /**
     * Opens a context with the given settings.
     *
     * @throws WeftException with {@link Status#NO_DEVICE} if they leave no usable transport
     */
    static Context open(Config config) {
        return DefaultContext.open(config);
    }

    /** Returns the settings that this context was opened with. */
    Config config();

    /** Lists every transport and device, with the reason for each that is not in use. */
    List<Device> devices();

    /** Makes a worker, which lives until it or this context is closed. */
    Worker newWorker();

    /**
     * Allocates zeroed memory that peers may reach, and that closing the region frees. Weft peers on this host map it,
     * so their operations need no progress here. If it allows {@link Access#READ}, they also copy a long message that
     * is sent from it straight into their own buffer, as an RDMA device does.
     */
    Region allocate(long length, Access access);

    /**
     * Maps part of an existing file for peers to reach, until the region is closed. The mapping is writable if peers
     * may write. If the file shrinks, accesses beyond its end fail.
     *
     * @param access without {@link Access#ATOMIC}, because the JVM does not survive an atomic on a file that has shrunk
     * @throws IOException if the file cannot be opened, or is shorter than the range
     */
    Region map(Path file, long offset, long length, Access access) throws IOException;

    /**
     * Opens memory to peers until the region is closed; it stays the caller's to free. Workers serve each access as
     * they make progress. If the segment is confined to another thread than theirs, the access fails with
     * {@link Status#INVALID_BUFFER}; if its arena is closed, with {@link Status#REGION_CLOSED}.
     *
     * @throws IllegalArgumentException if a read-only segment is to allow more than {@link Access#READ}, or a mapped
     *     file {@link Access#ATOMIC}
     */
    Region register(MemorySegment memory, Access access);

    /**
     * Like {@link #register}, but publishes native memory under its real address, for protocols that pass pointers
     * between peers. Unsafe, because a peer can guess such an address, and a late access meant for a closed region hits a newer one there.
     * RDMA devices also reach it without the arena's checks, so close the region before freeing the memory.
     *
     * @throws IllegalArgumentException as {@link #register} does, and for a heap segment
     */
    Region registerUnsafe(MemorySegment memory, Access access);

    /**
     * Closes this context with its workers and regions. Closing twice is harmless.
     *
     * @throws IllegalStateException if another thread is inside one of the workers
     */
    @Override
    void close();
}
