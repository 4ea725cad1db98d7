package dev.weft.internal.worker;

import dev.weft.Status;
import dev.weft.internal.io.ByteChannel;
import dev.weft.internal.io.GatherList;
import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.memory.BufferViews;
import dev.weft.internal.memory.Payload;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * One worker's plain sockets, and how they move a user's {@link ByteBuffer}s. The system takes long direct buffers as they are.
 * All others pass through a block of the pool, so that many short ones share a system call.
 */
final class PlainSockets {
    private static final int SHORTEST_UNCOPIED = 16 * 1024;
    private static final int BLOCK_LENGTH = 128 * 1024;

    final Set<DefaultPlainSocket> open = new LinkedHashSet<>();
    private final BufferViews views = new BufferViews();
    private final GatherList ranges = new GatherList();
    private int[] positions = new int[16];

    /** As {@link ByteChannel#read(long, int)}, into a buffer that has room. */
    long read(ByteChannel channel, ByteBuffer target, BufferPool pool) {
        if (target.isDirect()) {
            long count = channel.read(MemorySegment.ofBuffer(target), 0, target.remaining(), 0, 0);
            target.position(target.position() + (int) Math.max(0, count));
            return count;
        }
        BufferPool.Block block = pool.take(BLOCK_LENGTH);
        try {
            long count = channel.read(block.address, Math.min(target.remaining(), BLOCK_LENGTH));
            if (count > 0) {
                target.put(views.view(block.address, (int) count));
            }
            return count;
        } finally {
            pool.give(block);
        }
    }

    /** As {@link ByteChannel#write(GatherList)}. It moves the buffers' positions past what was written. */
    long write(ByteChannel channel, ByteBuffer[] sources, int from, int to, BufferPool pool) {
        BufferPool.Block block = pool.take(BLOCK_LENGTH);
        long count;
        try {
            gather(sources, from, to, block.address);
            if (ranges.count() == 1 && ranges.segment(0) == null) {
                count = channel.write(ranges.offset(0), ranges.length(0));
            } else {
                count = ranges.count() == 0 ? 0 : channel.write(ranges);
            }
        } finally {
            ranges.clear();
            pool.give(block);
        }
        advance(sources, from, count);
        return count;
    }

    /** It finds all new positions before it sets any, since a buffer may be listed twice. */
    private void advance(ByteBuffer[] sources, int from, long count) {
        int touched = 0;
        for (long left = count; left > 0; touched++) {
            ByteBuffer source = sources[from + touched];
            int taken = (int) Math.min(left, source.remaining());
            if (touched == positions.length) {
                positions = Arrays.copyOf(positions, 2 * touched);
            }
            positions[touched] = source.position() + taken;
            left -= taken;
        }
        for (int index = 0; index < touched; index++) {
            sources[from + index].position(positions[index]);
        }
    }

    private void gather(ByteBuffer[] sources, int from, int to, long block) {
        int listed = 0;
        int copied = 0;
        int segments = 0;
        for (int index = from; index < to && copied < BLOCK_LENGTH && segments < GatherList.MOST_SEGMENTS; index++) {
            ByteBuffer source = sources[index];
            if (source.isDirect() && source.remaining() >= SHORTEST_UNCOPIED) {
                ranges.add(block + listed, copied - listed);
                ranges.add(MemorySegment.ofBuffer(source), 0, source.remaining());
                listed = copied;
                segments++;
            } else {
                int length = Math.min(source.remaining(), BLOCK_LENGTH - copied);
                ByteBuffer room = views.view(block + copied, length);
                room.put(room.position(), source, source.position(), length);
                copied += length;
            }
        }
        ranges.add(block + listed, copied - listed);
    }

    /** Describes the negative result of a read or write. */
    static Status failure(ByteChannel channel, long result, String action) {
        if (result == ByteChannel.UNUSABLE_SEGMENT) {
            return Payload.UNUSABLE;
        }
        return result == ByteChannel.END_OF_STREAM
                ? Status.CLOSED_BY_PEER.withDetail(action + ": Broken pipe")
                : channel.lastError(action);
    }

    void close() {
        List.copyOf(open).forEach(DefaultPlainSocket::release);
    }
}
