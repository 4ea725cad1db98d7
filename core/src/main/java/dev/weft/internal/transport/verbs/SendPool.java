package dev.weft.internal.transport.verbs;

import dev.weft.internal.io.rdma.PinnedBuffers;
import dev.weft.internal.io.rdma.SharedQueues;
import dev.weft.internal.io.rdma.WorkLayout;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import dev.weft.internal.util.LongMap;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * What the send queues of one port share: staging buffers, slots in the completion queue, and one batch of work
 * requests. Each slot has the memory of one request, which is kept until it completes so that it can be posted again. The first request after a progress call is posted at once, for latency. Those that follow it before the
 * next call, the rest of the burst, are posted in batches.
 */
final class SendPool {
    static final int INLINE_LENGTH = 112;
    static final int BATCH = 16;

    /** Every request takes a slot, because even an unsignalled one completes if it fails. */
    static final int COMPLETION_SLOTS = 2048;

    /**
     * A destroyed queue pair returns its slots while its last completions may still be in the queue, hence the margin.
     */
    static final int COMPLETION_ENTRIES = 2 * COMPLETION_SLOTS;

    // A slot: a work request, its SGE, and its inline data.
    static final int SGE = WorkLayout.SEND_SIZE;
    static final int INLINE = SGE + WorkLayout.SGE_SIZE;
    private static final int STRIDE = INLINE + INLINE_LENGTH;

    private static final int POLL_BATCH = 32;

    /** Once half of the buffers or slots are taken, a queue may hold only this fraction of those that are free. */
    private static final int SCARCE_SHARE = 32;

    final PinnedBuffers buffers;
    private final SharedQueues queues;
    private final LongMap<VerbsLane> lanes;
    final Scratch memory = Scratch.of(COMPLETION_SLOTS * STRIDE + POLL_BATCH * WorkLayout.COMPLETION_SIZE);
    private final long completions = memory.address() + COMPLETION_SLOTS * STRIDE;
    private final ArrayDeque<SendQueue> waiters = new ArrayDeque<>();

    // Stacks, so that what is reused is still in the cache.
    private final int[] freeBuffers;
    private final long[] freeRequests = new long[COMPLETION_SLOTS];

    private int freeCount;
    private int freeSlots;
    private boolean replenished;
    private @Nullable SendQueue batchOwner;
    private int batchCount;
    private long first;
    private long last;
    private boolean inBurst;

    SendPool(SharedQueues queues, LongMap<VerbsLane> lanes, PinnedBuffers buffers, int bufferCount) {
        this.queues = queues;
        this.lanes = lanes;
        this.buffers = buffers;
        freeBuffers = new int[bufferCount];
        for (; freeCount < bufferCount; freeCount++) {
            freeBuffers[freeCount] = freeCount;
        }
        for (long request = completions - STRIDE; request >= memory.address(); request -= STRIDE) {
            freeRequests[freeSlots++] = request;
            Memory.putLong(request + WorkLayout.REQUEST_SGE_LIST, request + SGE);
        }
    }

    boolean hasSlotFor(int held) {
        return !isShortOfSlots() || SCARCE_SHARE * held < freeSlots;
    }

    /** Tells whether every request must be signalled, so that idle lanes cannot keep all slots. */
    boolean isShortOfSlots() {
        return freeSlots < COMPLETION_SLOTS / 2;
    }

    /** A queue gets at most a third of the buffers, so that peers which have stopped reading do not take them all. */
    boolean hasBufferFor(int held) {
        return (2 * freeCount > freeBuffers.length ? 2 : SCARCE_SHARE) * held < freeCount;
    }

    int nextBuffer() {
        return freeBuffers[freeCount - 1];
    }

    /** Returns the request for a queue to fill. */
    long nextRequest(SendQueue queue) {
        if (batchOwner != queue) {
            post();
            batchOwner = queue;
        }
        return freeRequests[freeSlots - 1];
    }

    /** Adds the filled request to the batch, and returns whether the batch is to be posted now. */
    boolean add(long request, boolean takesBuffer) {
        freeSlots--;
        if (takesBuffer) {
            freeCount--;
        }
        Memory.putLong(request + WorkLayout.REQUEST_NEXT, 0);
        if (batchCount > 0) {
            Memory.putLong(last + WorkLayout.REQUEST_NEXT, request);
        } else {
            first = request;
        }
        last = request;
        boolean firstOfBurst = !inBurst;
        inBurst = true;
        return ++batchCount == BATCH || firstOfBurst;
    }

    /** Returns the last request of the batch, which must not be empty. */
    long last() {
        return last;
    }

    /** Empties the batch, and returns the first request of its chain. */
    long takeBatch() {
        batchCount = 0;
        return first;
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
    void release(long request, int buffer) {
        freeRequests[freeSlots++] = request;
        if (buffer >= 0) {
            freeBuffers[freeCount++] = buffer;
        }
        replenished = true;
    }

    void addWaiter(SendQueue queue) {
        waiters.add(queue);
    }

    /** Wakes the queues that wait for a slot or a buffer, first come first served, so that none starves. */
    void wakeWaiters() {
        if (replenished) {
            replenished = false;
            for (SendQueue waiter = waiters.poll(); waiter != null; waiter = waiters.poll()) {
                waiter.onReplenished();
            }
        }
    }

    /**
     * Records completions in their send queues, and returns how many. No user code runs, so it may be called at any
     * time.
     */
    int poll() {
        if (freeSlots == COMPLETION_SLOTS) {
            return 0;
        }
        int count = queues.pollSends(completions, POLL_BATCH);
        for (int index = 0; index < count; index++) {
            long completion = completions + (long) index * WorkLayout.COMPLETION_SIZE;
            VerbsLane lane = lanes.get(Memory.getInt(completion + WorkLayout.COMPLETION_QUEUE_PAIR));
            if (lane != null) {
                lane.queue.onCompletion(
                        Memory.getLong(completion + WorkLayout.COMPLETION_ID),
                        Memory.getInt(completion + WorkLayout.COMPLETION_STATUS));
            }
        }
        return count;
    }

    /**
     * Empties the completion queue, so that a destroyed queue pair's completions cannot reach a new one with its
     * number.
     */
    void pollAll() {
        int count;
        do {
            count = poll();
        } while (count == POLL_BATCH);
    }
}
