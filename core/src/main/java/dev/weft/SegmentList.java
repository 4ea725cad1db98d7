package dev.weft;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;

/**
 * Buffers that one operation gathers from or scatters to, in order. The list and its buffers belong to Weft until that
 * operation is done; then it can be cleared and filled again without allocating. It is not thread-safe.
 */
public final class SegmentList {
    private MemorySegment[] segments = new MemorySegment[4];
    private long[] offsets = new long[4];
    private long[] lengths = new long[4];
    private int count;
    private long byteSize;

    /** Creates an empty list. */
    public SegmentList() {}

    /** Creates a list of whole segments. */
    public static SegmentList of(MemorySegment... segments) {
        SegmentList list = new SegmentList();
        for (MemorySegment segment : segments) {
            list.add(segment, 0, segment.byteSize());
        }
        return list;
    }

    /** Appends a range of a segment, and returns this list. */
    public SegmentList add(MemorySegment segment, long offset, long length) {
        Objects.checkFromIndexSize(offset, length, segment.byteSize());
        byteSize = Math.addExact(byteSize, length);
        if (count == segments.length) {
            segments = Arrays.copyOf(segments, 2 * count);
            offsets = Arrays.copyOf(offsets, 2 * count);
            lengths = Arrays.copyOf(lengths, 2 * count);
        }
        segments[count] = segment;
        offsets[count] = offset;
        lengths[count++] = length;
        return this;
    }

    /** Empties the list, and returns it. */
    public SegmentList clear() {
        Arrays.fill(segments, 0, count, MemorySegment.NULL);
        count = 0;
        byteSize = 0;
        return this;
    }

    /** Returns the number of ranges. */
    public int count() {
        return count;
    }

    /** Returns the sum of their lengths. */
    public long byteSize() {
        return byteSize;
    }

    /** Returns the segment of one range. */
    public MemorySegment segment(int index) {
        return segments[Objects.checkIndex(index, count)];
    }

    /** Returns where one range starts in its segment. */
    public long offset(int index) {
        return offsets[Objects.checkIndex(index, count)];
    }

    /** Returns the length of one range. */
    public long length(int index) {
        return lengths[Objects.checkIndex(index, count)];
    }
}
