package dev.weft.internal.memory;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Shows Weft's memory as a {@link ByteBuffer}, mostly without allocating. One thread uses it at a time. */
public final class BufferViews {
    /** Each view starts at a multiple of 1 GiB in its segment, and reaches nearly as far again beyond the next. */
    private static final int WINDOW_BITS = 30;

    public static final int LONGEST = (1 << WINDOW_BITS) - 1024;

    private static final int SLOTS = 16;

    private final @Nullable ByteBuffer[] views = new ByteBuffer[SLOTS];
    private final @Nullable MemorySegment[] segments = new MemorySegment[SLOTS];
    private final long[] starts = new long[SLOTS];

    /** Returns a buffer whose remaining bytes are those at an address. It is valid until the next call. */
    @SuppressWarnings("MemorySegmentReferenceEquality")
    public ByteBuffer view(long address, int length) {
        MemorySegment segment = Memory.segmentOf(address);
        long start = Memory.offsetOf(address) >>> WINDOW_BITS << WINDOW_BITS;
        int slot = (int) ((address >>> WINDOW_BITS) + (address >>> SegmentTable.OFFSET_BITS)) & (SLOTS - 1);
        ByteBuffer view = views[slot];
        if (view == null || starts[slot] != start || segments[slot] != segment) {
            view = segment.asSlice(start, Math.min(segment.byteSize() - start, (1L << WINDOW_BITS) + LONGEST))
                    .asByteBuffer();
            views[slot] = view;
            segments[slot] = segment;
            starts[slot] = start;
        }
        int offset = (int) (Memory.offsetOf(address) - start);
        return view.limit(offset + length).position(offset);
    }
}
