package dev.weft;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.internal.config.CapturedLog;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SnapshotTest {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Context context = Context.open(
            Config.fromEnvironment().with("WEFT_STALL_TIME", "100ms").with("UCX_LOG_LEVEL", "info"));
    private final Worker worker = context.newWorker();

    @AfterEach
    void close() {
        context.close();
    }

    private static void until(BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(PATIENCE);
            LockSupport.parkNanos(1_000_000);
        }
    }

    @Test
    void anotherThreadsReadsNeverDisturbTheOwnerAndNoCountGoesBack() {
        CompletableFuture<Void> owner = CompletableFuture.runAsync(
                () -> {
                    MemorySegment buffer = MemorySegment.ofArray(new byte[8]);
                    for (int round = 0; round < 300; round++) {
                        Endpoint endpoint = worker.connect(worker.address());
                        for (int message = 0; message < 100; message++) {
                            endpoint.send(buffer, 0);
                            worker.receive(buffer, 0).await(PATIENCE);
                        }
                        endpoint.abort();
                    }
                },
                task -> new Thread(task).start());

        for (long before = 0; !owner.isDone(); ) {
            long sent = worker.statistics().get("messagesSent");
            assertThat(worker.snapshot().statistics().get("messagesSent")).isGreaterThanOrEqualTo(sent);
            assertThat(sent).isGreaterThanOrEqualTo(before);
            before = sent;
        }

        owner.join();
        long total = Snapshot.take().totals().get("messagesSent");
        worker.close();
        assertThat(Snapshot.take().totals().get("messagesSent"))
                .isGreaterThanOrEqualTo(total)
                .isGreaterThanOrEqualTo(30_000);
    }

    @Test
    void aStuckCallbackIsSeenAndReportedOnce(@TempDir Path folder) throws IOException {
        CompletableFuture<Void> released = new CompletableFuture<>();
        String name = worker.snapshot().name();
        try (CapturedLog log = new CapturedLog();
                Recording recording = new Recording();
                WorkerThread thread = WorkerThread.start(worker)) {
            recording.start();
            thread.execute(released::join);
            try {
                until(() -> worker.snapshot().statistics().get("sinceProgressMillis") > 1500
                        && log.stalls().stream().anyMatch(line -> line.contains(name)));
                assertThat(worker.snapshot().stall()).startsWith("a callback has not returned, on thread weft-worker-");
            } finally {
                released.complete(null);
            }
            until(() -> worker.snapshot().stall().isEmpty());
            recording.dump(folder.resolve("stalls.jfr"));

            assertThat(log.stalls()).filteredOn(line -> line.contains(name)).hasSize(1);
            assertThat(RecordingFile.readAllEvents(folder.resolve("stalls.jfr")))
                    .filteredOn(event -> event.getEventType().getName().equals("dev.weft.Stall")
                            && event.getString("worker").equals(name))
                    .singleElement()
                    .matches(event -> event.getString("reason").startsWith("a callback"));
        }
    }

    @Test
    void theManualListsExactlyTheNames() throws IOException {
        worker.connect(worker.address()).flush().await(PATIENCE);
        Snapshot.OfWorker snapshot = worker.snapshot();
        Set<String> names = new TreeSet<>(snapshot.statistics().keySet());
        names.addAll(snapshot.endpoints().getFirst().statistics().keySet());
        String table = Files.readString(Path.of("../docs/manual/monitoring.md"))
                .split("## Names", -1)[1]
                .split("\n## ", -1)[0];

        assertThat(table.lines()
                        .filter(line -> line.startsWith("| `"))
                        .flatMap(line -> Pattern.compile("`(\\w+)`")
                                .matcher(line.split("\\|", -1)[1])
                                .results())
                        .map(match -> match.group(1)))
                .containsExactlyInAnyOrderElementsOf(names);
    }
}
