package dev.weft.spark;

import dev.weft.SegmentList;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The buffers that one window is received into. They come from Spark's pool, so its limits and gauges cover them. */
final class ReceivedWindow implements AutoCloseable {
    /** Well below the pool's chunk size, beyond which every buffer would be allocated and zeroed anew. */
    private static final int MAX_PIECE_BYTES = 1 << 20;

    /** What the window holds of one block. */
    record Part(long blockLength, List<ByteBuf> pieces) {}

    private final List<Part> parts = new ArrayList<>();
    private final SegmentList buffers = new SegmentList();

    /** Allocates the buffers. On an {@link OutOfMemoryError} it releases those that it already has. */
    ReceivedWindow(List<Long> blockLengths, int[] bytesPerBlock, ByteBufAllocator allocator) {
        try {
            for (int index = 0; index < bytesPerBlock.length; index++) {
                List<ByteBuf> pieces = new ArrayList<>();
                parts.add(new Part(blockLengths.get(index), pieces));
                for (int left = bytesPerBlock[index]; left > 0; left -= MAX_PIECE_BYTES) {
                    int length = Math.min(left, MAX_PIECE_BYTES);
                    ByteBuf piece = allocator.buffer(length, length).writerIndex(length);
                    pieces.add(piece);
                    buffers.add(MemorySegment.ofBuffer(piece.nioBuffer()), 0, length);
                }
            }
        } catch (OutOfMemoryError e) {
            close();
            throw e;
        }
    }

    List<Part> parts() {
        return parts;
    }

    SegmentList buffers() {
        return buffers;
    }

    @Override
    public void close() {
        parts.forEach(part -> part.pieces().forEach(ByteBuf::release));
    }
}
