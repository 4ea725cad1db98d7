package dev.weft.internal.memory;

import dev.weft.internal.util.IntrusiveQueue;
import dev.weft.internal.util.QueueNode;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for {@code malloc} on the portable path. Only closing a shared arena frees memory at once, and that stops every
 * thread for a moment. So an arena holds many blocks of one size, and each size keeps its last one. Any thread may call it.
 */
final class SlabAllocator {
    private static final int LARGEST_SHARED_BLOCK = 256 * 1024;
    private static final int SHORTEST_SLAB = 64 * 1024;
    private static final int LONGEST_SLAB = 1024 * 1024;
    private static final int USUAL_BLOCKS = 64;
    private static final int ALIGNMENT = 16;
    private static final int CACHE_LINE = 64;

    private static final Map<Integer, Slab> BY_INDEX = new HashMap<>();

    /** The slabs that have a free block, by the length of their blocks. */
    private static final Map<Integer, IntrusiveQueue<Slab>> WITH_ROOM = new HashMap<>();

    private static final class Slab extends QueueNode {
        final Arena arena;
        final long address;
        final long blockLength;
        final int blocks;
        final BitSet used = new BitSet();
        int usedCount;

        Slab(Arena arena, long address, long blockLength, int blocks) {
            this.arena = arena;
            this.address = address;
            this.blockLength = blockLength;
            this.blocks = blocks;
        }

        long take() {
            int block = used.nextClearBit(0);
            used.set(block);
            if (++usedCount == blocks) {
                unlink();
            }
            return address + block * blockLength;
        }
    }

    private SlabAllocator() {}

    /** As {@link Memory#allocate}. */
    static long allocate(long length) {
        if (length > LARGEST_SHARED_BLOCK) {
            Slab own = newSlab(length, 1);
            return own == null ? 0 : own.address;
        }
        return takeBlock((SizeClasses.roundUp((int) length) + ALIGNMENT - 1) & -ALIGNMENT);
    }

    private static synchronized long takeBlock(int length) {
        Slab slab = withRoom(length).first();
        if (slab == null) {
            slab = newSlab(length, Math.clamp((long) USUAL_BLOCKS * length, SHORTEST_SLAB, LONGEST_SLAB) / length);
            if (slab == null) {
                return 0;
            }
            withRoom(length).add(slab);
        }
        return slab.take();
    }

    private static IntrusiveQueue<Slab> withRoom(int blockLength) {
        return WITH_ROOM.computeIfAbsent(blockLength, _ -> new IntrusiveQueue<>());
    }

    private static @Nullable Slab newSlab(long blockLength, int blocks) {
        if (blockLength > SegmentTable.LONGEST_SEGMENT) {
            return null;
        }
        Arena arena = Arena.ofShared();
        MemorySegment memory;
        try {
            memory = arena.allocate(blockLength * blocks, CACHE_LINE);
        } catch (OutOfMemoryError refused) {
            return null;
        }
        long address = SegmentTable.add(memory, false);
        if (address == 0) {
            arena.close();
            return null;
        }
        Slab slab = new Slab(arena, address, blockLength, blocks);
        synchronized (SlabAllocator.class) {
            BY_INDEX.put(SegmentTable.indexOf(address), slab);
        }
        return slab;
    }

    static void free(long address) {
        Slab unused = address == 0 ? null : giveBack(address);
        if (unused != null) {
            SegmentTable.remove(unused.address);
            unused.arena.close();
        }
    }

    /** Returns the block's slab if that is to be freed. */
    private static synchronized @Nullable Slab giveBack(long address) {
        Slab slab = BY_INDEX.get(SegmentTable.indexOf(address));
        if (slab == null) {
            throw new IllegalStateException("no block has the address " + Long.toHexString(address));
        }
        if (slab.blocks > 1) {
            IntrusiveQueue<Slab> slabs = withRoom((int) slab.blockLength);
            slab.used.clear((int) ((address - slab.address) / slab.blockLength));
            slab.usedCount--;
            slab.unlink();
            if (slab.usedCount > 0 || slabs.isEmpty()) {
                slabs.add(slab);
                return null;
            }
        }
        return BY_INDEX.remove(SegmentTable.indexOf(address));
    }
}
