package dev.weft.failures;

import static dev.weft.failures.ProcessFixture.ask;
import static dev.weft.failures.ProcessFixture.config;
import static dev.weft.failures.ProcessFixture.launch;
import static dev.weft.failures.ProcessFixture.report;
import static dev.weft.failures.ProcessFixture.size;
import static dev.weft.testing.ChildJvm.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Worker;
import dev.weft.WorkerAddress;
import dev.weft.testing.ChildJvm;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Sleeping workers use no processor time, miss no wake-up, and can share cores. */
@Tag("extended")
class SleepingWorkerTest {
    @RegisterExtension
    final ProcessFixture fixture = new ProcessFixture();

    @ProcessFixture.OnEachTransport
    void scenario22_noWakeUpIsLost_U19(String transport) {
        // Without spinning every wait sleeps, and without keepalive nothing else would end it.
        ChildJvm server = fixture.start(launch(PeerProcess.class, transport)
                .setting("WEFT_SPIN_TIME", "0")
                .setting("WEFT_PEER_TIMEOUT", "inf"));
        Worker worker = fixture.context(
                        config(transport).with("WEFT_SPIN_TIME", "0").with("WEFT_PEER_TIMEOUT", "inf"))
                .newWorker();
        Endpoint endpoint = PeerProcess.connect(worker, ask(server, "listen"));
        EchoProtocol echo = new EchoProtocol(worker);
        echo.exchange(endpoint, 8);
        Random random = new Random(22);
        long longest = 0;
        int rounds = size(10_000, 1_000_000);

        try (ExecutorService thirdThread = Executors.newSingleThreadExecutor()) {
            // Nothing else is under way meanwhile, so no later message can make up for a lost wake-up.
            Executor fromOutside = send -> thirdThread.execute(() -> worker.execute(send));
            for (int round = 0; round < rounds; round++) {
                long start = System.nanoTime() + random.nextInt(10_000);
                while (System.nanoTime() - start < 0) {
                    Thread.onSpinWait();
                }
                int length = echo.nextLength(round % 100 == 0 ? EchoProtocol.MAX_LENGTH : 16 * 1024);
                echo.exchange(endpoint, length, random.nextInt(8) == 0 ? fromOutside : Runnable::run);
                longest = Math.max(longest, System.nanoTime() - start);
            }
        }

        assertThat(Duration.ofNanos(longest))
                .as("no wait ended by its deadline")
                .isLessThan(PATIENCE);
        report(transport + ": the slowest of " + rounds + " sleeping round trips took " + longest / 1000 + " us");
    }

    @ProcessFixture.OnEachTransport
    void anIdleWorkerUsesNextToNoProcessor(String transport) throws InterruptedException {
        ChildJvm server = fixture.start(launch(PeerProcess.class, transport));
        Worker worker = fixture.worker(transport);
        Endpoint endpoint = PeerProcess.connect(worker, ask(server, "listen"));
        new EchoProtocol(worker).exchange(endpoint, EchoProtocol.MAX_LENGTH);
        Duration window = Duration.ofSeconds(size(2, 20));

        Duration before = server.processorTime();
        Thread.sleep(window);
        Duration used = server.processorTime().minus(before);

        assertThat(used).as("a worker that spins takes all that it can get").isLessThan(window.dividedBy(10));
        report(transport + ": an idle server's whole JVM used " + used.toMillis() + " ms in " + window.toSeconds()
                + " s");
    }

    @ProcessFixture.OnEachTransport
    void moreWorkersThanCoresPassATokenAround(String transport) throws Exception {
        Context context = fixture.context(config(transport));
        int seats = Math.min(8 * Runtime.getRuntime().availableProcessors(), 128);
        int laps = size(200, 5_000);
        List<Worker> workers = Stream.generate(context::newWorker).limit(seats).toList();
        List<WorkerAddress> addresses = workers.stream().map(Worker::address).toList();
        long start = System.nanoTime();

        try (ExecutorService threads = Executors.newFixedThreadPool(seats)) {
            List<Future<Long>> tokens = IntStream.range(0, seats)
                    .mapToObj(seat -> threads.submit(
                            () -> relay(workers.get(seat), addresses.get((seat + 1) % seats), seat == 0, laps)))
                    .toList();
            for (int seat = 0; seat < seats; seat++) {
                assertThat(tokens.get(seat).get()).isEqualTo((laps - 1L) * seats + seat + 1);
            }
        }

        report(transport + ": " + seats + " workers took " + (System.nanoTime() - start) / laps / seats + " ns a hop");
    }

    /** Adds one to the token on each lap, and returns the last that it passed on. */
    private static long relay(Worker worker, WorkerAddress next, boolean first, int laps) {
        Endpoint endpoint = worker.connect(next);
        long[] token = {0};
        MemorySegment buffer = MemorySegment.ofArray(token);
        for (int lap = 0; lap < laps; lap++) {
            if (!first || lap > 0) {
                worker.receive(buffer, 0).await(PATIENCE);
            }
            token[0]++;
            endpoint.send(buffer, 0).await(PATIENCE);
        }
        return token[0];
    }
}
