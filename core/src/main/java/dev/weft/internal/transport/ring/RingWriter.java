package dev.weft.internal.transport.ring;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Segments;
import dev.weft.internal.transport.ring.RingLayout.Side;

/**
 * The only writer of one ring and its bulk area. It caches the reader's credit, and reads it again only when it seems
 * to lack room, because that is a cache miss.
 */
public final class RingWriter {
    /** The allocated part of the bulk area is reused, instead of grown, if it holds this many frames of a length. */
    private static final int LIGHT_USE = 8;

    /** The window is the stretch of the ring in which short frames are reserved without any further check. */
    private static final int WINDOW_LENGTH = 2048;

    /**
     * How far a long body is moved from the start of a page. Its source usually starts a page, and a processor cannot
     * use its fast copy when the target's offset in its page is just above the source's.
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

    /** The position at which the window ends, or 0 if it is closed. */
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

    /** The fast path of reserving: it takes a short frame that fits in the window, and otherwise returns 0. */
    long reserveInWindow(int frameId, int length) {
        long at = position;
        if (length > Records.INLINE_LIMIT || at + Records.span(at, length) > windowEnd || reservedHeader != 0) {
            return 0;
        }
        reservedHeader = Records.header(at, frameId, length);
        return slot(at) + Records.HEADER;
    }

    /** Opens the next window, and returns false if the present one still has room for any short frame. */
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

    /** Publishes the reserved frame to the reader. */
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
     * Prefetches the cache lines ahead for writing, by storing to them all at once. Missed one by one, each would stall
     * the sender in full, because a send's other stores fill the store buffer and keep the misses from overlapping.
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
     * Prefetches the next frame's cache line for writing, so that the miss overlaps the caller's work on its reply.
     * This is skipped if the last frame took several lines: the polling reader would take the first line back while the
     * others were still on their way.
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
            // If the reader keeps up, reuse the pages that are allocated instead of allocating more.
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

    /** Forgets a reservation that was never committed. Its body may lie where the reader will look for a header. */
    private void abandon() {
        Records.scrub(own, position, Records.span(position, Records.length(reservedHeader)));
        reservedHeader = 0;
    }
}
