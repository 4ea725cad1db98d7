package dev.weft.internal.transport;

import dev.weft.WeftException;
import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.memory.Memory;
import java.util.ArrayDeque;

/**
 * Copies of the frames that a lane cannot deliver yet, in order. Each is a record in a pooled block:
 *
 * <pre>
 * length (4)   header (4)   body
 * </pre>
 *
 * A whole frame never moves, so frames may be added while the first is being delivered. An empty queue holds no block.
 */
public final class FrameQueue {
    private static final int PREFIX_LENGTH = 2 * Integer.BYTES;
    private static final int SMALLEST_BLOCK = 4096;

    /** In the place of a length, it says that the next record starts the next block. */
    private static final int END_OF_BLOCK = -1;

    private final BufferPool pool;
    private final ArrayDeque<BufferPool.Block> blocks = new ArrayDeque<>(2);

    // The addresses of the first record, of the next one to be written, and of the last block's end.
    private long head;
    private long tail;
    private long end;

    private int size;
    private int partialLength;

    public FrameQueue(BufferPool pool) {
        this.pool = pool;
    }

    /** Returns the number of whole frames. */
    public int size() {
        return size;
    }

    public boolean isEmpty() {
        return size == 0;
    }

    /** Returns how many bytes have been added of a frame that is not whole yet. */
    public int partialLength() {
        return partialLength;
    }

    /**
     * Adds a frame, or the next piece of one.
     *
     * @param header whatever the transport needs to deliver the frame, such as its id
     * @param more whether another piece follows
     * @throws WeftException if there is no memory
     */
    public void add(int header, long data, int length, boolean more) {
        int frameLength = partialLength + length;
        // The second prefix leaves room to mark the end of the block.
        if (end - tail < frameLength + 2L * PREFIX_LENGTH) {
            addBlock(frameLength);
        }
        Memory.copy(data, tail + PREFIX_LENGTH + partialLength, length);
        partialLength = more ? frameLength : 0;
        if (!more) {
            Memory.putInt(tail, frameLength);
            Memory.putInt(tail + Integer.BYTES, header);
            tail += PREFIX_LENGTH + frameLength;
            size++;
        }
    }

    public int firstHeader() {
        return Memory.getInt(head + Integer.BYTES);
    }

    public long firstBody() {
        return head + PREFIX_LENGTH;
    }

    public int firstLength() {
        return Memory.getInt(head);
    }

    public void removeFirst() {
        head += PREFIX_LENGTH + firstLength();
        size--;
        while (head != tail && firstLength() == END_OF_BLOCK) {
            pool.give(blocks.remove());
            head = blocks.element().address;
        }
        if (size == 0 && partialLength == 0) {
            clear();
        }
    }

    /** Drops all frames. It must not be called during a delivery, whose body it would free. */
    public void clear() {
        releaseBlocks();
        head = 0;
        tail = 0;
        end = 0;
        size = 0;
        partialLength = 0;
    }

    /** Continues in a new block, to which it moves the frame that is not whole yet. */
    private void addBlock(int frameLength) {
        // Powers of two keep the number of sizes, and so of the pool's spare blocks, small.
        BufferPool.Block block =
                pool.take(Math.max(SMALLEST_BLOCK, Long.highestOneBit(4L * (PREFIX_LENGTH + frameLength))));
        Memory.copy(tail + PREFIX_LENGTH, block.address + PREFIX_LENGTH, partialLength);
        if (size == 0) {
            releaseBlocks();
            head = block.address;
        } else {
            Memory.putInt(tail, END_OF_BLOCK);
        }
        blocks.add(block);
        tail = block.address;
        end = block.address + block.capacity;
    }

    private void releaseBlocks() {
        while (!blocks.isEmpty()) {
            pool.give(blocks.remove());
        }
    }
}
