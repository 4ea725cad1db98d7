package dev.weft.internal.transport.verbs;

import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import dev.weft.internal.os.VerbsLayout;
import dev.weft.internal.transport.LaneEvents;

/** A port's receive buffers, which go round from the shared queue, through a lane's delivery, and back in batches. */
final class ReceiveRing {
    private static final int BATCH = 32;

    /** Each buffer has its own request and piece, which are written once. */
    private static final int STRIDE = VerbsLayout.RECEIVE_SIZE + VerbsLayout.PIECE_SIZE;

    private final Hardware.Queues queues;
    private final LaneTable lanes;
    private final Buffers buffers;
    private final int bufferCount;
    final Scratch memory;
    private final long completions;
    private final long requests;

    // The completions that have been fetched, and the first of them that is not yet delivered.
    private int fetched;
    private int next;

    // The chain of requests to post again.
    private long spent;
    private int spentCount;

    private long turn;
    private int fetchedInTurn;

    ReceiveRing(Hardware.Queues queues, LaneTable lanes, Buffers buffers, int bufferCount) {
        this.queues = queues;
        this.lanes = lanes;
        this.buffers = buffers;
        this.bufferCount = bufferCount;
        memory = Scratch.of(BATCH * VerbsLayout.COMPLETION_SIZE + bufferCount * STRIDE);
        completions = memory.address();
        requests = completions + BATCH * VerbsLayout.COMPLETION_SIZE;
        for (int index = 0; index < bufferCount; index++) {
            long request = requests + (long) index * STRIDE;
            long piece = request + VerbsLayout.RECEIVE_SIZE;
            Memory.putLong(request + VerbsLayout.REQUEST_ID, index);
            Memory.putLong(request + VerbsLayout.REQUEST_PIECES, piece);
            Memory.putInt(request + VerbsLayout.REQUEST_PIECE_COUNT, 1);
            Memory.putLong(piece + VerbsLayout.PIECE_ADDRESS, buffers.address(index));
            Memory.putInt(piece + VerbsLayout.PIECE_LENGTH, Buffers.LENGTH);
            Memory.putInt(piece + VerbsLayout.PIECE_KEY, buffers.key());
            spend(index);
        }
        repost();
    }

    /**
     * Returns a mark for {@link #hasPassed}. A turn ends when a poll empties the queue, or after as many completions as
     * it can hold. The first turn may have begun earlier, and the second still has to be delivered.
     */
    long mark() {
        return turn + 3;
    }

    /** Tells whether all that had arrived at the time of the mark has been delivered. */
    boolean hasPassed(long mark) {
        return turn >= mark;
    }

    /** Returns whether there is something to deliver. */
    boolean fetch() {
        if (next == fetched) {
            next = 0;
            fetched = queues.pollReceives(completions, BATCH);
            fetchedInTurn += fetched;
            if (fetched < BATCH || fetchedInTurn >= bufferCount) {
                fetchedInTurn = 0;
                turn++;
            }
        }
        return next < fetched;
    }

    /** Returns how many messages it delivered. */
    int deliver() {
        fetch();
        int first = next;
        for (int verdict = LaneEvents.CONSUMED; next < fetched && verdict != LaneEvents.YIELD; ) {
            verdict = deliver(completions + (long) next++ * VerbsLayout.COMPLETION_SIZE);
        }
        if (spentCount >= BATCH) {
            repost();
        }
        return next - first;
    }

    private int deliver(long completion) {
        int buffer = (int) Memory.getLong(completion + VerbsLayout.COMPLETION_ID);
        int status = Memory.getInt(completion + VerbsLayout.COMPLETION_STATUS);
        VerbsLane lane = lanes.find(Memory.getInt(completion + VerbsLayout.COMPLETION_PAIR));
        int verdict = LaneEvents.CONSUMED;
        if (lane != null && status == 0) {
            int length = Memory.getInt(completion + VerbsLayout.COMPLETION_LENGTH);
            verdict = lane.inbox.onMessage(buffers.address(buffer), length);
        } else if (lane != null) {
            lane.onError(status);
        }
        spend(buffer);
        return verdict;
    }

    private void spend(int buffer) {
        long request = requests + (long) buffer * STRIDE;
        Memory.putLong(request + VerbsLayout.REQUEST_NEXT, spent);
        spent = request;
        spentCount++;
    }

    /** What the device refuses stays in the chain, and is offered again by the next progress. */
    private void repost() {
        spent = queues.postReceives(spent);
        if (spent == 0) {
            spentCount = 0;
        }
    }
}
