package dev.weft.uct.binding;

import dev.weft.internal.foreign.Downcalls;
import dev.weft.internal.memory.Memory;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * A libuct worker's progress queue: an array of functions to call, up to a null one. It is run here because {@code
 * uct_worker_progress} is an inline function, which has no symbol.
 */
final class CallbackQueue {
    private final long first;
    private final int elementSize;

    /** Each function that has been seen, so that calling it again allocates nothing. There are only a few. */
    private MemorySegment[] known = new MemorySegment[0];

    CallbackQueue(long first, int elementSize) {
        this.first = first;
        this.elementSize = elementSize;
    }

    int dispatch() {
        int work = 0;
        long function;
        for (long element = first; (function = Memory.getLongAcquire(element)) != 0; element += elementSize) {
            work += (int) Downcalls.call(segment(function), Memory.getLong(element + Layout.CALLBACK_ARGUMENT), 0, 0);
        }
        return work;
    }

    /**
     * Tells any thread whether one-shot callbacks wait. libucs runs them from a proxy whose argument is the queue
     * itself.
     */
    boolean hasDeferred() {
        for (long element = first; Memory.getLongAcquire(element) != 0; element += elementSize) {
            if (Memory.getLong(element + Layout.CALLBACK_ARGUMENT) == first) {
                return true;
            }
        }
        return false;
    }

    private MemorySegment segment(long function) {
        for (MemorySegment candidate : known) {
            if (candidate.address() == function) {
                return candidate;
            }
        }
        known = Arrays.copyOf(known, known.length + 1);
        known[known.length - 1] = MemorySegment.ofAddress(function);
        return known[known.length - 1];
    }
}
