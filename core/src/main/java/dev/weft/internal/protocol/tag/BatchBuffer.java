package dev.weft.internal.protocol.tag;

import dev.weft.internal.memory.Memory;
import dev.weft.internal.wire.BatchFrame;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Objects;

/**
 * Tagged messages in the format of a {@link BatchFrame}, in memory that the collector frees. Adding a message does not check
 * the worker's ownership, so every address is checked against the capacity as it is computed. Threads that race here can
 * garble the messages, but no other memory.
 */
final class BatchBuffer {
    private static final int NO_RUN = -1;

    final MemorySegment segment;
    final long base;
    final int capacity;
    private int end;
    private int count;

    // The last run. Its header is written only when it is complete.
    private int runStart;
    private long runTag;
    private int runLength = NO_RUN;
    private int countBeforeRun;

    BatchBuffer(int capacity) {
        this.capacity = capacity & -Long.BYTES;
        segment = Arena.ofAuto().allocate(this.capacity, 64);
        base = Memory.adopt(this, segment);
    }

    int count() {
        return count;
    }

    /** Returns how many bytes are in use. */
    int length() {
        return Math.min(end, capacity);
    }

    boolean fitsWhenEmpty(long length) {
        return length <= capacity - BatchFrame.RUN_HEADER;
    }

    /** Returns where the data of so many more messages belongs, or 0 if they do not fit. */
    long reserve(long tag, int length, int messages) {
        long start = continuesRun(tag, length) ? end : (long) end + BatchFrame.RUN_HEADER;
        return start >= 0 && start + (long) messages * BatchFrame.stride(length) <= capacity ? base + start : 0;
    }

    /** Returns how many more messages with this tag and length fit, up to a limit. */
    int fitting(long tag, int length, int limit) {
        if (reserve(tag, length, limit) != 0) {
            return limit;
        }
        long start = reserve(tag, length, 1);
        return start == 0 ? 0 : (int) (base + capacity - start) / BatchFrame.stride(length);
    }

    /** Adds the messages whose data has been written to the reserved place. */
    void commit(long tag, int length, int messages) {
        if (!continuesRun(tag, length)) {
            startRun(tag, length);
        }
        end += messages * BatchFrame.stride(length);
        count += messages;
    }

    private boolean continuesRun(long tag, int length) {
        return tag == runTag && length == runLength;
    }

    private void startRun(long tag, int length) {
        writeLastHeader();
        runStart = end;
        runTag = tag;
        runLength = length;
        countBeforeRun = count;
        end += BatchFrame.RUN_HEADER;
    }

    /** Must come before the memory is read. More messages may be added afterwards. */
    void writeLastHeader() {
        if (runLength != NO_RUN) {
            long run = base + Objects.checkFromIndexSize(runStart, BatchFrame.RUN_HEADER, capacity);
            try {
                BatchFrame.writeRunHeader(run, runTag, runLength, count - countBeforeRun);
            } finally {
                Reference.reachabilityFence(this);
            }
        }
    }

    void clear() {
        end = 0;
        count = 0;
        runLength = NO_RUN;
    }
}
