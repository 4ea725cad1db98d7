package dev.weft.internal.transport.verbs;

import dev.weft.Status;
import dev.weft.internal.memory.Allocator;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.transport.LaneEvents;
import org.jspecify.annotations.Nullable;

/**
 * Turns one lane's messages into frames. Those of a paused lane are copied, so that it holds no shared buffer.
 *
 * <pre>
 * ids 1 to 31     the id and the window's bits (1)   body
 * ids 64 to 127   the window's bits (1)              body   the id (1)
 * the end         0 (1)                                     63 (1)
 * </pre>
 */
final class Inbox {
    static final int FIRST_PRIVATE_ID = 64;

    /** The two bytes that a Weft peer sends last. Like a pure grant, they need no room in the window. */
    static final int END = 63 << Byte.SIZE;

    private static final int LAST_PRIVATE_ID = 127;

    /** A peer that obeys its window may have most of one under way when it gets the grant for another. */
    private static final int MOST_HELD = 2 * Window.SIZE;

    // A held message: the next one's address, its length, and its bytes.
    private static final int HELD_LENGTH = 8;
    private static final int HELD_BYTES = 12;

    private final VerbsLane lane;
    private final Window window;
    private final Allocator allocator;
    private @Nullable LaneEvents events;
    private boolean paused;

    /** Once a message is lost, none after it may be delivered. */
    private boolean broken;

    private long first;
    private long last;
    private int held;

    Inbox(VerbsLane lane, Window window, Allocator allocator) {
        this.lane = lane;
        this.window = window;
        this.allocator = allocator;
    }

    /** With null, drops all that arrives. */
    void bind(@Nullable LaneEvents events) {
        this.events = events;
    }

    /** Returns {@link LaneEvents#YIELD} if the next message should wait for the next progress. */
    int onMessage(long message, int length) {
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
        if ((header & Window.PURE_GRANT) == Window.PURE_GRANT) {
            return LaneEvents.CONSUMED;
        }
        if ((header & Window.ID_MASK) == 0 && !endsWithPrivateId(message, length)) {
            fail(Status.PROTOCOL_ERROR.withDetail("the peer sent a message without a frame id"));
            return LaneEvents.CONSUMED;
        }
        int verdict = held == 0 ? offer(message, length) : LaneEvents.REFUSED;
        if (verdict == LaneEvents.REFUSED) {
            hold(message, length);
        }
        return verdict;
    }

    private static boolean endsWithPrivateId(long message, int length) {
        int last = Memory.getByte(message + length - 1);
        return length > 1 && last >= FIRST_PRIVATE_ID && last <= LAST_PRIVATE_ID;
    }

    private int offer(long message, int length) {
        int header = Memory.getByte(message);
        int frameId = header & Window.ID_MASK;
        int bodyLength = length - 1;
        if (frameId == 0) {
            frameId = Memory.getByte(message + bodyLength--);
        }
        int verdict = events == null ? LaneEvents.CONSUMED : events.onFrame(frameId, message + 1, bodyLength);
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

    private void hold(long message, int length) {
        long copy = held < MOST_HELD ? allocator.allocate(HELD_BYTES + length) : 0;
        if (copy == 0) {
            fail(Status.LIMIT_EXCEEDED.withDetail("cannot hold more than " + held + " messages of a paused peer;"
                    + " a native one must keep UCX_RC_FC_ENABLE and UCX_RC_FC_WND_SIZE at their defaults"));
            return;
        }
        Memory.putInt(copy + HELD_LENGTH, length);
        Memory.copy(message, copy + HELD_BYTES, length);
        if (held++ == 0) {
            first = copy;
        } else {
            Memory.putLong(last, copy);
        }
        last = copy;
    }

    private void fail(Status reason) {
        broken = true;
        lane.end(reason);
    }

    void resume() {
        paused = false;
    }

    /** Delivers held messages until it is paused again, or has done enough. */
    void deliverHeld() {
        while (held > 0 && !paused) {
            int verdict = offer(first + HELD_BYTES, Memory.getInt(first + HELD_LENGTH));
            if (verdict != LaneEvents.REFUSED) {
                dropFirst();
            }
            if (verdict == LaneEvents.YIELD) {
                lane.schedule();
                return;
            }
        }
    }

    boolean isEmpty() {
        return held == 0;
    }

    /** Must not be called during a delivery, whose body it may free. */
    void clear() {
        while (held > 0) {
            dropFirst();
        }
    }

    private void dropFirst() {
        long dropped = first;
        first = Memory.getLong(dropped);
        held--;
        allocator.free(dropped);
    }
}
