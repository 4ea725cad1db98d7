package dev.weft.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FrameQueueTest {
    private static final int LONGEST = 20_000;

    private final BufferPool pool = new BufferPool();
    private final FrameQueue queue = new FrameQueue(pool);
    private final Scratch source = Scratch.of(LONGEST);
    private final ArrayDeque<byte[]> expected = new ArrayDeque<>();

    @AfterEach
    void close() {
        source.close();
        pool.close();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void framesKeepTheirOrderAndBytesWhenTheyAreRemovedBetweenAnothersPieces(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        for (int count = 0; count < 2000; count++) {
            byte[] frame = new byte[random.nextInt(random.nextBoolean() ? 16 : LONGEST)];
            random.nextBytes(frame);
            Memory.putBytes(source.address(), frame);
            int added = 0;
            while (random.nextBoolean()) {
                int piece = random.nextInt(frame.length - added + 1);
                queue.add(0, source.address() + added, piece, true);
                added += piece;
                removeSome(random);
                assertThat(queue.partialLength()).isEqualTo(added);
            }
            queue.add(Arrays.hashCode(frame), source.address() + added, frame.length - added, false);
            expected.add(frame);
            removeSome(random);
        }
        while (!expected.isEmpty()) {
            removeFirst();
        }
        assertThat(pool.inUse()).isZero();
    }

    @Test
    void theFirstFrameStaysWhereItIsWhileOthersAreAdded() {
        Memory.putLong(source.address(), 42);
        queue.add(1, source.address(), Long.BYTES, false);
        long body = queue.firstBody();
        Memory.putLong(source.address(), 0);

        for (int count = 0; count < 20; count++) {
            queue.add(2, source.address(), LONGEST, false);
        }

        assertThat(queue.firstBody()).isEqualTo(body);
        assertThat(Memory.getLong(body)).isEqualTo(42);
        queue.clear();
        assertThat(queue.isEmpty()).isTrue();
        assertThat(pool.inUse()).isZero();
    }

    private void removeSome(SplittableRandom random) {
        while (!expected.isEmpty() && random.nextInt(3) == 0) {
            removeFirst();
        }
    }

    private void removeFirst() {
        assertThat(queue.size()).isEqualTo(expected.size());
        byte[] frame = expected.remove();
        assertThat(queue.firstHeader()).isEqualTo(Arrays.hashCode(frame));
        assertThat(Memory.getBytes(queue.firstBody(), queue.firstLength())).isEqualTo(frame);
        queue.removeFirst();
    }
}
