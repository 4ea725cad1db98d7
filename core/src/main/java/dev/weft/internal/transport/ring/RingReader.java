package dev.weft.internal.transport.ring;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.os.Memory;
import dev.weft.internal.transport.ring.RingLayout.Side;

/**
 * The only reader of one ring and its bulk area. The writer is not trusted: each shared field is read once and then
 * checked, so a body always lies inside the shared memory.
 */
public final class RingReader {
    /** A writer that lacks room has filled far more than this, so it always gets credit in the end. */
    private static final int CREDIT_BATCH = RingLayout.RING_LENGTH / 4;

    private final Side peer;
    private final long ring;
    private final long credits;
    private long position;
    private long creditDue = CREDIT_BATCH;
    private long bulkPosition;
    private long header;
    private long body;

    public RingReader(Side own, Side peer) {
        this.peer = peer;
        this.ring = peer.ring();
        this.credits = own.block();
    }

    /** Tells whether a frame is waiting. */
    public boolean hasFrame() {
        return Records.isHeaderAt(position, Memory.getLongAcquire(slot(position)));
    }

    /**
     * Looks at the oldest frame, and returns false if there is none.
     *
     * @throws WeftException if its record is corrupt
     */
    public boolean peek() {
        long slot = slot(position);
        long word = Memory.getLongAcquire(slot);
        if (!Records.isHeaderAt(position, word)) {
            return false;
        }
        header = word;
        int frameId = Records.frameId(word);
        if ((frameId < 1 || frameId > 31) && (frameId < 64 || frameId > 127)) {
            throw corrupt("the id " + frameId);
        }
        body = Records.length(word) > Records.INLINE_LIMIT ? locateBulk(slot) : slot + Records.HEADER;
        return true;
    }

    public int frameId() {
        return Records.frameId(header);
    }

    public int length() {
        return Records.length(header);
    }

    public long body() {
        return body;
    }

    /** Moves past the frame that {@link #peek} found, and returns whether {@link #returnCredit} is due. */
    public boolean consume() {
        int length = length();
        int span = Records.span(length);
        if (span > Records.SLOT) {
            Records.scrub(peer, position + RingLayout.RING_LENGTH, span);
        }
        position += span;
        return position >= creditDue || length > Records.INLINE_LIMIT;
    }

    /** Lets the writer reuse the room of all frames so far. Call it only straight after {@link #consume}. */
    public void returnCredit() {
        creditDue = position + CREDIT_BATCH;
        Memory.putLongRelease(credits + RingLayout.BULK_CREDIT, bulkPosition);
        Memory.putLongRelease(credits + RingLayout.RING_CREDIT, position);
    }

    private long slot(long at) {
        return RingLayout.slot(ring, at);
    }

    long position() {
        return position;
    }

    private long locateBulk(long slot) {
        long start = Memory.getLong(slot + Records.HEADER);
        long offset = start & (peer.bulkLength() - 1);
        int length = length();
        if (start < 0 || length > RingLayout.frameLimit(peer.bulkLength()) || offset + length > peer.bulkLength()) {
            throw corrupt(length + " bytes at " + start + " in a bulk area of " + peer.bulkLength());
        }
        bulkPosition = start + Records.bulkSpan(length);
        return peer.bulk() + offset;
    }

    private WeftException corrupt(String what) {
        return new WeftException(
                Status.PROTOCOL_ERROR.withDetail("the record at " + position + " in the peer's ring has " + what));
    }
}
