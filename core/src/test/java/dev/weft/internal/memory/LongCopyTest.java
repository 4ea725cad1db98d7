package dev.weft.internal.memory;

import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.onHeap;
import static dev.weft.testing.Payloads.pattern;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LongCopyTest {
    private static final int LENGTH = 64 << 20;

    @ParameterizedTest
    @ValueSource(strings = {"automatic", "shared", "heap"})
    void aSafepointDoesNotWaitForTheWholeCopy(String kind) throws InterruptedException {
        try (Arena shared = Arena.ofShared()) {
            MemorySegment own = shared.allocate(LENGTH);
            MemorySegment user = switch (kind) {
                case "automatic" -> Arena.ofAuto().allocate(LENGTH);
                case "shared" -> shared.allocate(LENGTH);
                default -> MemorySegment.ofArray(new byte[LENGTH]);
            };
            assertStopsHalfway(user, own, () -> Segments.read(user, 0, own.address(), LENGTH));
            assertStopsHalfway(own, user, () -> Segments.write(own.address(), user, 0, LENGTH));
            if (user.isNative()) {
                assertStopsHalfway(own, user, () -> Memory.copy(own.address(), user.address(), LENGTH));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {-9, 9})
    void overlappingRangesAreCopiedExactly(int shift) {
        long length = 2 * Memory.LONGEST_COPY + 5;
        MemorySegment memory = pattern(length + 18, 1);
        MemorySegment expected = onHeap(memory.asSlice(9, length));

        Memory.copy(memory.address() + 9, memory.address() + 9 + shift, length);

        assertBytes(memory.asSlice(9 + shift, length), expected);
    }

    /** Taking a thread's stack needs it at a safepoint. The scheduler decides which attempt gets one in time. */
    private static void assertStopsHalfway(MemorySegment source, MemorySegment target, Runnable copy)
            throws InterruptedException {
        source.fill((byte) 1);
        long deadline = System.nanoTime() + Duration.ofSeconds(30).toNanos();
        boolean halfway = false;
        while (!halfway && System.nanoTime() - deadline < 0) {
            target.fill((byte) 0);
            Thread copier = Thread.ofPlatform().start(copy);
            while (copier.isAlive() && marksCopied(target) == 0) {
                Thread.onSpinWait();
            }
            var _ = copier.getStackTrace();
            halfway = marksCopied(target) == 1;
            copier.join();
            assertThat(target.mismatch(source)).isEqualTo(-1);
        }
        assertThat(halfway).isTrue();
    }

    /** Looks near both ends, since a copy may go either way. */
    private static int marksCopied(MemorySegment target) {
        VarHandle.acquireFence();
        return target.get(JAVA_BYTE, LENGTH / 16) + target.get(JAVA_BYTE, LENGTH - LENGTH / 16);
    }
}
