package dev.weft.cli.check;

import dev.weft.Access;
import dev.weft.Context;
import dev.weft.Region;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.SplittableRandom;

/** A trial's memory, and its seeds, which both ends draw in the same order. */
final class Buffers {
    /** With a worker's 6 MiB, the regions still fit the common locked-memory limit of 8 MiB. */
    static final int LENGTH = 1 << 20;

    static final int WINDOW_LENGTH = 1 << 18;

    /** What the other end's puts, gets and atomics reach. */
    final Region window;

    final MemorySegment pinned;

    private final MemorySegment ordinary = Arena.ofAuto().allocate(LENGTH, Long.BYTES);
    private final Bytes bytes;
    private final Steps steps;
    private final SplittableRandom seeds;

    Buffers(Context context, Steps steps, Bytes bytes, long seed) {
        this.steps = steps;
        this.bytes = bytes;
        seeds = new SplittableRandom(seed);
        window = context.allocate(WINDOW_LENGTH, Access.ALL);
        pinned = context.allocate(LENGTH, Access.ALL).memory();
    }

    /** Returns a buffer in a region and one outside, because devices and shared memory treat the two differently. */
    List<MemorySegment> ofEachKind(long length) {
        return List.of(pinned.asSlice(0, length), ordinary.asSlice(0, length));
    }

    long nextSeed() {
        return seeds.nextLong();
    }

    MemorySegment fill(MemorySegment buffer, long seed) {
        bytes.fill(buffer, seed, steps.name());
        return buffer;
    }

    void check(MemorySegment buffer, long seed) {
        bytes.check(buffer, seed);
    }
}
