package dev.weft.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** {@link Memory#allocate}, which is Weft's own code on the portable path. */
class AllocatorTest {
    private record Block(long address, int length, byte filler) {
        void checkAndFree() {
            assertThat(Memory.getBytes(address, length)).containsOnly(filler);
            Memory.free(address);
        }
    }

    @Test
    void blocksOfAllSizesAreAlignedAndNeverOverlap() {
        Random random = new Random(19);
        List<Block> live = new ArrayList<>();
        for (int step = 0; step < 6000; step++) {
            if (!live.isEmpty() && random.nextInt(step < 3000 ? 3 : 2) == 0) {
                live.remove(random.nextInt(live.size())).checkAndFree();
                continue;
            }
            int length = 1 + random.nextInt(1 << (step % 100 == 0 ? 19 : random.nextInt(12)));
            Block block = new Block(Memory.allocate(length), length, (byte) step);
            assertThat(block.address).isNotZero();
            assertThat(Memory.slice(block.address, length).address() % 16).isZero();
            Memory.overwrite(block.address, block.filler, length);
            live.add(block);
        }
        live.forEach(Block::checkAndFree);
    }

    @Test
    void anImpossibleLengthGivesZero() {
        assertThat(Memory.allocate(Long.MAX_VALUE / 2)).isZero();
    }

    @Test
    void aViewFollowsItsAddressToANewBlock() {
        BufferViews views = new BufferViews();
        for (int round = 1; round <= 3; round++) {
            try (Scratch block = Scratch.of(1 << 20)) {
                Memory.putByte(block.address() + 7, round);
                assertThat(views.view(block.address() + 7, 1).get()).isEqualTo((byte) round);
            }
        }
    }

    @Test
    @SuppressWarnings("UnusedVariable")
    void adoptedMemoryIsFreedByOneCollection() {
        MemorySegment segment = Arena.ofAuto().allocate(8);
        WeakReference<MemorySegment.Scope> scope = new WeakReference<>(segment.scope());
        Memory.putLong(Memory.adopt(new Object(), segment), 7);
        assertThat(segment.get(ValueLayout.JAVA_BYTE, 0)).isEqualTo((byte) 7);
        segment = null;
        System.gc();
        assertThat(scope.get()).isNull();
    }
}
