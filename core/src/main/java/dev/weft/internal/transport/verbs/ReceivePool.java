package dev.weft.internal.transport.verbs;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.Settings;
import dev.weft.internal.config.VerbsKeys;
import dev.weft.internal.io.rdma.PinnedBuffers;
import dev.weft.internal.io.rdma.QueuePair;
import dev.weft.internal.io.rdma.RdmaPort;
import dev.weft.internal.io.rdma.SharedQueues;
import dev.weft.internal.io.rdma.WorkLayout;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.util.LongMap;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * A port's receive buffers. Each is posted, filled, delivered to its lane, and posted again in a batch. They are in the
 * shared receive queue, or on a device without one are lent to the lanes.
 */
final class ReceivePool {
    /** Buffers are added this many at a time, which is what one peer may send without waiting. */
    static final int STEP = FlowControlWindow.SIZE;

    private static final int BATCH = 32;

    /** Each buffer has its own work request and SGE, which are written once. */
    private static final int STRIDE = WorkLayout.RECEIVE_SIZE + WorkLayout.SGE_SIZE;

    /** A request's id is its address, and above that the count of the lanes that have given it back. */
    private static final long NEXT_LANE = 1L << 48;

    private final WorkerPort port;
    private final SharedQueues queues;
    private final LongMap<VerbsLane> lanes;
    private final long completions;
    private final @Nullable ReceiveQueue shared;

    /** The requests that no lane has, if there is no shared queue. */
    private final ArrayDeque<Long> spare = new ArrayDeque<>();

    private int mostBuffers;
    private int bufferCount;

    // The completions that have been fetched, and the first of them that is not yet delivered.
    private int fetched;
    private int next;

    private long round;
    private int fetchedInRound;

    ReceivePool(WorkerPort port) {
        this.port = port;
        mostBuffers = port.usablePort.mostReceives();
        queues = port.queues;
        lanes = port.lanes;
        completions = port.allocate(BATCH * WorkLayout.COMPLETION_SIZE);
        shared = port.usablePort.port().hasSharedQueue() ? new ReceiveQueue(queues::postReceives, 0) : null;
        grow();
    }

    /** Beyond the first step, a pool takes no more than a quarter of what the process may pin. */
    static int mostBuffers(Settings settings, RdmaPort port, long lockedMemoryLimit) {
        long affordable = Math.max(STEP, lockedMemoryLimit / 4 / VerbsLane.MESSAGE_LIMIT);
        long most = Math.min(settings.get(VerbsKeys.RECEIVE_BUFFERS), affordable);
        return (int) (port.hasSharedQueue() ? Math.min(most, port.attributes().sharedReceives()) : most);
    }

    private void grow() {
        int count = Math.min(STEP, mostBuffers - bufferCount);
        PinnedBuffers buffers = port.pinBuffers(count);
        long requests = port.allocate(count * STRIDE);
        bufferCount += count;
        for (int index = 0; index < count; index++) {
            long request = requests + (long) index * STRIDE;
            long sge = request + WorkLayout.RECEIVE_SIZE;
            Memory.putLong(request + WorkLayout.REQUEST_ID, request);
            Memory.putLong(request + WorkLayout.REQUEST_SGE_LIST, sge);
            Memory.putInt(request + WorkLayout.REQUEST_SGE_COUNT, 1);
            Memory.putLong(sge + WorkLayout.SGE_ADDRESS, buffers.address(index));
            Memory.putInt(sge + WorkLayout.SGE_LENGTH, VerbsLane.MESSAGE_LIMIT);
            Memory.putInt(sge + WorkLayout.SGE_LOCAL_KEY, buffers.localKey());
            if (shared != null) {
                shared.add(request);
            } else {
                spare.add(request);
            }
        }
        if (shared != null) {
            shared.post(1);
        }
    }

    /** Adds buffers if several peers have filled most of them at once, since a sender that finds none waits a millisecond. */
    private void growIfCrowded() {
        if (4 * fetchedInRound >= 3 * bufferCount
                && shared != null
                && bufferCount < Math.min(mostBuffers, (long) lanes.size() * STEP)) {
            try {
                grow();
            } catch (WeftException cannotPin) {
                mostBuffers = bufferCount;
            }
        }
    }

    /**
     * Makes sure that {@link #lend} will succeed.
     *
     * @throws WeftException if there are no buffers for another lane
     */
    void reserveLoan() {
        if (shared == null && spare.size() < SharedQueues.OWN_RECEIVES) {
            if (spare.size() + mostBuffers - bufferCount < SharedQueues.OWN_RECEIVES) {
                throw new WeftException(Status.LIMIT_EXCEEDED.withDetail(
                        "the device has no shared receive queue, and its " + lanes.size()
                                + " lanes hold all buffers; raise WEFT_RDMA_RECEIVE_BUFFERS and ulimit -l"));
            }
            grow();
        }
    }

    /** Fills a new queue pair's own receive queue, and returns that; or null if it uses the shared one. */
    @Nullable
    ReceiveQueue lend(QueuePair queuePair) {
        if (shared != null) {
            return null;
        }
        ReceiveQueue own = new ReceiveQueue(queuePair::postReceives, SharedQueues.OWN_RECEIVES);
        for (int index = 0; index < own.owned.length; index++) {
            own.owned[index] = spare.remove();
            own.add(own.owned[index]);
        }
        own.post(1);
        return own;
    }

    /** Takes back the buffers of a destroyed queue pair. Their ids change, so that its late completions can be told. */
    void takeBack(ReceiveQueue own) {
        for (long request : own.owned) {
            Memory.putLong(
                    request + WorkLayout.REQUEST_ID, Memory.getLong(request + WorkLayout.REQUEST_ID) + NEXT_LANE);
            spare.add(request);
        }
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
                growIfCrowded();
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
        if (shared != null) {
            shared.post(BATCH);
        }
        return next - first;
    }

    private int deliver(long completion) {
        long id = Memory.getLong(completion + WorkLayout.COMPLETION_ID);
        long request = id & (NEXT_LANE - 1);
        if (id != Memory.getLong(request + WorkLayout.REQUEST_ID)) {
            return LaneEvents.CONSUMED;
        }
        int status = Memory.getInt(completion + WorkLayout.COMPLETION_STATUS);
        VerbsLane lane = lanes.get(Memory.getInt(completion + WorkLayout.COMPLETION_QUEUE_PAIR));
        int verdict = LaneEvents.CONSUMED;
        if (lane != null && status == 0) {
            int length = Memory.getInt(completion + WorkLayout.COMPLETION_LENGTH);
            long buffer = Memory.getLong(request + WorkLayout.RECEIVE_SIZE + WorkLayout.SGE_ADDRESS);
            verdict = lane.messageReceiver.onMessage(buffer, length);
        } else if (lane != null && (status == WorkLayout.STATUS_FLUSHED || status == WorkLayout.STATUS_REMOTE_ACCESS)) {
            lane.onStoppedByDevice();
        } else if (lane != null) {
            lane.onError(status);
        }
        if (shared != null) {
            shared.add(request);
        } else if (lane != null) {
            lane.queuePair().repost(request);
        }
        return verdict;
    }
}
