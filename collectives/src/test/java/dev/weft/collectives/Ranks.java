package dev.weft.collectives;

import dev.weft.Config;
import dev.weft.Context;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BrokenBarrierException;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Runs a program as the ranks of a group, each on a thread of this process. */
final class Ranks {
    static final Config SETTINGS =
            Config.defaults().with("UCX_NET_DEVICES", "lo").with("UCX_TLS", "self,sm,tcp");

    /** Every algorithm for long data then runs on a few hundred bytes, in several windows. */
    static final Tuning EAGERLY_LONG = new Tuning(1, 1, 1, 1, 40, 64);

    /** The algorithms for short data run on all. */
    static final Tuning NEVER_LONG = new Tuning(1 << 30, 1 << 30, 1 << 30, 1L << 40, 1 << 20, 64);

    /** Which ranks count as sharing a host. */
    enum Layout {
        ONE_HOST,
        SEPARATE_HOSTS,
        /** Three hosts take the ranks in turn, and rank 1 has one to itself. */
        MIXED;

        long hostOf(int rank) {
            return switch (this) {
                case ONE_HOST -> 0;
                case SEPARATE_HOSTS -> rank;
                case MIXED -> rank == 1 ? -1 : rank % 3;
            };
        }
    }

    interface Program {
        void run(Group group) throws Exception;
    }

    interface Body {
        void run(int rank) throws Exception;
    }

    private Ranks() {}

    static void run(int size, Layout layout, Program program) {
        run(size, layout, Tuning.DEFAULT, SETTINGS, program);
    }

    static void run(int size, Layout layout, Tuning tuning, Config settings, Program program) {
        byte[][] cards = new byte[size][];
        CyclicBarrier barrier = new CyclicBarrier(size);
        try (Context context = Context.open(settings)) {
            inParallel(size, rank -> {
                Bootstrap bootstrap = Bootstrap.by(
                        own -> {
                            cards[rank] = own;
                            meet(barrier);
                            return Arrays.asList(cards);
                        },
                        rank,
                        size);
                Group group = new Group(Joining.join(context, false, bootstrap, tuning, layout.hostOf(rank)));
                try {
                    // A rank that dies sooner could make another fail to join.
                    meet(barrier);
                    program.run(group);
                    group.close();
                } finally {
                    group.abort();
                }
            });
        }
    }

    static void meet(CyclicBarrier barrier) {
        try {
            barrier.await(100, TimeUnit.SECONDS);
        } catch (InterruptedException | BrokenBarrierException | TimeoutException failed) {
            throw new IllegalStateException(failed);
        }
    }

    /** Throws the first failure, after interrupting the other ranks. */
    static void inParallel(int size, Body body) {
        try (ExecutorService threads = Executors.newFixedThreadPool(size)) {
            ExecutorCompletionService<Object> results = new ExecutorCompletionService<>(threads);
            List<Throwable> failures = new ArrayList<>();
            for (int index = 0; index < size; index++) {
                int rank = index;
                Future<?> _ = results.submit(() -> {
                    Thread.currentThread().setName("rank " + rank);
                    body.run(rank);
                    return null;
                });
            }
            for (int index = 0; index < size; index++) {
                try {
                    Future<Object> result = results.poll(failures.isEmpty() ? 100 : 1, TimeUnit.SECONDS);
                    if (result == null) {
                        failures.add(stillRunning());
                        break;
                    }
                    result.get();
                } catch (ExecutionException failed) {
                    failures.add(failed.getCause());
                } catch (InterruptedException interrupted) {
                    failures.add(interrupted);
                    break;
                }
            }
            threads.shutdownNow();
            if (!failures.isEmpty()) {
                // A rank that fails an assertion makes the others throw.
                AssertionError error = new AssertionError(failures.stream()
                        .filter(each -> !(each instanceof GroupException))
                        .findFirst()
                        .orElse(failures.getFirst()));
                failures.stream().limit(4).forEach(error::addSuppressed);
                throw error;
            }
        }
    }

    private static Throwable stillRunning() {
        AssertionError error = new AssertionError("some ranks did not end");
        Thread.getAllStackTraces().forEach((thread, stack) -> {
            if (thread.getName().startsWith("rank ") && Arrays.toString(stack).contains("Group.")) {
                Throwable where = new Throwable(thread.getName());
                where.setStackTrace(stack);
                error.addSuppressed(where);
            }
        });
        return error;
    }
}
