package dev.weft.internal.memory;

import dev.weft.internal.util.Cleanup;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.locks.StampedLock;

/**
 * Remembers where a region's memory was closed, and when. Such memory reads as zeroes, so an operation that began
 * before must fail instead of using them. While nothing is closed, asking costs one load. Any thread may call it.
 */
public final class ClosedMemory {
    private record Range(long end, long epoch) {}

    private static final NavigableMap<Long, Range> RANGES = new ConcurrentSkipListMap<>();
    private static final StampedLock LOCK = new StampedLock();

    /** It is not volatile, since the JIT would then reload every field around each copy. Fences order it where needed. */
    private static long epoch;

    private ClosedMemory() {}

    /** Returns a number that grows with each closing. */
    public static long epoch() {
        return epoch;
    }

    /** Tells whether a segment that was in use at an epoch lies in memory that has been closed since. */
    public static boolean isClosedSince(long since, MemorySegment segment) {
        VarHandle.acquireFence();
        if (since == epoch || !segment.isNative()) {
            return false;
        }
        VarHandle.acquireFence();
        Map.Entry<Long, Range> below = RANGES.floorEntry(segment.address());
        return below != null && segment.address() < below.getValue().end && below.getValue().epoch > since;
    }

    /**
     * Blocks the closing of any region until {@link #allowClosing}. It is for a system call that sends a user's bytes, since
     * those are gone before they could be checked.
     */
    public static long preventClosing() {
        return LOCK.readLock();
    }

    public static void allowClosing(long stamp) {
        LOCK.unlockRead(stamp);
    }

    /** Records a closing, before the pages go. The record lasts as long as the addresses stay reserved. */
    public static void add(MemorySegment mapping) {
        long start = mapping.address();
        long stamp = LOCK.writeLock();
        try {
            Range range = new Range(start + mapping.byteSize(), epoch + 1);
            // Earlier mappings at these addresses may not have been forgotten yet.
            RANGES.subMap(start, range.end).clear();
            RANGES.put(start, range);
            VarHandle.releaseFence();
            epoch = range.epoch;
            VarHandle.fullFence();
            Cleanup.register(mapping.scope(), () -> RANGES.remove(start, range));
        } finally {
            LOCK.unlockWrite(stamp);
        }
    }
}
