package dev.weft.uct;

import dev.weft.internal.transport.FrameQueue;
import dev.weft.internal.transport.LaneEvents;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The receiving half of a lane. A frame normally goes straight from the driver's buffer to the lane's user. One that
 * comes in pieces, or that the user cannot take yet, is copied and delivered by the lane's task.
 */
final class FrameReceiver {
    private final WorkerInterface workerInterface;
    private final WorkerInterface.Task task;
    private final IntConsumer onConsumed;
    private final FrameQueue backlog;
    private @Nullable LaneEvents events;
    private boolean paused;

    /** The round in which the user last yielded. It gets no more frames in that round. */
    private long yieldedRound = -1;

    /**
     * Makes an empty one.
     *
     * @param task has to call {@link #deliverBacklog()}
     * @param onConsumed gets the length of each frame that the user has taken
     */
    FrameReceiver(WorkerInterface workerInterface, WorkerInterface.Task task, IntConsumer onConsumed) {
        this.workerInterface = workerInterface;
        this.task = task;
        this.onConsumed = onConsumed;
        backlog = new FrameQueue(workerInterface.buffers);
    }

    /** Sets who gets the frames. With null, they wait. */
    void bind(@Nullable LaneEvents newEvents) {
        events = newEvents;
    }

    @Nullable
    LaneEvents events() {
        return events;
    }

    /** Takes a frame, or a piece of one. */
    void accept(int id, long data, int length, boolean more) {
        if (!more
                && backlog.isEmpty()
                && partialLength() == 0
                && workerInterface.mayDeliver
                && tryDeliver(id, data, length)) {
            return;
        }
        backlog.add(id, data, length, more);
        if (!more && !paused) {
            task.schedule();
        }
    }

    /** Returns how much has come of a frame that is in pieces. */
    int partialLength() {
        return backlog.partialLength();
    }

    void deliverBacklog() {
        while (!backlog.isEmpty()) {
            if (!tryDeliver(backlog.firstHeader(), backlog.firstBody(), backlog.firstLength())) {
                if (!paused && events != null) {
                    task.schedule();
                }
                return;
            }
            backlog.removeFirst();
        }
    }

    void resume() {
        paused = false;
        task.schedule();
    }

    boolean isEmpty() {
        return backlog.isEmpty();
    }

    /** Only the lane's task may call it, because no frame is being delivered then. */
    void free() {
        backlog.clear();
    }

    private boolean tryDeliver(int id, long body, int length) {
        LaneEvents user = events;
        if (user == null || paused || yieldedRound == workerInterface.round) {
            return false;
        }
        // The user may close a lane, which runs the driver. What arrives then must wait until this event has returned.
        boolean mayDeliver = workerInterface.mayDeliver;
        workerInterface.mayDeliver = false;
        int verdict;
        try {
            verdict = user.onFrame(id, body, length);
        } finally {
            workerInterface.mayDeliver = mayDeliver;
        }
        paused = verdict == LaneEvents.REFUSED;
        if (verdict == LaneEvents.YIELD) {
            yieldedRound = workerInterface.round;
        }
        if (!paused) {
            onConsumed.accept(length);
        }
        return !paused;
    }
}
