package dev.weft.collectives;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.weft.Status;
import dev.weft.collectives.Call.Kind;
import dev.weft.collectives.GroupException.Reason;
import dev.weft.collectives.Ranks.Layout;
import dev.weft.testing.ChildJvm;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class FailureTest {
    private static final long SEED = Long.getLong("weft.seed", 1);

    /** Ranks die one or two at a time, each at a random step of a random operation, until one is left. */
    @ParameterizedTest
    @CsvSource({
        "ONE_HOST, true",
        "ONE_HOST, false",
        "SEPARATE_HOSTS, true",
        "SEPARATE_HOSTS, false",
        "MIXED, true",
        "MIXED, false"
    })
    void survivorsNameTheDeadAgreeOnTheRestAndGoOn(Layout layout, boolean isLong) {
        AtomicInteger finishers = new AtomicInteger();
        Ranks.run(
                Boolean.getBoolean("weft.all") ? 33 : 10,
                layout,
                isLong ? Ranks.EAGERLY_LONG : Ranks.NEVER_LONG,
                Ranks.SETTINGS,
                world -> {
                    Random random = new Random(SEED * 10 + layout.ordinal() + (isLong ? 5 : 0));
                    List<Integer> living = new ArrayList<>(
                            IntStream.range(0, world.size()).boxed().toList());
                    Group group = world;
                    for (int round = 0; living.size() > 1; round++) {
                        int victim = living.remove(/* index */ random.nextInt(living.size()));
                        int second = living.size() > 1 && random.nextInt(4) == 0
                                ? living.remove(/* index */ random.nextInt(living.size()))
                                : -1;
                        Trial trial = new Trial(
                                group,
                                Kind.values()[round % Kind.values().length],
                                random.nextLong(),
                                layout == Layout.ONE_HOST ? 300_000 : 3000);
                        int step = random.nextInt(1 << random.nextInt(7));

                        if (world.rank() == victim) {
                            GroupRequest request = trial.start();
                            while (group.local.operations.position() < step && !request.await(Duration.ofNanos(1))) {
                                Thread.onSpinWait();
                            }
                            world.abort();
                            return;
                        }
                        Group broken = group;
                        GroupException failure = catchThrowableOfType(GroupException.class, () -> {
                            trial.run();
                            broken.barrier();
                        });
                        int dead = joinedRanks(group).indexOf(victim);
                        assertThat(failure.reason()).as("%s", failure).isEqualTo(Reason.RANK_FAILED);
                        if (second < 0) {
                            assertThat(failure.failedRanks()).containsExactly(dead);
                            assertThat(failure).hasMessageStartingWith("rank " + dead + " has failed");
                        }
                        if (world.rank() == second) {
                            // It dies while the others agree, perhaps as their coordinator, and perhaps after its vote.
                            if (step % 2 == 0) {
                                group.local.enter();
                                group.local
                                        .agreements
                                        .of(group.local.groups.all().getLast())
                                        .vote(1000 + round);
                                group.local.waiter.await(() -> false, () -> {}, step * 100_000L);
                                group.local.exit();
                            }
                            world.abort();
                            return;
                        }
                        group = group.shrink();
                        if (group.size() > living.size()) {
                            assertThatThrownBy(group::barrier).isInstanceOf(GroupException.class);
                            group = group.shrink();
                        }
                        assertThat(joinedRanks(group)).isEqualTo(living);
                    }
                    new Trial(group, Kind.ALLREDUCE, SEED, 100).run();
                    finishers.incrementAndGet();
                });
        assertThat(finishers).hasValue(1);
    }

    private static List<Integer> joinedRanks(Group group) {
        return IntStream.range(0, group.size()).map(group::joinedRank).boxed().toList();
    }

    @Test
    void theNewsPassesRanksThatAreComputingAndSparesOtherGroups() {
        CyclicBarrier formed = new CyclicBarrier(12);
        CountDownLatch noticed = new CountDownLatch(1);
        Ranks.run(12, Layout.SEPARATE_HOSTS, world -> {
            Group odd = world.split(world.rank() % 2 == 1 ? 0 : -1, 0).orElse(null);
            Ranks.meet(formed);
            if (world.rank() == 0) {
                world.abort();
            } else if (world.rank() == 6) {
                // It has no endpoint to rank 0.
                assertThatThrownBy(() -> world.receive(MemorySegment.NULL, 7, 1))
                        .hasMessageStartingWith("rank 0 has failed");
                noticed.countDown();
            } else if (odd != null) {
                assertThat(noticed.await(60, TimeUnit.SECONDS)).isTrue();
                new Trial(odd, Kind.ALLREDUCE, SEED, 1000).run();
            }
        });
    }

    @Test
    void aRankThatIsComputingAcceptsConnections() {
        CountDownLatch sent = new CountDownLatch(1);
        Ranks.run(8, Layout.SEPARATE_HOSTS, Tuning.DEFAULT, Ranks.SETTINGS, group -> {
            // These two have no endpoint yet, and the send ends only when there is one.
            if (group.rank() == 0) {
                group.send(MemorySegment.ofArray(new int[] {7}), 3, 1);
                sent.countDown();
            } else if (group.rank() == 3) {
                assertThat(sent.await(30, TimeUnit.SECONDS)).isTrue();
                assertThat(group.receive(MemorySegment.ofArray(new int[1]), 0, 1)
                                .length())
                        .isEqualTo(4);
            }
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void aGridRecoversByShrinkingTheWholeGroup(int victim) {
        CyclicBarrier formed = new CyclicBarrier(4);
        Ranks.run(4, Layout.ONE_HOST, world -> {
            Group row = world.split(world.rank() / 2, 0).orElseThrow();
            Group column = world.split(world.rank() % 2, 0).orElseThrow();
            Ranks.meet(formed);
            if (world.rank() == victim) {
                world.abort();
                return;
            }
            assertThatThrownBy(() -> List.of(row, column, world).forEach(Group::barrier))
                    .hasMessageContaining("has failed");
            assertThat(world.shrink().size()).isEqualTo(3);
        });
    }

    @Test
    void aLivingRankThatIsGivenUpDoesNotGoOnAlone() {
        Ranks.run(5, Layout.SEPARATE_HOSTS, group -> {
            if (group.rank() == 0) {
                group.local.enter();
                group.local.notices.onDisconnect(3, Status.TIMED_OUT);
                group.local.exit();
            }
            assertThatThrownBy(() -> group.receive(MemorySegment.NULL, 1, 1))
                    .hasMessageStartingWith("rank 3 has failed");
            if (group.rank() == 3) {
                assertThatThrownBy(group::shrink).hasMessageStartingWith("this rank has been given up");
            } else {
                assertThat(joinedRanks(group.shrink())).containsExactly(0, 1, 2, 4);
            }
        });
    }

    @Test
    void aRankThatClosesInsteadOfShrinkingIsLeftOut() {
        Ranks.run(4, Layout.ONE_HOST, group -> {
            if (group.rank() != 0) {
                assertThat(catchThrowableOfType(GroupException.class, group::barrier))
                        .hasMessageContaining("rank 0 has closed the group");
                assertThat(joinedRanks(group.shrink())).containsExactly(1, 2, 3);
                assertThatThrownBy(group::shrink).isInstanceOf(IllegalStateException.class);
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void aCombinerThatThrowsEndsEveryRanksOperation(Layout layout) {
        Ranks.run(4, layout, group -> {
            Reduction faulty = Reduction.ofInts((_, _, _) -> {
                if (group.rank() == 0) {
                    throw new ArithmeticException("too large");
                }
            });
            GroupException failure = catchThrowableOfType(GroupException.class, () -> {
                group.allreduce(new int[1], faulty);
                group.barrier();
            });
            assertThat(failure).hasMessageContainingAll("rank 0 failed in allreduce", "too large");
            Group whole = group.shrink();
            assertThat(whole.size()).isEqualTo(4);
            new Trial(whole, Kind.ALL_TO_ALL, SEED, 1000).run();
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"ONE_HOST", "SEPARATE_HOSTS"})
    void anInterruptBreaksTheGroupAndFreesTheBuffer(Layout layout) {

        Ranks.run(2, layout, group -> {
            if (group.rank() == 0) {
                try (Arena arena = Arena.ofConfined()) {
                    MemorySegment vector = arena.allocate(4 << 20);
                    Thread.currentThread().interrupt();
                    assertThatThrownBy(() -> group.allreduce(vector, vector, DataType.INT, Reduction.SUM))
                            .hasMessage("rank 0 was interrupted in allreduce");
                    assertThat(Thread.interrupted()).isTrue();
                }
            } else {
                assertThatThrownBy(() -> group.receive(MemorySegment.NULL, 0, 1))
                        .hasMessage("rank 0 was interrupted in allreduce");
            }
        });
    }

    @Test
    void anAbortEndsThisRanksRequests() {

        Ranks.run(2, Layout.ONE_HOST, group -> {
            if (group.rank() == 1) {
                List<GroupRequest> requests = new ArrayList<>(List.of(group.startReceive(MemorySegment.NULL, 0, 1)));
                IntStream.range(0, 40).forEach(_ -> requests.add(group.startBarrier()));
                group.abort();
                assertThat(requests)
                        .allSatisfy(
                                request -> assertThatThrownBy(request::await).isInstanceOf(GroupException.class));
                assertThatThrownBy(group::barrier).isInstanceOf(IllegalStateException.class);
            }
        });
    }

    /** The leader's memory outlives its process. */
    @ParameterizedTest
    @CsvSource({"0, sm", "2, tcp"})
    void aKilledProcessIsNamed(int victim, String transport) throws IOException {
        String port = Integer.toString(JoinTest.freeAddress().getPort());
        List<ChildJvm> ranks = IntStream.range(0, 3)
                .mapToObj(rank -> ChildJvm.of(Survivor.class)
                        .setting("UCX_TLS", "self,tcp," + transport)
                        .setting("WEFTRUN_RANK", Integer.toString(rank))
                        .setting("WEFTRUN_SIZE", "3")
                        .setting("WEFTRUN_ADDRESS", "127.0.0.1:" + port)
                        .start())
                .toList();
        try {
            ranks.forEach(rank ->
                    assertThat(rank.expect("shares").strip()).isEqualTo(Boolean.toString(transport.equals("sm"))));
            long start = System.nanoTime();
            ranks.get(victim).kill();
            List<ChildJvm> survivors = ranks.stream()
                    .filter(rank -> !rank.equals(ranks.get(victim)))
                    .toList();
            survivors.forEach(rank -> assertThat(rank.expect("error")).contains("rank " + victim + " has failed"));
            System.out.println("the survivors knew after " + (System.nanoTime() - start) / 1_000_000 + " ms");
            survivors.forEach(rank -> assertThat(rank.expect("sum").strip()).isEqualTo("2"));
            survivors.forEach(rank -> assertThat(rank.awaitExit()).isZero());
        } finally {
            ranks.forEach(ChildJvm::close);
        }
    }

    static final class Survivor {
        public static void main(String[] arguments) {
            try (Group group = Group.join(Bootstrap.fromEnvironment())) {
                int[] ones = new int[300_000];
                try {
                    for (int round = 0; ; round++) {
                        Arrays.fill(ones, 1);
                        group.allreduce(ones, Reduction.SUM);
                        if (Arrays.stream(ones).anyMatch(sum -> sum != 3)) {
                            throw new AssertionError("a wrong sum");
                        }
                        if (round == 3) {
                            System.out.println("shares " + group.sharesMemory());
                        }
                    }
                } catch (GroupException failure) {
                    System.out.println("error " + failure.getMessage());
                }
                Arrays.fill(ones, 1);
                group.shrink().allreduce(ones, Reduction.SUM);
                System.out.println("sum " + ones[299_999]);
            }
        }
    }
}
