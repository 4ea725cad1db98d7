package dev.weft.collectives;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** One range of a vector for each rank. It is reused from call to call. */
final class Blocks {
    /** Takes neighbouring blocks that are also neighbours in the vector. */
    interface RunConsumer {
        void accept(int firstBlock, long bytes);
    }

    /** Where each block is in the vector. */
    long[] starts = new long[0];

    /** Where each is if they are stored without gaps. */
    long[] packed = new long[0];

    long[] lengths = new long[0];
    long total;
    long longest;
    private int count;

    /** Takes the lengths, or if there are none divides the bytes equally. */
    Blocks of(int blockCount, long @Nullable [] given, long bytes) {
        reset(blockCount);
        long equal = bytes / blockCount;
        for (int block = 0; block < count; block++) {
            add(block, total, given == null ? equal : given[block]);
        }
        return this;
    }

    /** Divides a range into whole elements, as evenly as it can. */
    Blocks divide(int blockCount, long start, long bytes, int elementSize) {
        reset(blockCount);
        long elements = bytes / elementSize;
        for (int block = 0; block < count; block++) {
            add(block, start + total, (elements / count + (block < elements % count ? 1 : 0)) * elementSize);
        }
        return this;
    }

    /** Takes the same piece of each of other blocks. */
    Blocks pieceOf(Blocks whole, long offset, long most) {
        reset(whole.count);
        for (int block = 0; block < count; block++) {
            add(
                    block,
                    whole.starts[block] + Math.min(offset, whole.lengths[block]),
                    whole.pieceLength(block, offset, most));
        }
        return this;
    }

    long pieceLength(int block, long offset, long most) {
        return Math.clamp(lengths[block] - offset, 0, most);
    }

    private void reset(int blockCount) {
        if (starts.length < blockCount) {
            starts = new long[blockCount];
            packed = new long[blockCount];
            lengths = new long[blockCount];
        }
        count = blockCount;
        total = 0;
        longest = 0;
    }

    private void add(int block, long start, long length) {
        starts[block] = start;
        packed[block] = total;
        lengths[block] = length;
        total += length;
        longest = Math.max(longest, length);
    }

    /** Visits this many blocks around the ring. Every rank finds the same runs, so each can be one message. */
    void forEachRun(int first, int blockCount, RunConsumer consumer) {
        for (int done = 0; done < blockCount; ) {
            int start = (first + done) % count;
            long bytes = 0;
            int block = start;
            do {
                bytes += lengths[block++];
            } while (++done < blockCount && block < count && starts[block] == starts[start] + bytes);
            if (bytes > 0) {
                consumer.accept(start, bytes);
            }
        }
    }

    /** Sends blocks from a buffer in which they are at these places: {@link #starts} or {@link #packed}. */
    void send(Schedule schedule, int peer, MemorySegment buffer, long[] places, int first, int blockCount) {
        forEachRun(first, blockCount, (block, bytes) -> schedule.send(peer, buffer, places[block], bytes));
    }

    void receive(Schedule schedule, int peer, MemorySegment buffer, long[] places, int first, int blockCount) {
        forEachRun(first, blockCount, (block, bytes) -> schedule.receive(peer, buffer, places[block], bytes));
    }
}
