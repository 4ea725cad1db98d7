package dev.weft.internal.transport.ring;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Segments;
import dev.weft.internal.transport.ring.RingLayout.Side;

/** The only writer of one ring and its bulk area. It looks at the reader's credit only when it seems to lack room. */
public final class RingWriter {
    /** How many frames must fit in the allocated part of the bulk area for that part to be enough. */
    private static final int LIGHT_USE = 8;

    private static final int WINDOW_LENGTH = 2048;

    /**
     * A long body keeps away from the start of a page. Its source mostly lies at one, and a processor cannot use its
     * fast copy for a target just above its source in the page.
     */
    private static final int SKEW = 256;

    private static final int PAGE = 4096;

    private final Side own;
    private final long ring;
    private final long credits;
    private final PageAllocator pages;
    private long position;
    private long lastPosition;
    private long prefetched;
    private long ringCredit;
    private long bulkPosition;
    private long bulkCredit;
    private int bulkAllocated;
    private long bulkPositionAtTrim;
    /** The header of the reserved frame, or 0. */
    private long reservedHeader;

    /** Up to here, {@link #reserveInWindow} needs to ask nobody. */
    private long windowEnd;

    private long reservedBulkPosition;

    public RingWriter(Side own, Side peer, PageAllocator pages) {
        this.own = own;
        this.ring = own.ring();
        this.credits = peer.block();
        this.pages = pages;
    }

    /**
     * Returns where to write the next body, or 0 if there is no room.
     *
     * @throws WeftException if the reader's credit is impossible, or there is no memory
     */
    public long reserve(int frameId, int length) {
        if (reservedHeader != 0) {
            abandon();
        }
        long needed = position + Records.span(position, length) - RingLayout.RING_LENGTH;
        if (needed > ringCredit) {
            readCredit();
            if (needed > ringCredit) {
                return 0;
            }
        }
        long body = length > Records.INLINE_LIMIT ? reserveBulk(length) : slot(position) + Records.HEADER;
        if (body != 0) {
            reservedHeader = Records.header(position, frameId, length);
        }
        return body;
    }

    /** Reserves a short frame within the stretch that {@link #openWindow} has allowed, or returns 0. */
    long reserveInWindow(int frameId, int length) {
        long at = position;
        if (length > Records.INLINE_LIMIT || at + Records.span(at, length) > windowEnd || reservedHeader != 0) {
            return 0;
        }
        reservedHeader = Records.header(at, frameId, length);
        return slot(at) + Records.HEADER;
    }

    /** Allows {@link #reserveInWindow} the next stretch, and returns false if it is still within the last. */
    boolean openWindow() {
        if (position + Records.LONGEST_SPAN <= windowEnd) {
            return false;
        }
        windowEnd = Math.min(position + WINDOW_LENGTH, ringCredit + RingLayout.RING_LENGTH);
        return true;
    }

    /** Makes the next frame go through {@link #reserve}. */
    void closeWindow() {
        windowEnd = 0;
    }

    /** Shows the reserved frame to the reader. */
    public void commit() {
        long header = reservedHeader;
        if (header == 0) {
            throw new IllegalStateException("no frame is reserved");
        }
        int length = Records.length(header);
        long at = position;
        long slot = slot(at);
        if (length > Records.INLINE_LIMIT) {
            Memory.putLong(slot + Records.HEADER, reservedBulkPosition);
            bulkPosition = reservedBulkPosition + Records.bulkSpan(length);
        }
        lastPosition = at;
        position = at + Records.span(at, length);
        reservedHeader = 0;
        Memory.putLongRelease(slot, header);
    }

    /**
     * Takes over the cache lines ahead, all at once. One by one, each would stall the sender for a whole miss, because a
     * send's other stores leave the processor no room to overlap them.
     */
    void prefetchAhead() {
        long end = Math.min(position + 2 * WINDOW_LENGTH, ringCredit + RingLayout.RING_LENGTH) & -Records.CACHE_LINE;
        long line = Math.max(prefetched, (position + 2 * Records.CACHE_LINE) & -Records.CACHE_LINE);
        for (; line < end; line += Records.CACHE_LINE) {
            Memory.putLong(slot(line) + Records.HEADER, 0);
        }
        prefetched = line;
    }

    /**
     * Starts taking over the cache line of the next frame, so that the miss overlaps the work that leads up to it. Not
     * if frames take several lines: the reader would take the first one back while the others are on their way.
     */
    void prefetchNext() {
        if (position - lastPosition <= Records.CACHE_LINE && position < windowEnd && reservedHeader == 0) {
            Memory.putLong(slot(position) + Records.HEADER, 0);
        }
    }

    private long slot(long at) {
        return RingLayout.slot(ring, at);
    }

    long position() {
        return position;
    }

    /** Returns a number that grows with the credit that has been read. */
    long credit() {
        return ringCredit + bulkCredit;
    }

    /** @throws WeftException if the reader's credit is impossible */
    void readCredit() {
        long read = Memory.getLongAcquire(credits + RingLayout.RING_CREDIT);
        long bulk = Memory.getLongAcquire(credits + RingLayout.BULK_CREDIT);
        if (read < ringCredit || read > position || bulk < 0 || bulk > bulkPosition) {
            throw new WeftException(Status.PROTOCOL_ERROR.withDetail("the peer claims to have read " + read + " of "
                    + position + " bytes in the ring, and " + bulk + " of " + bulkPosition + " in the bulk area"));
        }
        ringCredit = read;
        bulkCredit = Math.max(bulkCredit, bulk);
    }

    /**
     * Frees the bulk area's pages if all of it has been read and none was written since the last call. Returns whether
     * it still holds any.
     */
    boolean trim() {
        readCredit();
        if (bulkPosition == bulkPositionAtTrim && bulkCredit == bulkPosition) {
            pages.free(own.bulk(), own.bulkLength());
            bulkAllocated = 0;
            restartBulk();
        }
        bulkPositionAtTrim = bulkPosition;
        return bulkAllocated > 0;
    }

    private long reserveBulk(int length) {
        int capacity = own.bulkLength();
        if (length > RingLayout.frameLimit(capacity)) {
            throw new IllegalArgumentException(
                    "a body of " + length + " bytes exceeds the lane's limit of " + RingLayout.frameLimit(capacity));
        }
        int skew = length < Segments.BLOCK ? 0 : SKEW;
        long end = (bulkPosition & (capacity - 1)) + skew + length;
        if (end > bulkAllocated && length <= bulkAllocated / LIGHT_USE) {
            // A lane whose reader keeps up goes round the pages that it has, instead of taking more.
            readCredit();
            if (bulkCredit == bulkPosition) {
                restartBulk();
            }
        }
        long start = end > capacity ? nextLap(bulkPosition) : bulkPosition;
        start += (start & (PAGE - 1)) == 0 ? skew : 0;
        long needed = start + Records.bulkSpan(length) - capacity;
        if (needed > bulkCredit) {
            readCredit();
            if (needed > bulkCredit) {
                return 0;
            }
        }
        int offset = (int) start & (capacity - 1);
        if (offset + length > bulkAllocated) {
            allocateBulk(offset + length);
        }
        reservedBulkPosition = start;
        return own.bulk() + offset;
    }

    private void allocateBulk(int needed) {
        int end = (needed + RingLayout.ALLOCATION_UNIT - 1) & -RingLayout.ALLOCATION_UNIT;
        pages.allocate(own.bulk() + bulkAllocated, end - bulkAllocated);
        bulkAllocated = end;
    }

    /** Skips to the start of a bulk area that has been read to its end. */
    private void restartBulk() {
        bulkPosition = nextLap(bulkPosition);
        bulkCredit = bulkPosition;
    }

    private long nextLap(long at) {
        return (at + own.bulkLength() - 1) & -own.bulkLength();
    }

    /** What was written for a frame that was never committed may lie where the reader will look for a header. */
    private void abandon() {
        Records.scrub(own, position, Records.span(position, Records.length(reservedHeader)));
        reservedHeader = 0;
    }
}
