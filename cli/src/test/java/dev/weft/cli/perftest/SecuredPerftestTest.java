package dev.weft.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Config;
import dev.weft.cli.Outcome;
import dev.weft.cli.Program;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecuredPerftestTest {
    private static final String BRIEF = "-t tag_bw -s 100001 -n 20 -w 0 -f --verify";

    private final String secret = newSecret();
    private final Map<String, String> secured = Map.of("WEFT_SECRET", secret);

    @TempDir
    Path folder;

    @Test
    void strangersAreToldWhyAndTheServerWaitsForItsClient() throws Exception {
        try (Program server = Program.weft(folder, secured, "perftest -p 0");
                Socket _ = new Socket(InetAddress.getLoopbackAddress(), port(server))) {
            new Socket(InetAddress.getLoopbackAddress(), port(server)).close();
            assertThat(Outcome.of(clientLine(server, BRIEF)).complaint())
                    .contains("the server is secured, and this end is not", "WEFT_SECRET");
            server.awaitOutput("Refused a connection .* does not use TLS");
            assertThat(run(Map.of("WEFT_SECRET", newSecret()), clientLine(server, BRIEF))
                            .complaint())
                    .contains("do not have the same secret");

            Outcome client = run(secured, clientLine(server, BRIEF));

            assertThat(client.lines()).isNotEmpty();
            assertThat(client.err()).isEqualTo("lanes: mailbox\n");
            assertThat(server.await().lines()).anyMatch(line -> line.startsWith("Accepted connection from 127.0.0.1:"));
        }
    }

    @Test
    void aSecuredClientAndAPlainServerBothSayWhy() throws Exception {
        try (Program server = Program.weft(folder, Map.of(), "perftest -p 0")) {
            assertThat(run(secured, clientLine(server, BRIEF)).complaint()).contains("does not use TLS", "WEFT_SECRET");
            assertThat(server.await().complaint()).contains("the client is secured, and this end is not");
        }
    }

    @Test
    void aPlainServersFirstLengthIsNotTakenForTls() throws Exception {
        byte[] message = new byte[0x0316];
        byte[] framed = new byte[Long.BYTES + message.length];
        Control.littleEndian(framed).putLong(message.length);
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ControlListener listener = ControlListener.open(new InetSocketAddress(loopback, 0), Config.defaults());
                Socket server = new Socket(loopback, listener.port());
                SocketControl client = listener.accept(Duration.ofMinutes(1))) {
            client.sendParameters(new Parameters());
            server.getOutputStream().write(framed);

            assertThat(client.exchange(message, _ -> {})).isEqualTo(message);
        }
    }

    @Test
    void theLocalServerGetsAPropertyThatIsNotOnItsCommandLineAndEndsWithItsParent() throws Exception {
        List<String> command = Program.weftCommand("perftest --pair -t tag_lat -E sleep -n 0 -w 0");
        command.add(1, "-Dweft.secret=" + secret);
        // The property must win at both ends.
        try (Program run = new Program(folder, Map.of("WEFT_SECRET", newSecret()), command)) {
            run.awaitOutput("lanes:");
            ProcessHandle localServer = run.handle().children().findFirst().orElseThrow();
            try {
                assertThat(Files.readString(Path.of("/proc/" + localServer.pid(), "cmdline")))
                        .contains(LocalServer.CONNECT_BACK)
                        .doesNotContain(secret);

                run.handle().destroyForcibly();

                assertThat(localServer.onExit().get(100, TimeUnit.SECONDS).isAlive())
                        .isFalse();
            } finally {
                localServer.destroyForcibly();
            }
        }
    }

    @Tag("extended")
    @ParameterizedTest
    @ValueSource(strings = {"mailbox", "tcp"})
    void everyTestRunsWithAFile(String transport) throws Exception {
        Files.writeString(folder.resolve("key"), secret);
        List<String> batch = Batches.everyTest();
        Files.write(folder.resolve("all"), batch);

        Outcome outcome = run(
                Map.of("WEFT_SECRET_FILE", "key", "UCX_TLS", transport),
                "perftest --pair --verify -b all -n 20 -w 0 -f -v");

        assertThat(outcome.lines()).hasSize(batch.size() + 1);
        assertThat(outcome.err()).isEqualTo("lanes: " + transport + "\n");
    }

    /** ucx_perftest's server waits like this, for more bytes than a TLS client sends. */
    @Test
    @Tag("extended")
    void aSilentServerIsGivenUp() throws Exception {
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThat(run(secured, "perftest 127.0.0.1 -t tag_lat -p " + silent.getLocalPort())
                            .complaint())
                    .contains("the server must be weft perftest with the same secret");
        }
    }

    @Test
    @Tag("extended")
    void aKilledServerStopsItsClient() throws Exception {
        try (Program server = Program.weft(folder, secured, "perftest -p 0");
                Program client = Program.weft(folder, secured, clientLine(server, "-t ucp_put_bw -T 2 -n 0 -w 0"))) {
            client.awaitOutput("lanes:");

            server.handle().destroyForcibly();

            assertThat(client.await().complaint()).contains("the other end is gone");
        }
    }

    private static String newSecret() {
        return Outcome.of("secret").lines().getFirst();
    }

    private static int port(Program server) throws Exception {
        return Integer.parseInt(server.awaitOutput("on port (\\d+)\\.").group(1));
    }

    private static String clientLine(Program server, String options) throws Exception {
        return "perftest " + options + " 127.0.0.1 -p " + port(server);
    }

    private Outcome run(Map<String, String> settings, String commandLine) throws Exception {
        try (Program program = Program.weft(folder, settings, commandLine)) {
            Outcome outcome = program.await();
            assertThat(outcome.out() + outcome.err()).doesNotContain(secret);
            return outcome;
        }
    }
}
