package dev.weft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.internal.config.CapturedLog;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WorkerGroupTest {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private final Context context = Context.open();
    private final Worker client = context.newWorker();
    private final AtomicInteger handled = new AtomicInteger();
    private final WorkerGroup group =
            WorkerGroup.start(context, 3, worker -> worker.onActiveMessage(1, _ -> handled.incrementAndGet()));

    /** The group's threads are still running. */
    @AfterEach
    void closeTheContextFirst() {
        context.close();
        assertThatThrownBy(() -> group.threads().getFirst().execute(() -> {}))
                .isInstanceOf(RejectedExecutionException.class);
    }

    private Endpoint connect(InetSocketAddress address) {
        Endpoint endpoint = client.connect(address);
        endpoint.flush().await(PATIENCE);
        return endpoint;
    }

    private List<Long> loads() {
        return group.threads().stream()
                .map(thread -> thread.call(Worker::statistics).get("endpoints"))
                .toList();
    }

    private void until(BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!client.await(condition, Duration.ofMillis(1))) {
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(PATIENCE);
        }
    }

    private CompletableFuture<Boolean> drain(Duration timeout) {
        return CompletableFuture.supplyAsync(() -> group.drain(timeout), Thread::startVirtualThread);
    }

    @Test
    void eachClientGoesToTheWorkerThatHasTheFewest() {
        InetSocketAddress address = group.listen(ANY_PORT, EndpointOptions.DEFAULT);
        List<Endpoint> endpoints =
                Stream.generate(() -> connect(address)).limit(6).toList();
        assertThat(loads()).containsExactly(2L, 2L, 2L);

        endpoints.getFirst().abort();
        until(() -> loads().contains(1L));
        connect(address);

        assertThat(loads()).containsExactly(2L, 2L, 2L);
    }

    @Test
    void aHandlerThatThrowsRejectsItsClient() {
        try (var _ = new CapturedLog()) {
            Endpoint endpoint = client.connect(group.listen(ANY_PORT, (_, _) -> {
                throw new IllegalStateException("no");
            }));

            until(() -> endpoint.status().equals(Status.REJECTED));
        }
    }

    @Test
    void aDrainRefusesNewClientsAndWaitsForTheOldOnesAndTheirMessages() {
        InetSocketAddress address = group.listen(ANY_PORT, EndpointOptions.DEFAULT);
        Endpoint endpoint = connect(address);
        endpoint.onDrain(() -> {
            endpoint.sendActive(1, MemorySegment.NULL, MemorySegment.NULL);
            endpoint.send(MemorySegment.NULL, 7);
        });

        CompletableFuture<Boolean> drained = drain(PATIENCE);
        until(() -> handled.get() == 1);
        Endpoint late = client.connect(address);
        until(() -> late.status().equals(Status.CONNECTION_REFUSED));
        endpoint.close().await(PATIENCE);
        until(() -> loads().stream().allMatch(load -> load == 0));
        assertThat(drained).isNotDone();

        group.threads().getFirst().await(worker -> worker.receive(MemorySegment.NULL, 7), PATIENCE);

        assertThat(drained.join()).isTrue();
    }

    @Test
    void aClientThatNeverStopsLearnsExactlyWhichMessagesWereHandled() {
        Endpoint endpoint = connect(group.listen(ANY_PORT, EndpointOptions.DEFAULT));

        CompletableFuture<Boolean> drained = drain(Duration.ofMillis(200));
        until(() -> {
            if (endpoint.isWritable()) {
                endpoint.sendActive(1, MemorySegment.NULL, MemorySegment.NULL);
            }
            return !endpoint.status().isOk();
        });

        assertThat(drained.join()).isFalse();
        assertThat(endpoint.handledActiveMessages()).hasValue(handled.get());
        assertThat(endpoint.statistics().get("messagesSent")).isGreaterThanOrEqualTo(handled.get());
    }

    @Test
    void aDrainEndsByItsDeadlineThoughAWorkerIsStuck() {
        CompletableFuture<Void> released = new CompletableFuture<>();
        group.threads().getFirst().execute(released::join);

        assertThat(group.drain(Duration.ofMillis(50))).isFalse();
        released.complete(null);
    }
}
