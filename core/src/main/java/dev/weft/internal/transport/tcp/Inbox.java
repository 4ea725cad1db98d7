package dev.weft.internal.transport.tcp;

import dev.weft.internal.config.TcpKeys;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.Sockets;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.ReceiveTarget;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A lane's input: reads the socket, splits the stream into frames, and lands long payloads where they belong. */
final class Inbox {
    /** What {@link #turn} returns at the end of the stream. */
    static final long END = -Errno.EPIPE;

    /** With less still to come, a copy is cheaper than the extra read that landing costs. */
    private static final int SHORTEST_LANDING = 16 * 1024;

    /** How far to read ahead while long frames are arriving, since whatever is read ahead must be copied. */
    private static final int GLIMPSE = 2048;

    private final TcpLane lane;
    private final ByteQueue bytes;
    private final Vectors vectors;
    private final int frameLimit;
    private @Nullable ReceiveTarget landing;
    private int unlanded;
    private boolean landingDeclined;
    private boolean expectingLongFrames;
    private boolean backlog;
    private boolean paused;
    private boolean inTurn;
    private boolean closed;

    Inbox(TcpLane lane, BufferPool pool, Vectors vectors, int frameLimit) {
        this.lane = lane;
        this.bytes = new ByteQueue(pool);
        this.vectors = vectors;
        this.frameLimit = frameLimit;
    }

    /** Tells whether frames that have been read are waiting for the next turn. */
    boolean hasBacklog() {
        return backlog;
    }

    boolean isPaused() {
        return paused;
    }

    void resume() {
        backlog |= paused;
        paused = false;
    }

    /**
     * Delivers up to so many frames of the backlog, or else of what one read brings. Returns a positive number, or a
     * negated errno.
     */
    long turn(int socket, int mostFrames) {
        inTurn = true;
        try {
            long result = backlog ? 1 : read(socket);
            if (result > 0) {
                backlog = false;
                deliver(mostFrames);
            }
            return result == 0 ? END : result;
        } finally {
            inTurn = false;
            if (closed) {
                bytes.release();
            } else {
                bytes.releaseIfEmpty();
            }
        }
    }

    /** Gives up the memory that is not needed, before a wait of unknown length. */
    void rest() {
        bytes.shrink();
    }

    /** Stops delivery. A frame that is being delivered stays readable until its call returns. */
    void close() {
        closed = true;
        landing = null;
        if (!inTurn) {
            bytes.release();
        }
    }

    private long read(int socket) {
        if (!bytes.makeRoom()) {
            return -Errno.ENOMEM;
        }
        ReceiveTarget place = landing;
        if (place != null) {
            long count = readInto(socket, place);
            if (count != Vectors.UNUSABLE_SEGMENT) {
                return count;
            }
        }
        int wanted = expectingLongFrames ? GLIMPSE : bytes.room();
        long count = Sockets.receive(socket, bytes.end(), Math.min(wanted, bytes.room()));
        if (count > 0) {
            bytes.added((int) count);
            expectingLongFrames &= count < wanted;
        }
        return count;
    }

    private long readInto(int socket, ReceiveTarget place) {
        MemorySegment target = place.segment();
        long offset = target == null ? 0 : place.offset();
        // The kernel checks none of this.
        if (target == null
                || !target.isNative()
                || target.isReadOnly()
                || offset < 0
                || offset > target.byteSize() - unlanded) {
            return Vectors.UNUSABLE_SEGMENT;
        }
        long count = vectors.receive(socket, target, offset, unlanded, bytes.end(), GLIMPSE);
        if (count > 0) {
            int placed = (int) Math.min(count, unlanded);
            bytes.added((int) count - placed);
            expectingLongFrames = true;
            landed(placed);
            place.placed(placed);
        }
        return count;
    }

    private void deliver(int mostFrames) {
        boolean more = true;
        for (int frames = 0; more && !closed; frames++) {
            if (frames == mostFrames) {
                backlog = bytes.length() > 0;
                return;
            }
            ReceiveTarget place = landing;
            more = place != null ? copyInto(place) : bytes.length() >= TcpFrames.HEADER_LENGTH && deliverFrame();
        }
    }

    private boolean copyInto(ReceiveTarget place) {
        int length = Math.min(bytes.length(), unlanded);
        if (length == 0) {
            return false;
        }
        long source = bytes.start();
        bytes.consumed(length);
        landed(length);
        place.copy(source, length);
        return true;
    }

    private void landed(int length) {
        unlanded -= length;
        if (unlanded == 0) {
            landing = null;
        }
    }

    /** Returns whether to go on with the next frame. */
    private boolean deliverFrame() {
        int id = TcpFrames.id(bytes.start());
        int length = TcpFrames.length(bytes.start());
        long body = bytes.start() + TcpFrames.HEADER_LENGTH;
        int arrived = bytes.length() - TcpFrames.HEADER_LENGTH;
        if (!TcpFrames.isUserFrame(id)) {
            return deliverSocketFrame(id, body, length, arrived);
        }
        if (length < 0 || length > Math.min(arrived, frameLimit)) {
            return startLanding(id, body, length, arrived);
        }
        int verdict = lane.events().onFrame(id, body, length);
        if (verdict == LaneEvents.REFUSED) {
            paused = true;
            return false;
        }
        landingDeclined = false;
        bytes.consumed(TcpFrames.HEADER_LENGTH + length);
        if (verdict == LaneEvents.YIELD) {
            backlog = bytes.length() > 0;
            return false;
        }
        return true;
    }

    private boolean deliverSocketFrame(int id, long body, int length, int arrived) {
        if (!TcpFrames.isSocketFrame(id)) {
            lane.onViolation("a frame with the unknown id " + id);
        } else if (length < 0 || length > frameLimit) {
            rejectOversized(id, length);
        } else if (length <= arrived) {
            bytes.consumed(TcpFrames.HEADER_LENGTH + length);
            lane.onSocketFrame(id, body, length);
            return true;
        }
        return false;
    }

    private boolean startLanding(int id, long body, int length, int arrived) {
        if (length < 0) {
            rejectOversized(id, length);
            return false;
        }
        boolean oversized = length > frameLimit;
        if (arrived < LaneEvents.TARGET_HEADER_LENGTH
                || (!oversized && (landingDeclined || length - arrived < SHORTEST_LANDING))) {
            return false;
        }
        ReceiveTarget place = lane.events().receiveTarget(id, body, length);
        if (place == null) {
            landingDeclined = true;
            if (oversized) {
                rejectOversized(id, length);
            }
            return false;
        }
        bytes.consumed(TcpFrames.HEADER_LENGTH + LaneEvents.TARGET_HEADER_LENGTH);
        landing = place;
        unlanded = length - LaneEvents.TARGET_HEADER_LENGTH;
        return true;
    }

    private void rejectOversized(int id, int length) {
        lane.onViolation("a frame (id " + id + ") of " + Integer.toUnsignedString(length) + " bytes, but "
                + TcpKeys.RX_SEG_SIZE.name() + " allows " + frameLimit + "; raise it to the peer's segment size");
    }
}
