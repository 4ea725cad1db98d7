package dev.weft;

import static dev.weft.WorkerThreadTest.word;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Many threads use one worker. That works through a {@link WorkerThread}, and throws an exception without one. */
class SharedWorkerTest {
    private static final Duration LONG = Duration.ofMinutes(1);
    private static final int PLATFORM_THREADS = 16;
    private static final int THREADS = PLATFORM_THREADS + 1000;
    private static final int ROUNDS = 4;

    private static <T> List<FutureTask<T>> startThreads(IntFunction<Callable<T>> work) {
        List<FutureTask<T>> tasks = new ArrayList<>();
        for (int index = 0; index < THREADS; index++) {
            FutureTask<T> task = new FutureTask<>(work.apply(index));
            (index < PLATFORM_THREADS ? Thread.ofPlatform() : Thread.ofVirtual()).start(task);
            tasks.add(task);
        }
        return tasks;
    }

    @ParameterizedTest
    @ValueSource(strings = {"mailbox", "tcp"})
    void scenario23_threadsSendProbeCancelAndCloseAndLoseNothing(String transport) throws Exception {
        try (Context context = Context.open(Config.fromEnvironment().with("UCX_TLS", transport));
                WorkerThread sender = WorkerThread.start(context.newWorker());
                WorkerThread receiver = WorkerThread.start(context.newWorker())) {
            WorkerAddress address = receiver.call(Worker::address);
            Endpoint shared = sender.call(worker -> worker.connect(address));

            var tasks = startThreads(tag -> () -> {
                boolean hasOwn = tag % 50 == 0;
                Endpoint endpoint = hasOwn ? sender.call(worker -> worker.connect(address)) : shared;
                List<Long> values = new ArrayList<>();
                for (long round = 0; round < ROUNDS; round++) {
                    MemorySegment message = word(round);
                    var sent = sender.submit(_ -> endpoint.send(message, tag));
                    values.add(receiveDespiteACancel(receiver, tag));
                    sent.get();
                }
                if (hasOwn) {
                    sender.await(_ -> endpoint.close(), LONG);
                }
                boolean leftOver = receiver.call(worker -> worker.probe(tag, Worker.MASK_EXACT, worker.newRequest()));
                assertThat(leftOver).isFalse();
                return values;
            });

            for (var task : tasks) {
                assertThat(task.get()).containsExactly(0L, 1L, 2L, 3L);
            }
        }
    }

    /** Races a cancel against the match. Whichever wins, the message must arrive exactly once. */
    private static long receiveDespiteACancel(WorkerThread receiver, long tag) throws Exception {
        MemorySegment first = word(-1);
        var racing = receiver.submit(worker -> worker.receive(first, tag));
        receiver.call(worker -> worker.probe(tag, Worker.MASK_EXACT, worker.newRequest()));
        racing.cancel(false);
        try {
            racing.get();
            return first.get(JAVA_LONG, 0);
        } catch (CancellationException cancelled) {
            MemorySegment second = word(-1);
            receiver.await(worker -> worker.receive(second, tag), LONG);
            assertThat(first.get(JAVA_LONG, 0)).isEqualTo(-1);
            return second.get(JAVA_LONG, 0);
        }
    }

    @Test
    void scenario23_closingUnderLoadEndsEveryOperation() throws Exception {
        var futures = new ConcurrentLinkedQueue<CompletableFuture<Completion>>();
        try (Context context = Context.open();
                WorkerThread thread = WorkerThread.start(context.newWorker())) {
            var tasks = startThreads(tag -> () -> {
                for (int round = 0; round < ROUNDS; round++) {
                    futures.add(thread.submit(worker -> worker.receive(word(0), tag)));
                }
                if (tag % 100 == 99) {
                    closeEarly(thread);
                }
                return tag;
            });
            for (var task : tasks) {
                task.get();
            }
        }

        assertThat(futures)
                .hasSize(THREADS * ROUNDS)
                .allSatisfy(future -> assertThat(((WeftException) future.exceptionNow()).status())
                        .isEqualTo(Status.CANCELLED));
    }

    private static void closeEarly(WorkerThread thread) {
        thread.close();
    }

    @Test
    void scenario23_aBareWorkerRefusesOverlapAndMovesBetweenThreads() throws Exception {
        try (Context context = Context.open()) {
            Worker worker = context.newWorker();
            Endpoint self = worker.connect(worker.address());
            CountDownLatch inside = new CountDownLatch(1);
            CompletableFuture<Void> release = new CompletableFuture<>();
            worker.execute(() -> {
                inside.countDown();
                release.join();
            });
            Thread owner = Thread.ofPlatform().start(() -> worker.await(release::isDone, LONG));
            inside.await();

            try {
                for (var task : startThreads(tag -> () -> self.send(word(tag), tag))) {
                    assertThat(task)
                            .failsWithin(LONG)
                            .withThrowableThat()
                            .withCauseInstanceOf(IllegalStateException.class);
                }
            } finally {
                release.complete(null);
                owner.join();
            }

            self.send(word(0), THREADS);
            Request any = worker.newRequest();
            worker.receive(word(0), 0, Long.BYTES, 0, Worker.MASK_ANY, any);
            assertThat(any.await(LONG).tag()).isEqualTo(THREADS);
        }
    }
}
