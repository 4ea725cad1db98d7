package dev.weft.cli.check;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.Config;
import dev.weft.cli.Outcome;
import dev.weft.cli.Program;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CheckTest {
    private static final String BRIEF = "--measure 0 --seed 20";
    private static final String SERVE = "check -p 0 --bind 127.0.0.1";
    private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final Config TCP = Config.defaults().with("UCX_TLS", "tcp").with("UCX_NET_DEVICES", "lo");

    @TempDir
    Path folder;

    @Test
    void aPairPassesOnEveryTransport() {
        List<String> report = Outcome.of("check --pair " + BRIEF).lines();

        assertThat(report)
                .anyMatch(line -> line.matches("mailbox +memory +memory +[\\d.]+ +[\\d.]+ +passed"))
                .anyMatch(line -> line.matches("tcp +lo +lo +[\\d.]+ +[\\d.]+ +passed"))
                .contains("Here", "There", "The default settings choose: mailbox")
                .endsWith("All checks passed.");
    }

    @Test
    @Tag("extended")
    void thePortablePathPassesWithASecret() throws Exception {
        String secret = newSecret();
        List<String> command = Program.weftCommand("check --pair " + BRIEF);
        command.addAll(1, List.of("-Ddev.weft.portable=true", "-Dweft.secret=" + secret));
        try (Program pair = new Program(folder, Map.of(), command)) {
            Outcome outcome = pair.await();

            assertThat(outcome.lines())
                    .contains("The default settings choose: tcp")
                    .endsWith("All checks passed.");
            assertThat(outcome.out()).contains("WEFT_SECRET=(hidden)");
            assertThat(outcome.out() + outcome.err()).doesNotContain(secret);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "short tagged",
                "eager tagged",
                "rendezvous tagged",
                "active messages",
                "stream",
                "put",
                "get",
                "new connection"
            })
    void oneWrongBitIsCaught(String damagedStep) {
        Bytes damaging = new Bytes() {
            @Override
            void fill(MemorySegment target, long seed, String step) {
                super.fill(target, seed, step);
                if (step.equals(damagedStep)) {
                    long last = target.byteSize() - 1;
                    target.set(JAVA_BYTE, last, (byte) (target.get(JAVA_BYTE, last) ^ 1));
                }
            }
        };

        assertThat(failureAgainst(follower(TCP, damaging)))
                .contains("FAILED: tcp from lo to lo, at " + damagedStep, "here: wrong data: byte", "ethtool");
    }

    @Test
    void aTakenDataPortIsExplained() throws Exception {
        try (ServerSocket taken = new ServerSocket(0, 1, LOOPBACK)) {
            Config config = TCP.with("UCX_TCP_PORT_RANGE", String.valueOf(taken.getLocalPort()));

            assertThat(failureAgainst(follower(config, new Bytes())))
                    .contains("FAILED: tcp from lo to lo", "Logged: there: ", "Remedy: Widen UCX_TCP_PORT_RANGE");
        }
    }

    @Test
    void askingForRdmaWithoutGettingItIsAFailure() {
        assertThat(failureAgainst(follower(TCP.with("UCX_TLS", "rc_verbs,tcp"), new Bytes())))
                .containsPattern("tcp +lo +lo .* passed")
                .containsPattern("FAILED: rc_verbs \\S+ there is unusable");
    }

    @Test
    void aHostWithNoUsableTransportStillListsItsDevices() {
        assertThat(failureAgainst(follower(TCP.with("UCX_TLS", "rc_verbs"), new Bytes())))
                .containsPattern("FAILED: rc_verbs \\S+ there is unusable")
                .contains("FAILED: default settings, at open")
                .doesNotContain("\\u000a");
    }

    @Test
    void aWrongOrMissingSecretIsExplained() {
        Config secured = TCP.with("WEFT_SECRET", newSecret());
        try (ControlPort port = new ControlPort(new InetSocketAddress(LOOPBACK, 0), secured)) {
            int number = port.address.getPort();
            CompletableFuture<Outcome> missing = inThread(() -> Outcome.of("check 127.0.0.1 -p " + number));
            CompletableFuture<Throwable> wrong = inThread(() -> catchThrowable(
                    () -> Control.connect("127.0.0.1", number, TCP.with("WEFT_SECRET", newSecret()), PATIENCE)
                            .close()));
            while (!missing.isDone() || !wrong.isDone()) {
                assertThat(port.accept(Timing.POLL_TIME)).isNull();
            }

            assertThat(failure(missing.join()))
                    .contains("authentication failed", "Give both ends the same WEFT_SECRET");
            assertThat(wrong.join()).hasMessageContaining("do not have the same secret");
            assertThat(Remedies.forControl(wrong.join().getMessage())).contains("Give both ends the same WEFT_SECRET");
        }
    }

    @Test
    void aKilledServerIsExplained() throws Exception {
        try (Program server = Program.weft(folder, Map.of(), SERVE);
                Program client = Program.weft(folder, Map.of(), invitation(server) + " --measure 3600")) {
            client.awaitOutput("Latency");
            server.handle().destroyForcibly();

            assertThat(failure(client.await())).contains("FAILED: unfinished", "the other end is gone", "has died");
        }
    }

    @Test
    @Tag("extended")
    void aServerOutlastsAStrangerAndEndsWithTheVerdict() throws Exception {
        try (Program server = Program.weft(folder, Map.of(), SERVE)) {
            int port = Integer.parseInt(server.awaitOutput("port (\\d+)\\.").group(1));
            try (Control stranger = Control.connect("127.0.0.1", port, TCP, PATIENCE)) {
                stranger.send(Message.of("hello"));
                server.awaitOutput("Still waiting");
            }

            assertThat(Outcome.of("check 127.0.0.1 --measure 0.05 -p " + port).lines())
                    .endsWith("All checks passed.");
            assertThat(server.await().lines()).endsWith("All checks passed. The other host has the report.");
        }
    }

    @Test
    void anotherVersionIsNamedAndItsTextIsEscaped() {
        String report = failureAgainst(control -> control.send(Message.of(Greeting.PROGRAM, 999, "9\u001b[2J")));

        assertThat(report)
                .contains("Weft 9\\u001b[2J there", "Install the same release")
                .doesNotContain("\u001b");
        assertThat(Message.decode("\u001b\r\u009b".getBytes(StandardCharsets.UTF_8))
                        .text())
                .isEqualTo("\\u001b\\u000d\\u009b");
    }

    @Test
    void aMalformedMessageIsRefused() {
        Consumer<Control> server = control -> {
            Greeting.exchange(control, PATIENCE);
            control.receive(PATIENCE);
            control.send(Message.of(Integer.MAX_VALUE));
        };

        assertThat(failureAgainst(server)).contains("malformed message");
    }

    @Test
    void anotherProgramIsRecognized() throws Exception {
        try (ServerSocket other = new ServerSocket(0, 1, LOOPBACK)) {
            CompletableFuture<Outcome> client =
                    inThread(() -> Outcome.of("check 127.0.0.1 -p " + other.getLocalPort()));
            try (Socket socket = other.accept()) {
                socket.getOutputStream()
                        .write("SSH-2.0-OpenSSH_9.6 and some more\r\n".getBytes(StandardCharsets.US_ASCII));

                assertThat(failure(client.get())).contains("Another program has that port");
            }
        }
    }

    @Test
    void aSilentPortIsGivenUpAndAClosedOneIsExplained() throws Exception {
        String line;
        try (ServerSocket silent = new ServerSocket(0, 1, LOOPBACK)) {
            line = "check 127.0.0.1 -p " + silent.getLocalPort();
            assertThat(failure(Outcome.of(line + " --timeout 0.2"))).contains("gave no answer in 0.2 s", "Weft ");
        }
        assertThat(failure(Outcome.of(line)))
                .contains("connection refused", "Start weft check on the other host first");
    }

    @Test
    @Tag("extended")
    void aStoppedServerIsGivenUp() throws Exception {
        try (Program server = Program.weft(folder, Map.of("UCX_TLS", "tcp"), SERVE);
                Program client = Program.weft(folder, Map.of(), invitation(server) + " --timeout 0.8 --measure 0.5")) {
            client.awaitOutput("Latency|FAILED");
            new ProcessBuilder("sh", "-c", "kill -STOP " + server.handle().pid())
                    .start()
                    .waitFor();

            assertThat(failure(client.await())).contains("FAILED: the control connection");
        }
    }

    private static String invitation(Program server) throws Exception {
        return server.awaitOutput("weft (check 127.0.0.1 -p \\d+)\n").group(1);
    }

    private static <T> CompletableFuture<T> inThread(Supplier<T> task) {
        return CompletableFuture.supplyAsync(task, Thread.ofPlatform()::start);
    }

    private static Consumer<Control> follower(Config config, Bytes bytes) {
        return control -> {
            Greeting.exchange(control, PATIENCE);
            assertThat(Follower.follow(control, config, PATIENCE, bytes)).isFalse();
        };
    }

    /** Returns the report of a check whose other end is a thread of this test. */
    private static String failureAgainst(Consumer<Control> server) {
        try (ControlPort port = new ControlPort(new InetSocketAddress(LOOPBACK, 0), TCP)) {
            CompletableFuture<Outcome> client =
                    inThread(() -> Outcome.of("check 127.0.0.1 -p " + port.address.getPort() + " " + BRIEF));
            try (Control control = port.accept(PATIENCE)) {
                server.accept(control);
            }
            return failure(client.join());
        }
    }

    private static String failure(Outcome outcome) {
        assertThat(outcome.complaint()).doesNotContain("Exception");
        assertThat(outcome.status()).isOne();
        return outcome.out();
    }

    private static String newSecret() {
        return Outcome.of("secret").lines().getFirst();
    }
}
