package dev.weft.internal.transport.verbs;

import dev.weft.internal.io.rdma.PinnedBuffers;
import dev.weft.internal.io.rdma.SharedQueues;
import dev.weft.internal.io.rdma.WorkLayout;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.util.LongMap;

/**
 * A port's receive buffers. Each is posted to the shared receive queue, filled, delivered to its lane, and posted again
 * in a batch.
 */
final class ReceivePool {
    private static final int BATCH = 32;

    /** Each buffer has its own work request and SGE, which are written once. */
    private static final int STRIDE = WorkLayout.RECEIVE_SIZE + WorkLayout.SGE_SIZE;

    private final SharedQueues queues;
    private final LongMap<VerbsLane> lanes;
    private final PinnedBuffers buffers;
    private final int bufferCount;
    final Scratch memory;
    private final long completions;
    private final long requests;

    // The completions that have been fetched, and the first of them that is not yet delivered.
    private int fetched;
    private int next;

    // The chain of requests to post again.
    private long recycled;
    private int recycledCount;

    private long round;
    private int fetchedInRound;

    ReceivePool(SharedQueues queues, LongMap<VerbsLane> lanes, PinnedBuffers buffers, int bufferCount) {
        this.queues = queues;
        this.lanes = lanes;
        this.buffers = buffers;
        this.bufferCount = bufferCount;
        memory = Scratch.of(BATCH * WorkLayout.COMPLETION_SIZE + bufferCount * STRIDE);
        completions = memory.address();
        requests = completions + BATCH * WorkLayout.COMPLETION_SIZE;
        for (int index = 0; index < bufferCount; index++) {
            long request = requests + (long) index * STRIDE;
            long sge = request + WorkLayout.RECEIVE_SIZE;
            Memory.putLong(request + WorkLayout.REQUEST_ID, index);
            Memory.putLong(request + WorkLayout.REQUEST_SGE_LIST, sge);
            Memory.putInt(request + WorkLayout.REQUEST_SGE_COUNT, 1);
            Memory.putLong(sge + WorkLayout.SGE_ADDRESS, buffers.address(index));
            Memory.putInt(sge + WorkLayout.SGE_LENGTH, VerbsLane.MESSAGE_LIMIT);
            Memory.putInt(sge + WorkLayout.SGE_LOCAL_KEY, buffers.localKey());
            recycle(index);
        }
        repost();
    }

    /**
     * Returns a mark for {@link #hasPassed}. A round ends when a poll empties the completion queue, or after as many
     * completions as that can hold. The mark is three rounds on: the present one may have begun before a message
     * arrived, the next one polls it, and the third begins only after it has been delivered.
     */
    long mark() {
        return round + 3;
    }

    /** Tells whether all that had arrived at the time of the mark has been delivered. */
    boolean hasPassed(long mark) {
        return round >= mark;
    }

    /** Polls if all earlier completions have been delivered, and returns whether there is one to deliver. */
    boolean fetch() {
        if (next == fetched) {
            next = 0;
            fetched = queues.pollReceives(completions, BATCH);
            fetchedInRound += fetched;
            if (fetched < BATCH || fetchedInRound >= bufferCount) {
                fetchedInRound = 0;
                round++;
            }
        }
        return next < fetched;
    }

    /** Returns how many messages it delivered. */
    int deliver() {
        fetch();
        int first = next;
        for (int verdict = LaneEvents.CONSUMED; next < fetched && verdict != LaneEvents.YIELD; ) {
            verdict = deliver(completions + (long) next++ * WorkLayout.COMPLETION_SIZE);
        }
        if (recycledCount >= BATCH) {
            repost();
        }
        return next - first;
    }

    private int deliver(long completion) {
        int buffer = (int) Memory.getLong(completion + WorkLayout.COMPLETION_ID);
        int status = Memory.getInt(completion + WorkLayout.COMPLETION_STATUS);
        VerbsLane lane = lanes.get(Memory.getInt(completion + WorkLayout.COMPLETION_QUEUE_PAIR));
        int verdict = LaneEvents.CONSUMED;
        if (lane != null && status == 0) {
            int length = Memory.getInt(completion + WorkLayout.COMPLETION_LENGTH);
            verdict = lane.messageReceiver.onMessage(buffers.address(buffer), length);
        } else if (lane != null) {
            lane.onError(status);
        }
        recycle(buffer);
        return verdict;
    }

    private void recycle(int buffer) {
        long request = requests + (long) buffer * STRIDE;
        Memory.putLong(request + WorkLayout.REQUEST_NEXT, recycled);
        recycled = request;
        recycledCount++;
    }

    /** What the device refuses stays in the chain, and is offered again by the next progress. */
    private void repost() {
        recycled = queues.postReceives(recycled);
        if (recycled == 0) {
            recycledCount = 0;
        }
    }
}
