package dev.weft.internal.transport.verbs;

import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import dev.weft.internal.os.VerbsLayout;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * What the send queues of one port share: staging buffers, room in the completion queue, and one batch of requests. A
 * lone request is posted at once. Those that follow it in the same burst are posted together.
 */
final class SendPool {
    static final int INLINE_LENGTH = 112;
    static final int BATCH = 16;

    /** Every request takes one, because an unsignalled request completes too if it fails. */
    static final int COMPLETION_SLOTS = 2048;

    /** A queue pair that is destroyed gives its slots back while its last completions may still be in the queue. */
    static final int COMPLETION_ENTRIES = 2 * COMPLETION_SLOTS;

    // A slot of the batch: a request, its piece, and its inline data.
    static final int PIECE = VerbsLayout.SEND_SIZE;
    static final int INLINE = PIECE + VerbsLayout.PIECE_SIZE;
    private static final int STRIDE = INLINE + INLINE_LENGTH;

    private static final int POLL_BATCH = 32;

    /** Once half of the buffers or slots are taken, a queue may hold only this fraction of those that are free. */
    private static final int SCARCE_SHARE = 32;

    final Buffers buffers;
    private final Hardware.Queues queues;
    private final LaneTable lanes;
    final Scratch memory = Scratch.of(BATCH * STRIDE + POLL_BATCH * VerbsLayout.COMPLETION_SIZE);
    private final long batch = memory.address();
    private final long completions = batch + BATCH * STRIDE;
    private final ArrayDeque<SendQueue> waiters = new ArrayDeque<>();

    /** A stack, so that the buffer which is reused is still in the cache. */
    private final int[] free;

    private int freeCount;
    private int slots = COMPLETION_SLOTS;
    private boolean replenished;
    private @Nullable SendQueue batchOwner;
    private int batchCount;
    private boolean inBurst;

    SendPool(Hardware.Queues queues, LaneTable lanes, Buffers buffers, int bufferCount) {
        this.queues = queues;
        this.lanes = lanes;
        this.buffers = buffers;
        free = new int[bufferCount];
        for (; freeCount < bufferCount; freeCount++) {
            free[freeCount] = freeCount;
        }
        for (long request = batch; request < completions; request += STRIDE) {
            Memory.putLong(request + VerbsLayout.REQUEST_PIECES, request + PIECE);
        }
    }

    boolean hasSlotFor(int held) {
        return !isShortOfSlots() || SCARCE_SHARE * held < slots;
    }

    /** Tells whether every request must be signalled, so that idle lanes cannot sit on all slots. */
    boolean isShortOfSlots() {
        return slots < COMPLETION_SLOTS / 2;
    }

    /** A queue gets at most a third, so that peers which have stopped reading do not take them all. */
    boolean hasBufferFor(int held) {
        return (2 * freeCount > free.length ? 2 : SCARCE_SHARE) * held < freeCount;
    }

    int nextBuffer() {
        return free[freeCount - 1];
    }

    /** Returns the request for a queue to fill. */
    long draft(SendQueue queue) {
        if (batchOwner != queue) {
            post();
            batchOwner = queue;
        }
        return batch + (long) batchCount * STRIDE;
    }

    /** Adds the draft to the batch, and returns whether the batch is to be posted now. */
    boolean add(long request, boolean takesBuffer) {
        slots--;
        if (takesBuffer) {
            freeCount--;
        }
        Memory.putLong(request + VerbsLayout.REQUEST_NEXT, 0);
        if (batchCount > 0) {
            Memory.putLong(request - STRIDE + VerbsLayout.REQUEST_NEXT, request);
        }
        boolean lone = !inBurst;
        inBurst = true;
        return ++batchCount == BATCH || lone;
    }

    /** Returns the last request of the batch, which must not be empty. */
    long last() {
        return batch + (long) (batchCount - 1) * STRIDE;
    }

    /** Empties the batch into a queue pair, and returns how many requests that took. */
    int postTo(Hardware.QueuePair pair) {
        long refused = pair.post(batch);
        int taken = refused == 0 ? batchCount : (int) ((refused - batch) / STRIDE);
        batchCount = 0;
        return taken;
    }

    /** Drops the requests that a queue has not posted. They keep their slots and buffers until it gives those back. */
    void discard(SendQueue queue) {
        if (batchOwner == queue) {
            batchOwner = null;
            batchCount = 0;
        }
    }

    boolean isHolding() {
        return batchCount > 0;
    }

    void post() {
        if (batchCount > 0 && batchOwner != null) {
            batchOwner.postHeld();
        }
    }

    /** Returns how many requests it posted. */
    int endBurst() {
        int count = batchCount;
        post();
        inBurst = false;
        return count;
    }

    /** Takes back the slot of a request, and its buffer unless that is negative. */
    void giveBack(int buffer) {
        slots++;
        if (buffer >= 0) {
            free[freeCount++] = buffer;
        }
        replenished = true;
    }

    void addWaiter(SendQueue queue) {
        waiters.add(queue);
    }

    /** Wakes them in the order in which they came, so none starves. */
    void wakeWaiters() {
        if (replenished) {
            replenished = false;
            for (SendQueue waiter = waiters.poll(); waiter != null; waiter = waiters.poll()) {
                waiter.onReplenished();
            }
        }
    }

    /** Notes completions in their queues, and returns how many. It reports nothing, so it may be called at any time. */
    int poll() {
        if (slots == COMPLETION_SLOTS) {
            return 0;
        }
        int count = queues.pollSends(completions, POLL_BATCH);
        for (int index = 0; index < count; index++) {
            long completion = completions + (long) index * VerbsLayout.COMPLETION_SIZE;
            VerbsLane lane = lanes.find(Memory.getInt(completion + VerbsLayout.COMPLETION_PAIR));
            if (lane != null) {
                lane.queue.onCompletion(
                        Memory.getLong(completion + VerbsLayout.COMPLETION_ID),
                        Memory.getInt(completion + VerbsLayout.COMPLETION_STATUS));
            }
        }
        return count;
    }

    /** Empties the completion queue, so that a destroyed queue pair leaves nothing there for its number's next owner. */
    void purge() {
        int count;
        do {
            count = poll();
        } while (count == POLL_BATCH);
    }
}
