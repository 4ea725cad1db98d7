package dev.weft.uct;

import dev.weft.internal.io.Resources;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.uct.binding.Blocks;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The receiving half of a lane. A frame normally goes straight from the driver's buffer to the lane's user. One that
 * comes in pieces, or that the user cannot take yet, waits here as a record: length (4), id (4), body.
 */
final class Inbox {
    private static final int RECORD_HEADER = 8;
    private static final int FIRST_CAPACITY = 16 * 1024;

    private final Port port;
    private final Port.Chore chore;
    private final IntConsumer onConsumed;
    private @Nullable LaneEvents events;
    private Resources.@Nullable Entry memory;
    private long block;
    private int capacity;

    // Whole records lie from head to tail, and an unfinished one from there to end.
    private int head;
    private int tail;
    private int end;

    /** The block that holds the frame being delivered. Its user may close a lane, which runs the driver. */
    private long inUse;

    private boolean paused;
    private long satedRound = -1;

    /**
     * Makes an empty one.
     *
     * @param chore has to call {@link #deliver()}
     * @param onConsumed gets the length of each frame that the user has taken
     */
    Inbox(Port port, Port.Chore chore, IntConsumer onConsumed) {
        this.port = port;
        this.chore = chore;
        this.onConsumed = onConsumed;
    }

    /** Sets who gets the frames. With nobody, none is delivered. */
    void bind(@Nullable LaneEvents newEvents) {
        events = newEvents;
    }

    @Nullable
    LaneEvents events() {
        return events;
    }

    /** Takes a frame, or a piece of one. */
    void accept(int id, long data, int length, boolean more) {
        if (!more && head == end && port.mayDeliver && offer(id, data, length)) {
            return;
        }
        makeRoom(RECORD_HEADER + length);
        if (end == tail) {
            end += RECORD_HEADER;
        }
        Memory.copy(data, block + end, length);
        end += length;
        if (!more) {
            Memory.putInt(block + tail, unfinishedLength());
            Memory.putInt(block + tail + Integer.BYTES, id);
            tail = end;
            if (!paused) {
                chore.schedule();
            }
        }
    }

    /** Returns how much has come of a frame that is in pieces. */
    int unfinishedLength() {
        return Math.max(0, end - tail - RECORD_HEADER);
    }

    void deliver() {
        while (head < tail) {
            long record = block + head;
            int length = Memory.getInt(record);
            if (!offerHeld(record, length)) {
                if (!paused && events != null) {
                    chore.schedule();
                }
                return;
            }
            head += RECORD_HEADER + length;
        }
    }

    void resume() {
        paused = false;
        chore.schedule();
    }

    boolean isEmpty() {
        return head == tail;
    }

    /** Call it only from a chore, when no frame is being delivered. */
    void free() {
        Blocks.free(block);
        replaceBlock(0);
        capacity = 0;
        head = 0;
        tail = 0;
        end = 0;
    }

    /** The caller frees the old block. */
    private void replaceBlock(long replacement) {
        if (memory != null) {
            memory.forget();
        }
        memory = replacement == 0 ? null : port.own(replacement);
        block = replacement;
    }

    private boolean offerHeld(long record, int length) {
        inUse = block;
        try {
            return offer(Memory.getInt(record + Integer.BYTES), record + RECORD_HEADER, length);
        } finally {
            Blocks.free(inUse == block ? 0 : inUse);
            inUse = 0;
        }
    }

    private boolean offer(int id, long body, int length) {
        LaneEvents user = events;
        if (user == null || paused || satedRound == port.round) {
            return false;
        }
        boolean mayDeliver = port.mayDeliver;
        port.mayDeliver = false;
        int verdict;
        try {
            verdict = user.onFrame(id, body, length);
        } finally {
            port.mayDeliver = mayDeliver;
        }
        paused = verdict == LaneEvents.REFUSED;
        if (verdict == LaneEvents.YIELD) {
            satedRound = port.round;
        }
        if (!paused) {
            onConsumed.accept(length);
        }
        return !paused;
    }

    /** Moves what is held to the front, of a larger block if it would otherwise be more than half full. */
    private void makeRoom(int length) {
        int held = end - head;
        if (end + length <= capacity && held > 0) {
            return;
        }
        int wanted = Math.max(FIRST_CAPACITY, 2 * (held + length));
        if (wanted > capacity || (inUse != 0 && inUse == block)) {
            int larger = Integer.highestOneBit(wanted - 1) << 1;
            long moved = Blocks.allocate(larger);
            Memory.copy(block + head, moved, held);
            Blocks.free(block == inUse ? 0 : block);
            replaceBlock(moved);
            capacity = larger;
        } else {
            Memory.copy(block + head, block, held);
        }
        tail -= head;
        end = held;
        head = 0;
    }
}
