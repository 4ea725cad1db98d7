package dev.weft.internal.memory.shared;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.memory.ClosedMemory;
import dev.weft.internal.util.Cleanup;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Owned memory on the portable path, where pages cannot be replaced under a segment. Closing clears allocated memory, and
 * leaves freeing it to the collector. A file must keep its bytes, so its arena is closed instead.
 */
final class ArenaMemory implements OwnedMemory {
    private static final long ALIGNMENT = 4096;
    private static final long RETRY_NANOS = 100_000;
    private static final int MOST_RETRIES = 10_000;

    private final MemorySegment memory;
    private final @Nullable Arena fileArena;
    private boolean closed;

    private ArenaMemory(MemorySegment memory, @Nullable Arena fileArena) {
        this.memory = memory;
        this.fileArena = fileArena;
    }

    static ArenaMemory allocate(long length) {
        try {
            // The JDK takes no length to which it cannot add the alignment.
            return new ArenaMemory(Arena.ofAuto().allocate(Math.min(length, Long.MAX_VALUE / 2), ALIGNMENT), null);
        } catch (OutOfMemoryError refused) {
            throw new WeftException(Status.NO_MEMORY.withDetail("cannot allocate a region of " + length
                    + " bytes, within the system's memory and -XX:MaxDirectMemorySize"));
        }
    }

    static ArenaMemory ofFile(MemorySegment mapping, Arena arena) {
        Cleanup.register(mapping, () -> unmap(arena));
        return new ArenaMemory(mapping, arena);
    }

    @Override
    public MemorySegment memory() {
        return memory;
    }

    /** A slice may outlive the result unseen, so from then on the memory is never cleared. */
    @Override
    public MemorySegment share(Runnable whenUnreachable) {
        MemorySegment shared = memory.asSlice(0, memory.byteSize());
        Cleanup.register(shared, () -> {
            abandon();
            whenUnreachable.run();
        });
        return shared;
    }

    private synchronized void abandon() {
        closed = true;
    }

    @Override
    public byte[] locator() {
        return new byte[0];
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        if (fileArena != null) {
            unmap(fileArena);
        } else if (memory.byteSize() > 0) {
            ClosedMemory.add(memory);
            memory.fill((byte) 0);
        }
    }

    /** A socket call holds the arena open for a moment. If the user's own call holds it for long, the collector tries again. */
    private static void unmap(Arena arena) {
        for (int retries = 0; arena.scope().isAlive() && retries < MOST_RETRIES; retries++) {
            try {
                arena.close();
            } catch (IllegalStateException held) {
                LockSupport.parkNanos(RETRY_NANOS);
            }
        }
    }
}
