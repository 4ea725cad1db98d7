package dev.weft.internal.transport.ring;

import dev.weft.internal.memory.Memory;
import dev.weft.internal.transport.ring.RingLayout.Side;

/**
 * The records in a ring. A short one fills a 32-byte slot, so two share a cache line. A longer one takes the rest of its
 * last line too, so that each of a series starts a line and touches as few as it can.
 *
 * <pre>
 * 0: frame id (1)   1: body length (3)   4: stamp (4)   8: the body, or a long body's position in the bulk area (8)
 * </pre>
 *
 * Positions count bytes and never wrap. The header is stored last, as one word, and its stamp is the number of its slot
 * since the lane began, plus one. So the reader knows a new header from an old one, and nobody clears the ring. Only a
 * body's leftovers could pass for a header, and {@link #scrub} defaces those few.
 */
final class Records {
    static final int SLOT = 32;
    static final int CACHE_LINE = 64;
    static final int HEADER = Long.BYTES;

    /** The longest body that lies in the ring itself. */
    static final int INLINE_LIMIT = RingLayout.TAIL_LENGTH - HEADER;

    static final int LONGEST_SPAN = span(SLOT, INLINE_LIMIT);

    private static final int SLOT_SHIFT = 5;
    private static final int LENGTH_MASK = 0xFF_FFFF;

    private Records() {}

    static long header(long position, int frameId, int length) {
        return stamp(position) | (long) length << Byte.SIZE | frameId;
    }

    static boolean isHeaderAt(long position, long word) {
        return (word ^ stamp(position)) >>> Integer.SIZE == 0;
    }

    /** Returns the length in a header with this position and id. Any other word gives more than a length can be, unsigned. */
    static long lengthIf(long position, int frameId, long word) {
        return Long.rotateRight(word ^ header(position, frameId, 0), Byte.SIZE);
    }

    static int frameId(long header) {
        return (int) header & 0xFF;
    }

    static int length(long header) {
        return (int) (header >>> Byte.SIZE) & LENGTH_MASK;
    }

    /** Returns how much of the ring a record takes. */
    static int span(long position, int length) {
        // With a branch for the commonest, the next record's address need not wait for this one's header.
        if (length <= SLOT - HEADER || length > INLINE_LIMIT) {
            return SLOT;
        }
        return (int) (((position + HEADER + length + CACHE_LINE - 1) & -CACHE_LINE) - position);
    }

    /** Returns how much of the bulk area a long body takes. */
    static int bulkSpan(int length) {
        return (length + CACHE_LINE - 1) & -CACHE_LINE;
    }

    /** Makes sure that no slot after the first of a record passes for a header, if it were at this position. */
    static void scrub(Side side, long position, int span) {
        for (int offset = SLOT; offset < span; offset += SLOT) {
            long slot = side.slot(position + offset);
            long word = Memory.getLong(slot);
            if (isHeaderAt(position + offset, word)) {
                Memory.putLong(slot, ~word);
            }
        }
    }

    /** Returns the upper half of the header at the start of a slot. */
    private static long stamp(long position) {
        return (position + SLOT) << (Integer.SIZE - SLOT_SHIFT);
    }
}
