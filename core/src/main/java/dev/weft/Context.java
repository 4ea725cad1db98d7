package dev.weft;

import dev.weft.internal.worker.DefaultContext;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;

/**
 * Settings, devices and memory regions, shared by workers. Any thread may call it at any time. If it and all the
 * objects made from it become unreachable, its connections are reset and its resources freed.
 */
public sealed interface Context extends AutoCloseable permits DefaultContext {
    /** Opens a context with the settings of {@link Config#fromEnvironment()}. */
    static Context open() {
        return open(Config.fromEnvironment());
    }

    /**
     * Opens a context with the given settings.
     *
     * @throws WeftException with {@link Status#NO_DEVICE} if they leave no usable transport
     * @throws IllegalArgumentException if {@code WEFT_SECRET_FILE} cannot be read or holds no valid secret, or if
     *     {@code WEFT_SECRET} is set too
     */
    static Context open(Config config) {
        return DefaultContext.open(config);
    }

    /** Returns the settings that this context was opened with. */
    Config config();

    /** Lists every transport and device, with the reason for each that is not in use. */
    List<Device> devices();

    /** Creates a worker, which lives until it or this context is closed. */
    Worker newWorker();

    /**
     * Allocates zeroed memory that peers may access. Closing the region frees it. Weft peers on this host map the
     * memory, so their operations need no progress by a local worker. If it allows {@link Access#READ}, they can also copy
     * a long message that is sent from it straight into their own buffer, as an RDMA device does.
     */
    Region allocate(long length, Access access);

    /**
     * Maps part of an existing file for peers to access, until the region is closed. The mapping is writable if peers
     * may write. If the file shrinks, accesses beyond its end fail.
     *
     * @param access must not include {@link Access#ATOMIC}, because an atomic on a file that has shrunk crashes the JVM
     * @throws IOException if the file cannot be opened, or is shorter than the range
     */
    Region map(Path file, long offset, long length, Access access) throws IOException;

    /**
     * Lets peers access memory until the region is closed. The caller still owns the memory, and frees it. Workers
     * perform each access as they make progress. If the segment is confined to a thread other than the worker's, the
     * access fails with {@link Status#INVALID_BUFFER}; if its arena is closed, with {@link Status#REGION_CLOSED}.
     *
     * @throws IllegalArgumentException if the segment is read-only and {@code access} is more than {@link Access#READ},
     *     or if it is a mapped file and {@code access} includes {@link Access#ATOMIC}
     */
    Region register(MemorySegment memory, Access access);

    /**
     * Like {@link #register}, but publishes native memory under its real address, for protocols that pass pointers
     * between peers. It is unsafe because a peer can guess such an address, and a late access meant for a closed region
     * can hit a newer region at the same address. RDMA devices also access the memory without the arena's checks, so
     * close the region before freeing the memory.
     *
     * @throws IllegalArgumentException as {@link #register} does, and for a heap segment
     */
    Region registerUnsafe(MemorySegment memory, Access access);

    /**
     * Closes this context with its workers, their {@link WorkerThread}s and its regions. Closing twice is harmless.
     *
     * @throws IllegalStateException if another thread is using a worker that has no {@code WorkerThread}
     */
    @Override
    void close();
}
