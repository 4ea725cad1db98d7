package dev.weft.internal.transport;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A reliable, ordered pipe of frames to one peer, in both directions. A frame is an id and a body. Ids are from 1 to 31
 * (UCP's) or from 64 to 127 (Weft's own); a transport may use the others for itself.
 *
 * <p>Events are reported only from inside {@link Transport#progress()}, {@link Transport#drain()} or
 * {@link EventLoop#poll()}, never from a method of this class, and none of these methods throws when the peer is gone.
 * A broken lane simply has no room until it reports {@link LaneEvents#onClosed}. Any method may be called from inside an
 * event.
 */
public abstract class Lane {
    /** Every lane between Weft peers takes bodies of this length: the longest active message header, with the fields around it. */
    public static final int SMALLEST_FRAME_LIMIT = 8192;

    /** Returns the transport's name. */
    public abstract String name();

    /** Sets who gets this lane's events. It is called before the transport's next progress, and may be called again. */
    public abstract void bind(LaneEvents events);

    /**
     * Says that the peer is Weft, which takes any body up to {@code peerFrameLimit}, and a frame that it can
     * {@linkplain LaneEvents#land land} at any length.
     */
    public void widen(int peerFrameLimit) {}

    /** Says that the peer can be asked to acknowledge what it has read without TCP's usual delay. */
    public void expectPromptAcks() {}

    /** Returns the longest body that may be sent. */
    public abstract int frameLimit();

    /** Returns the body length in which long messages move fastest: at least 64, at most {@link #frameLimit()}. */
    public int fragmentLength() {
        return frameLimit();
    }

    /** Returns the message length from which a rendezvous pays. */
    public abstract long rendezvousThreshold();

    /**
     * Reserves room for the next frame. A reservation that is not committed is forgotten.
     *
     * @return the address at which to write the body; or 0 if there is no room, and then {@link LaneEvents#onWritable}
     *     follows when there may be
     */
    public abstract long reserve(int frameId, int length);

    /**
     * Sends the reserved frame.
     *
     * @return true if it has left this process; false if the lane holds it until {@link #released()} reaches the present
     *     {@link #position()}, which {@link LaneEvents#onWritable} announces
     */
    public abstract boolean commit();

    /**
     * Sends the reserved frame, which may wait for company until the next progress or sleep. It leaves before any later
     * frame, and before the peer gets any later {@linkplain #confirm() confirmation}. A lane that allows
     * direct access to memory must not delay it, because there a fence may be waiting.
     */
    public void commitUnhurried() {
        commit();
    }

    /** Returns the payload length from which {@link #lend} beats copying. */
    public int lendThreshold() {
        return Integer.MAX_VALUE;
    }

    /** Returns the longest body that may be lent in a frame that the peer can land. */
    public int landingLimit() {
        return frameLimit();
    }

    /**
     * Sends the reserved frame with more bytes at its end, read from the user's native segment until the frame is
     * released. If the segment becomes unreadable first, the lane closes with {@code INVALID_BUFFER}.
     * @param epoch the {@linkplain dev.weft.internal.transport.shared.ClosedMemory#epoch() epoch} at which the segment was
     *     intact, since another thread may close its region at any time
     * @return as {@link #commit()}
     */
    public boolean lend(MemorySegment payload, long offset, int length, long epoch) {
        throw new UnsupportedOperationException(name() + " does not borrow payloads");
    }

    /**
     * Copies what is left of a {@linkplain #lend lent} payload, and never touches its segment again. If it cannot, the
     * lane closes.
     */
    public void returnLent() {}

    /** Returns a number that grows with each committed frame. */
    public long position() {
        return 0;
    }

    /** Returns the position up to which frames have left this process. */
    public long released() {
        return 0;
    }

    /** Returns the position up to which frames will reach the peer even if this process dies. */
    public long confirmed() {
        return 0;
    }

    /**
     * Makes {@link #confirmed()} reach the present position, which {@link LaneEvents#onWritable} announces. It needs no
     * room, and later frames do not delay it.
     */
    public void confirm() {}

    /** Returns a way to see its frames without a progress call, if that costs next to nothing. */
    public @Nullable Preview preview() {
        return null;
    }

    /** Delivers frames again, starting with the one that was {@linkplain LaneEvents#REFUSED refused}. */
    public abstract void resume();

    /** Tells whether it only receives, and from any number of native peers that it cannot tell apart. */
    public boolean isShared() {
        return false;
    }

    /** Returns the peer's process id as this process sees it, or 0 if the two cannot share memory. */
    public int peerProcess() {
        return 0;
    }

    /**
     * Tells whether a peer that shares memory has closed its end, though that may not have been reported. If not, it had
     * not begun to reuse the buffers of its unfinished sends.
     */
    public boolean hasPeerClosed() {
        return true;
    }

    /**
     * Tells whether the peer is known to have closed or died, without a progress call. It is for operations that complete
     * without the peer, and costs a few loads. It turns true within about 10 ms of the event, and the lane's end follows.
     */
    public boolean isPeerGone() {
        return false;
    }

    /** Lets a peer that shares memory see that this side is at work on its message, though no frame says so. */
    public void showActivity() {}

    /** Returns a number that changes when the peer {@linkplain #showActivity shows activity}. */
    public long peerActivity() {
        return 0;
    }

    /** Returns what the lane's device can do to the peer's memory, if anything. It is fixed once the lane is connected. */
    public @Nullable RemoteMemory remoteMemory() {
        return null;
    }

    /**
     * Closes at once, and reports nothing more. Released frames still reach a peer that keeps reading, and lent segments
     * are not touched again. A frame that is being delivered stays readable until that call returns. Closing twice is
     * harmless.
     */
    public abstract void close();
}
