package dev.weft.collectives;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.WeftException;
import dev.weft.collectives.Ranks.Layout;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class TransferTest {
    @Test
    void messagesMatchBySourceAndTagWithinTheirGroupAlone() {
        Ranks.run(3, Layout.SEPARATE_HOSTS, world -> {
            Group reversed = world.split(0, -world.rank()).orElseThrow();
            assertThat(reversed.rank()).isEqualTo(2 - world.rank());
            int[] value = {0};
            MemorySegment buffer = MemorySegment.ofArray(value);
            GroupRequest anything = reversed.startReceive(buffer, Group.ANY_SOURCE, Group.ANY_TAG);
            if (world.rank() != 0) {
                world.send(MemorySegment.ofArray(new int[] {world.rank()}), 0, Group.MAX_TAG);
                world.send(MemorySegment.ofArray(new int[] {10 + world.rank()}), 0, 5);
            }
            reversed.barrier();
            if (world.rank() == 0) {
                assertThat(world.receive(buffer, 2, 5)).isEqualTo(new Received(2, 5, 4));
                assertThat(value).containsExactly(12);
                assertThat(world.receive(buffer, 1, Group.ANY_TAG)).isEqualTo(new Received(1, Group.MAX_TAG, 4));
                assertThat(world.receive(buffer, Group.ANY_SOURCE, 5).source()).isEqualTo(1);
                assertThatThrownBy(() -> world.receive(buffer.asSlice(1), 2, Group.ANY_TAG))
                        .isInstanceOf(WeftException.class)
                        .hasMessageContaining("4 bytes came for a buffer of 3");
            }
            assertThat(anything.await(Duration.ofMillis(1))).isFalse();
            reversed.send(MemorySegment.ofArray(new int[] {99}), reversed.rank(), 7);
            anything.await();
            assertThat(anything.received()).isEqualTo(new Received(reversed.rank(), 7, 4));
            assertThat(value).containsExactly(99);
        });
    }

    @Test
    void whatARankHasSentBeforeClosingIsReceivedAndThenNothingWaitsForIt() {
        CountDownLatch sent = new CountDownLatch(2);
        Ranks.run(3, Layout.SEPARATE_HOSTS, group -> {
            MemorySegment buffer = MemorySegment.ofArray(new byte[1 << 20]);
            if (group.rank() != 0) {
                group.send(buffer.asSlice(0, 8), 0, 1);
                sent.countDown();
                return;
            }
            assertThat(sent.await(60, TimeUnit.SECONDS)).isTrue();
            assertThatThrownBy(() -> group.receive(buffer, 1, 2)).hasMessageStartingWith("rank 1 has closed the group");
            assertThatThrownBy(() -> group.send(buffer, 2, 2)).hasMessageStartingWith("rank 2 has closed the group");
            assertThat(group.receive(buffer, 1, 1).length()).isEqualTo(8);
            assertThat(group.receive(buffer, Group.ANY_SOURCE, 1).source()).isEqualTo(2);
            assertThatThrownBy(() -> group.receive(buffer, Group.ANY_SOURCE, 1))
                    .hasMessageStartingWith("every other rank has closed the group");
        });
    }

    @Test
    void aReceiveFromAnyEndsWhenAllOthersHaveClosedItsGroup() {
        Ranks.run(4, Layout.SEPARATE_HOSTS, world -> {
            try (Group group = world.split(0, 0).orElseThrow()) {
                if (group.rank() == 2) {
                    assertThatThrownBy(() -> group.receive(MemorySegment.NULL, Group.ANY_SOURCE, 1))
                            .hasMessageStartingWith("every other rank has closed");
                }
            }
            world.barrier();
        });
    }

    @Test
    void messagesThatComeAfterTheCloseAreDropped() {
        Ranks.run(2, Layout.SEPARATE_HOSTS, world -> {
            for (int count = 0; count < 20; count++) {
                Group group = world.split(0, 0).orElseThrow();
                if (world.rank() == 0) {
                    group.close();
                }
                world.barrier();
                if (world.rank() == 1) {
                    group.send(MemorySegment.ofArray(new byte[100]), 0, 1);
                }
            }
            world.barrier();
            for (long[] held = {1}; held[0] > 0; world.allreduce(held, Reduction.MAX)) {
                LockSupport.parkNanos(10_000_000);
                held[0] = world.local.worker.statistics().get("unexpectedMessages") / 10;
            }
        });
    }

    @Test
    void aLeaderThatClosesFirstLeavesItsMemoryToTheReadersAndFreesItLater() {
        CountDownLatch closed = new CountDownLatch(1);
        Ranks.run(2, Layout.ONE_HOST, world -> {
            try (Group group = world.split(0, 0).orElseThrow()) {
                if (world.rank() == 1) {
                    assertThat(closed.await(60, TimeUnit.SECONDS)).isTrue();
                }
                int[] value = {world.rank() == 0 ? 7 : 0};
                group.broadcast(MemorySegment.ofArray(value), 0);
                assertThat(value).containsExactly(7);
            }
            closed.countDown();
            long before = mappings();
            for (int count = 0; count < 300; count++) {
                world.split(0, 0).orElseThrow().close();
            }
            assertThat(mappings() - before).isLessThan(50);
        });
    }

    private static long mappings() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains("memfd:"))
                .count();
    }
}
