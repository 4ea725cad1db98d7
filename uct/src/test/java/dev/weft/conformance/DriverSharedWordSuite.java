package dev.weft.conformance;

import static dev.weft.testing.Payloads.wordIn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.Atomic;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.Worker;
import dev.weft.WorkerAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Atomics stay atomic when several threads, each with a worker of one context, change a word at once. */
class DriverSharedWordSuite extends Rig {
    private static final int THREADS = 3;
    private static final int ADDS = 2000;

    @Conformance(by = Setup.Way.ADDRESS)
    void eachValueIsSeenExactlyOnce() {
        Region region = receiverContext.allocate(Long.BYTES, Access.ALL);
        WorkerAddress owner = receiver.address();
        List<CompletableFuture<List<Long>>> adders = Stream.generate(
                        () -> CompletableFuture.supplyAsync(() -> add(owner, region.key()), Thread.ofPlatform()::start))
                .limit(THREADS)
                .toList();
        until(() -> adders.stream().allMatch(CompletableFuture::isDone));

        assertThat(adders.stream().flatMap(adder -> adder.join().stream()).sorted())
                .isEqualTo(LongStream.range(0, THREADS * ADDS).boxed().toList());
        assertThat(wordIn(region.memory())).isEqualTo(THREADS * ADDS);
    }

    private List<Long> add(WorkerAddress owner, byte[] key) {
        try (Worker worker = senderContext.newWorker()) {
            RemoteRegion word = worker.connect(owner).remoteRegion(key);
            List<Request> adds = IntStream.range(0, ADDS)
                    .mapToObj(_ -> word.fetch(Atomic.ADD_64, 0, 1))
                    .toList();
            return adds.stream().map(add -> add.await(Setup.PATIENCE).value()).toList();
        }
    }
}
