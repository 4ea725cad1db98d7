package dev.weft.uct.binding;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.memory.Memory;
import java.util.concurrent.atomic.AtomicInteger;

/** The native memory that this module keeps between calls. It is counted, so that a leak shows. */
public final class Blocks {
    private static final AtomicInteger COUNT = new AtomicInteger();

    private Blocks() {}

    /**
     * Returns uninitialised memory.
     *
     * @throws WeftException if there is none
     */
    public static long allocate(int length) {
        long block = Memory.allocate(length);
        if (block == 0) {
            throw new WeftException(Status.NO_MEMORY.withDetail("cannot allocate " + length + " bytes for a lane"));
        }
        COUNT.incrementAndGet();
        return block;
    }

    /** Frees a block, or does nothing for 0. */
    public static void free(long block) {
        if (block != 0) {
            Memory.free(block);
            COUNT.decrementAndGet();
        }
    }

    public static int count() {
        return COUNT.get();
    }
}
