package dev.weft.testing;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.weft.SegmentList;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Buffers whose every byte depends on its position and on a seed. */
public final class Payloads {
    /** What a blank buffer is filled with, so that a stray zero shows too. */
    public static final byte BLANK = (byte) 0xEE;

    private Payloads() {}

    /** Returns native memory that holds the pattern of a seed. */
    public static MemorySegment pattern(long length, long seed) {
        return fill(Arena.ofAuto().allocate(length, Long.BYTES), seed);
    }

    /** Returns native memory filled with {@link #BLANK}. */
    public static MemorySegment blank(long length) {
        return Arena.ofAuto().allocate(length, Long.BYTES).fill(BLANK);
    }

    /** Returns eight bytes that hold a number. */
    public static MemorySegment word(long value) {
        return MemorySegment.ofArray(new long[] {value});
    }

    /** Returns the number in the first eight bytes. */
    public static long wordIn(MemorySegment segment) {
        return segment.get(JAVA_LONG_UNALIGNED, 0);
    }

    /** Returns a copy on the heap. */
    public static MemorySegment onHeap(MemorySegment segment) {
        return MemorySegment.ofArray(segment.toArray(JAVA_BYTE));
    }

    /** Writes the pattern of a seed, and returns the segment. */
    public static MemorySegment fill(MemorySegment segment, long seed) {
        long length = segment.byteSize();
        long offset = 0;
        for (; offset + Long.BYTES <= length; offset += Long.BYTES) {
            segment.set(JAVA_LONG_UNALIGNED, offset, mix(seed, offset));
        }
        for (; offset < length; offset++) {
            segment.set(JAVA_BYTE, offset, (byte) mix(seed, offset));
        }
        return segment;
    }

    /** Cuts a segment into uneven ranges, some of them empty. */
    public static SegmentList pieces(MemorySegment segment) {
        long length = segment.byteSize();
        long[] cuts = {0, 0, Math.min(1, length / 7), length / 7, length / 2, length / 2, length, length};
        SegmentList list = new SegmentList();
        for (int index = 1; index < cuts.length; index++) {
            // The ranges lie in different slices, so that code which mistakes them for one segment fails.
            long start = cuts[index - 1];
            list.add(segment.asSlice(start / 2), start - start / 2, cuts[index] - start);
        }
        return list;
    }

    /** Fails unless both have the same length and bytes. */
    public static void assertBytes(MemorySegment actual, MemorySegment expected) {
        long difference = actual.mismatch(expected);
        if (difference >= 0) {
            throw new AssertionError("%d bytes differ from the %d expected at offset %d"
                    .formatted(actual.byteSize(), expected.byteSize(), difference));
        }
    }

    /** Fails unless a buffer starts with the expected bytes and is blank after them. */
    public static void assertPrefix(MemorySegment buffer, MemorySegment expected) {
        assertBytes(buffer.asSlice(0, expected.byteSize()), expected);
        assertBlank(buffer.asSlice(expected.byteSize()));
    }

    /** Fails unless every byte is {@link #BLANK}. */
    public static void assertBlank(MemorySegment segment) {
        long length = segment.byteSize();
        if (length > 0
                && (segment.get(JAVA_BYTE, 0) != BLANK
                        || MemorySegment.mismatch(segment, 1, length, segment, 0, length - 1) >= 0)) {
            throw new AssertionError("some of " + length + " bytes that should be untouched were written");
        }
    }

    private static long mix(long seed, long offset) {
        long value = (seed * 0x9E3779B97F4A7C15L + offset + 1) * 0xBF58476D1CE4E5B9L;
        return value ^ (value >>> 29);
    }
}
