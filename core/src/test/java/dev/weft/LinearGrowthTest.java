package dev.weft;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Workloads that take a second in linear time, and exceed the test's timeout in quadratic time. None depends on the
 * transport, so the worker connects to itself.
 */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@Tag("extended")
class LinearGrowthTest {
    private static final int MANY = 300_000;
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final MemorySegment WORD = MemorySegment.ofArray(new long[1]);

    private final Context context =
            Context.open(Config.defaults().with("UCX_TLS", "self").with("WEFT_RECEIVE_BUDGET", "1g"));

    @AfterEach
    void close() {
        context.close();
    }

    @Test
    void maskedReceivesBehindMessagesOfAnotherClass() {
        Worker worker = context.newWorker();
        sendAll(worker, 2 * MANY, index -> index << 8 | (index < MANY ? 1 : 2));
        for (long index = MANY; index < 2 * MANY; index++) {
            assertThat(worker.receive(WORD, 2, 0xFF).await(PATIENCE).tag()).isEqualTo(index << 8 | 2);
        }
    }

    @Test
    void waitingMessagesTakenInReverseEachWithAMaskOfItsOwn() {
        Worker worker = context.newWorker();
        sendAll(worker, MANY, index -> index);
        for (long index = MANY - 1; index >= 0; index--) {
            assertThat(worker.receive(WORD, index, ~(index << 32))
                            .await(PATIENCE)
                            .tag())
                    .isEqualTo(index);
        }
    }

    @Test
    void postedReceivesEachWithAMaskOfItsOwnFilledInReverse() {
        Worker worker = context.newWorker();
        List<Request> receives = LongStream.range(0, MANY)
                .mapToObj(index -> worker.receive(WORD, index, ~(index << 32)))
                .toList();
        sendAll(worker, MANY, index -> MANY - 1 - index);
        for (int index = 0; index < MANY; index++) {
            assertThat(receives.get(index).await(PATIENCE).tag()).isEqualTo(index);
        }
    }

    @Test
    void withheldMessagesTakenInReverse() {
        try (Context small = Context.open(context.config().with("WEFT_RECEIVE_BUDGET", "64k"))) {
            Worker worker = small.newWorker();
            sendAll(worker, MANY, index -> index);
            for (long index = MANY - 1; index >= 0; index--) {
                assertThat(worker.receive(WORD, index).await(PATIENCE).tag()).isEqualTo(index);
            }
        }
    }

    @Test
    void announcedMessagesWithOneTagWithdrawnInReverse() {
        try (Context announcing = Context.open(context.config().with("UCX_RNDV_THRESH", "0"))) {
            Worker worker = announcing.newWorker();
            sendAll(worker, MANY, _ -> 1).reversed().forEach(Request::cancel);
            assertThat(worker.await(() -> !worker.probe(1, Worker.MASK_EXACT, worker.newRequest()), PATIENCE))
                    .isTrue();
        }
    }

    @Test
    void endpointsThatEndBesideManyMessagesAndRequests() {
        Worker worker = context.newWorker();
        Endpoint busy = worker.connect(worker.address());
        busy.flush().await(PATIENCE);
        for (int index = 0; index < 2 * MANY; index++) {
            busy.sendSync(WORD, 1);
            worker.progress();
        }
        MemorySegment large = MemorySegment.ofArray(new byte[1 << 20]);
        for (int index = 0; index < MANY / 10; index++) {
            Endpoint brief = worker.connect(worker.address());
            brief.send(large, 2);
            assertThat(worker.await(() -> worker.probe(2, Worker.MASK_EXACT, worker.newRequest()), PATIENCE))
                    .isTrue();
            brief.sendSync(WORD, 3);
            brief.abort();
        }
        assertThat(worker.statistics()).containsEntry("endpoints", 1L);
    }

    @Test
    void regionsRegisteredCountedReachedAndClosed() {
        Worker worker = context.newWorker();
        Endpoint endpoint = worker.connect(worker.address());
        Counter reads = worker.newCounter();
        MemorySegment memory = Arena.ofAuto().allocate(MANY);
        List<Region> regions = new ArrayList<>();
        for (int index = 0; index < MANY; index++) {
            regions.add(
                    index % 2 == 0
                            ? context.register(WORD, Access.READ)
                            : context.registerUnsafe(memory.asSlice(index), Access.WRITE));
            if (index % 2 == 0) {
                worker.countRemoteAccess(regions.getLast(), reads, reads);
                endpoint.remoteRegion(regions.getLast().key()).get(WORD, 0).await(PATIENCE);
            }
        }
        assertThat(reads.successes()).isEqualTo(MANY / 2);
        Collections.shuffle(regions, new Random(1));
        regions.forEach(Region::close);
    }

    private static List<Request> sendAll(Worker worker, int count, LongUnaryOperator tags) {
        Endpoint endpoint = worker.connect(worker.address());
        List<Request> sends = LongStream.range(0, count)
                .mapToObj(index -> endpoint.send(WORD, tags.applyAsLong(index)))
                .toList();
        endpoint.flush().await(PATIENCE);
        return sends;
    }
}
