package dev.weft.internal.transport.verbs;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.transport.FrameQueue;
import dev.weft.internal.transport.LaneEvents;
import org.jspecify.annotations.Nullable;

/**
 * Turns one lane's messages into frames. Those of a paused lane are copied, so that the lane keeps none of the port's
 * receive buffers.
 *
 * <pre>
 * ids 1 to 31     the id and the window's bits (1)   body
 * ids 64 to 127   the window's bits (1)              body   the id (1)
 * the end         0 (1)                                     63 (1)
 * </pre>
 */
final class MessageReceiver {
    static final int FIRST_PRIVATE_ID = 64;

    /** The last message of a Weft peer that closes the lane. Like a pure grant, it needs no credit. */
    static final int END = 63 << Byte.SIZE;

    private static final int LAST_PRIVATE_ID = 127;

    /** A peer that obeys flow control may have most of one window in flight when it is granted the next. */
    private static final int MAX_BACKLOG = 2 * FlowControlWindow.SIZE;

    private final VerbsLane lane;
    private final FlowControlWindow window;
    private final FrameQueue backlog;
    private @Nullable LaneEvents events;
    private boolean paused;
    private long count;

    /** Once a message is lost, none after it may be delivered. */
    private boolean broken;

    MessageReceiver(VerbsLane lane, FlowControlWindow window, BufferPool pool) {
        this.lane = lane;
        this.window = window;
        backlog = new FrameQueue(pool);
    }

    /** Sets who gets the frames. With null, all that arrives is dropped. */
    void bind(@Nullable LaneEvents events) {
        this.events = events;
    }

    /** Returns {@link LaneEvents#YIELD} if the next message should wait for the next progress. */
    int onMessage(long message, int length) {
        count++;
        if (events == null || broken) {
            return LaneEvents.CONSUMED;
        }
        if (length == 0) {
            fail(Status.PROTOCOL_ERROR.withDetail("the peer sent a message without a header"));
            return LaneEvents.CONSUMED;
        }
        if (length == Short.BYTES && Memory.getShort(message) == END) {
            lane.end(Status.CONNECTION_RESET);
            return LaneEvents.CONSUMED;
        }
        int header = Memory.getByte(message);
        if (window.onArrived(header)) {
            lane.schedule();
        }
        if ((header & FlowControlWindow.PURE_GRANT) == FlowControlWindow.PURE_GRANT) {
            return LaneEvents.CONSUMED;
        }
        if ((header & FlowControlWindow.ID_MASK) == 0 && !endsWithPrivateId(message, length)) {
            fail(Status.PROTOCOL_ERROR.withDetail("the peer sent a message without a frame id"));
            return LaneEvents.CONSUMED;
        }
        int verdict = backlog.isEmpty() ? deliver(header, message + 1, length - 1) : LaneEvents.REFUSED;
        if (verdict == LaneEvents.REFUSED) {
            enqueue(header, message + 1, length - 1);
        }
        return verdict;
    }

    private static boolean endsWithPrivateId(long message, int length) {
        int last = Memory.getByte(message + length - 1);
        return length > 1 && last >= FIRST_PRIVATE_ID && last <= LAST_PRIVATE_ID;
    }

    private int deliver(int header, long body, int length) {
        int frameId = header & FlowControlWindow.ID_MASK;
        int bodyLength = length;
        if (frameId == 0) {
            frameId = Memory.getByte(body + --bodyLength);
        }
        int verdict = events == null ? LaneEvents.CONSUMED : events.onFrame(frameId, body, bodyLength);
        if (verdict == LaneEvents.REFUSED) {
            paused = true;
        } else {
            window.onConsumed(header);
            if (window.owesPureGrant()) {
                lane.schedule();
            }
        }
        return verdict;
    }

    private void enqueue(int header, long body, int length) {
        if (backlog.size() == MAX_BACKLOG) {
            failOverflow();
            return;
        }
        try {
            backlog.add(header, body, length, false);
        } catch (WeftException noMemory) {
            failOverflow();
        }
    }

    private void failOverflow() {
        fail(Status.LIMIT_EXCEEDED.withDetail("cannot hold more than " + backlog.size() + " messages of a paused peer;"
                + " a native one must keep UCX_RC_FC_ENABLE and UCX_RC_FC_WND_SIZE at their defaults"));
    }

    private void fail(Status reason) {
        broken = true;
        lane.end(reason);
    }

    void resume() {
        paused = false;
    }

    /** Delivers the copied messages, until the user pauses the lane again or yields. */
    void deliverBacklog() {
        while (!backlog.isEmpty() && !paused) {
            int verdict = deliver(backlog.firstHeader(), backlog.firstBody(), backlog.firstLength());
            if (verdict != LaneEvents.REFUSED) {
                backlog.removeFirst();
            }
            if (verdict == LaneEvents.YIELD) {
                lane.schedule();
                return;
            }
        }
    }

    /** Returns how many messages have arrived. */
    long count() {
        return count;
    }

    boolean isEmpty() {
        return backlog.isEmpty();
    }

    /** Must not be called during a delivery, whose body it may free. */
    void clear() {
        backlog.clear();
    }
}
