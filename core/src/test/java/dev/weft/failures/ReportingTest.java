package dev.weft.failures;

import static dev.weft.failures.ProcessFixture.await;
import static dev.weft.failures.ProcessFixture.config;
import static dev.weft.failures.ProcessFixture.launch;
import static dev.weft.testing.ChildJvm.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ConnectionRequest;
import dev.weft.Endpoint;
import dev.weft.Worker;
import dev.weft.internal.config.CapturedLog;
import dev.weft.testing.ChildJvm;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What an operator gets to see: Flight Recorder events and the log. */
@Tag("extended")
class ReportingTest {
    @RegisterExtension
    final ProcessFixture fixture = new ProcessFixture();

    @ProcessFixture.OnEachTransport
    void aRecordingShowsConnectLaneLimitAndFailureOnceEach(String transport, @TempDir Path directory)
            throws IOException {
        Worker worker = fixture.context(config(transport).with("WEFT_RECEIVE_BUDGET", "64k"))
                .newWorker();
        ChildJvm peer = fixture.start(launch(Flooder.class, transport));
        Path file = directory.resolve("weft.jfr");
        try (Recording recording = new Recording();
                CapturedLog log = new CapturedLog()) {
            recording.start();
            Endpoint endpoint = ProcessFixture.accept(worker, peer);
            for (int flood = 0; flood < 2; flood++) {
                peer.tell("flood");
                // Receiving before the limit is reached could keep up with the flood, so that it never is.
                await(
                        worker,
                        () -> worker.statistics().get("heldBytes") > 16 * 1024
                                && !log.messages().isEmpty());
                for (int message = 0; message < Flooder.MESSAGES; message++) {
                    worker.receive(Arena.ofAuto().allocate(Flooder.LENGTH), 0).await(PATIENCE);
                }
            }
            peer.kill();
            await(worker, () -> !endpoint.status().isOk());
            recording.dump(file);
            assertThat(log.messages()).singleElement().asString().contains("WEFT_RECEIVE_BUDGET", "65536");
        }

        List<RecordedEvent> events = RecordingFile.readAllEvents(file);
        String name = only(events, "Connect").getString("peer");
        assertThat(name).contains("127.0.0.1");
        assertThat(only(events, "LaneChoice").getString("lane")).isEqualTo(transport);
        assertThat(only(events, "Limit").getString("setting")).isEqualTo("WEFT_RECEIVE_BUDGET");
        assertThat(only(events, "Limit").getLong("value")).isEqualTo(65536);
        assertThat(only(events, "Failure").getString("peer")).isEqualTo(name);
        assertThat(only(events, "Failure").getString("status")).startsWith("connection reset");
    }

    @Test
    void scenario21_strayConnectionsNeitherFloodTheLogNorForgeRecords() throws IOException {
        Worker worker = fixture.worker("tcp");
        List<ConnectionRequest> requests = new ArrayList<>();
        InetSocketAddress address =
                worker.listen(ProcessFixture.ANY_PORT, requests::add).address();
        byte[] text = "\r\nSEVERE: forged\033[2J".repeat(4).getBytes(StandardCharsets.US_ASCII);
        // A connection message starts with its length, padded to 16 bytes. With a correct length, the text reaches the
        // parser.
        ByteBuffer message = ByteBuffer.allocate(16 + text.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(0, text.length)
                .put(16, text);

        try (CapturedLog log = new CapturedLog()) {
            for (int count = 0; count < 100; count++) {
                try (SocketChannel stray = SocketChannel.open(address)) {
                    stray.write(message.clear());
                    stray.configureBlocking(false);
                    long deadline = System.nanoTime() + PATIENCE.toNanos();
                    while (stray.read(ByteBuffer.allocate(256)) == 0) {
                        assertThat(deadline - System.nanoTime())
                                .as("time left for a refusal")
                                .isPositive();
                        worker.awaitProgress(Duration.ofMillis(1));
                    }
                }
            }

            assertThat(requests).isEmpty();
            assertThat(log.messages())
                    .hasSizeBetween(1, 5)
                    .allSatisfy(line ->
                            assertThat(line).contains("dropped a connection to").doesNotContainPattern("\\p{Cntrl}"));
        }
    }

    private static RecordedEvent only(List<RecordedEvent> events, String name) {
        List<RecordedEvent> named = events.stream()
                .filter(event -> event.getEventType().getName().equals("dev.weft." + name))
                .toList();
        assertThat(named).as(name).hasSize(1);
        return named.getFirst();
    }

    static final class Flooder extends PeerProcess {
        static final int MESSAGES = 500;
        static final int LENGTH = 500;

        public static void main(String[] arguments) {
            new Flooder().run();
        }

        @Override
        Object handleCommand(String[] words) {
            if (!words[0].equals("flood")) {
                return super.handleCommand(words);
            }
            for (int message = 0; message < MESSAGES; message++) {
                endpoint.send(Arena.ofAuto().allocate(LENGTH), 0);
            }
            return MESSAGES;
        }
    }
}
