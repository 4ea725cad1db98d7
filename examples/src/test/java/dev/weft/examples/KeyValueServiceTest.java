package dev.weft.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Context;
import dev.weft.Status;
import dev.weft.WeftException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Callers on virtual threads, each with a key of its own, while their server is disturbed. */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "it pauses processes by signals")
class KeyValueServiceTest {
    private static final int CLIENTS = 6;
    private static final int CALLERS = 60;
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final AtomicLong successes = new AtomicLong();
    private final AtomicLong timeouts = new AtomicLong();
    private final Queue<Status> failures = new ConcurrentLinkedQueue<>();
    private final List<CompletableFuture<Void>> callers = new ArrayList<>();
    private volatile Duration deadline = PATIENCE;

    @ParameterizedTest
    @CsvSource({"all, KILL", "tcp, KILL", "all, TERM", "tcp, TERM"})
    void noCallHangsOrIsStaleAndADrainFailsNoneThatWasAccepted(String transport, String signal) throws Exception {
        try (Program server = new Program(transport, KeyValueService.class, "server", 0);
                Context context = Context.open()) {
            InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), server.awaitPort());
            List<KeyValueService.Client> clients = Stream.generate(() -> new KeyValueService.Client(context, address))
                    .limit(CLIENTS)
                    .toList();
            for (int caller = 0; caller < CALLERS; caller++) {
                int number = caller;
                callers.add(CompletableFuture.runAsync(() -> call(clients, number), Thread::startVirtualThread));
            }
            awaitMore(successes, 2000);

            deadline = Duration.ofMillis(50);
            awaitMore(successes, 2000);
            server.signal("STOP");
            awaitMore(timeouts, 2 * CALLERS);
            deadline = PATIENCE;
            server.signal("CONT");
            awaitMore(successes, 2000);
            assertThat(failures).isEmpty();
            server.signal(signal);

            for (CompletableFuture<Void> caller : callers) {
                caller.get(PATIENCE.toSeconds() / 2, TimeUnit.SECONDS);
            }
            assertThat(failures).hasSize(CALLERS);
            if (signal.equals("TERM")) {
                assertThat(failures).containsOnly(Status.REJECTED);
                assertThat(server.awaitEnd()).endsWith("Drained: true");
            }
        }
    }

    /** Each call takes another connection, and so another worker, so that an expired put can arrive after a newer one. */
    private void call(List<KeyValueService.Client> clients, int number) {

        for (long version = 1; ; version++) {
            try {
                int turn = (int) (number + 2 * version);
                clients.get(turn % CLIENTS).put("key" + number, Long.toString(version), version, deadline);

                assertThat(Long.parseLong(clients.get((turn + 1) % CLIENTS).get("key" + number, deadline)))
                        .isEqualTo(version);
                successes.incrementAndGet();
            } catch (CompletionException failure) {
                if (failure.getCause() instanceof WeftException ended) {
                    failures.add(ended.status());
                    return;
                }
                assertThat(failure).hasCauseInstanceOf(TimeoutException.class);
                timeouts.incrementAndGet();
            }
        }
    }

    private void awaitMore(AtomicLong count, long more) throws InterruptedException {
        for (long target = count.get() + more; count.get() < target; Thread.sleep(5)) {
            callers.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
            assertThat(failures).isEmpty();
        }
    }
}
