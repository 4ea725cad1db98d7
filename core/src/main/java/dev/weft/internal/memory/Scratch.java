package dev.weft.internal.memory;

import dev.weft.Status;
import dev.weft.WeftException;

/** Zeroed native memory, such as for the structures that system calls take. */
public record Scratch(long address) implements AutoCloseable {
    /**
     * Allocates it, to be freed by {@link #close()}.
     *
     * @throws WeftException if there is no memory
     */
    public static Scratch of(int length) {
        long address = Memory.allocate(length);
        if (address == 0) {
            throw new WeftException(Status.NO_MEMORY.withDetail("cannot allocate " + length + " bytes"));
        }
        Memory.clear(address, length);
        return new Scratch(address);
    }

    @Override
    public void close() {
        Memory.free(address);
    }
}
