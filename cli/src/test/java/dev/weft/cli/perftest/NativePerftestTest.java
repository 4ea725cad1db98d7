package dev.weft.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.cli.Outcome;
import dev.weft.cli.Program;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs against ucx_perftest, in a network namespace that has only loopback. */
@Tag("extended")
class NativePerftestTest {
    private static final Path CURRENT =
            prefix("WEFT_UCX_1_22", System.getProperty("user.home") + "/.cache/weft/ucx-1.22.0");
    private static final Path OLD = prefix("WEFT_UCX_1_13", "/usr");

    @TempDir
    Path folder;

    private Program namespace;

    @BeforeEach
    void makeNamespace() throws Exception {
        String holder = "ip link set lo up && echo ready && exec cat";
        namespace = new Program(folder, Map.of(), List.of("unshare", "--map-root-user", "--net", "sh", "-c", holder));
        namespace.awaitOutput("ready");
    }

    @AfterEach
    void dropNamespace() {
        namespace.close();
    }

    @ParameterizedTest
    @CsvSource({"true,-w 3", "false,-w 3", "true,-w 0 -e", "false,-w 0 -e"})
    void everyTestRuns(boolean weftServes, String options) throws Exception {
        // In peer error mode UCX has no atomics over TCP, even with itself.
        List<String> batch = Batches.everyTest().stream()
                .filter(line -> !(options.endsWith("-e") && line.matches(".* -t ucp_(f?add|c?swap) .*")))
                .toList();
        Files.write(folder.resolve("all"), batch);

        Outcome client = run(CURRENT, weftServes, "-b all", "-b all -n 20 -f -v " + options)
                .getLast();

        List<String> rows = client.lines().stream()
                .filter(line -> line.matches("\\w+, *\\d+,.*"))
                .toList();
        assertThat(Batches.firstWords(rows)).as("%s", client).isEqualTo(Batches.firstWords(batch));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theServerTakesTheTestFromItsClient(boolean weftServes) throws Exception {
        List<Outcome> ends = run(CURRENT, weftServes, "-f", "-t ucp_am_bw -s 100,28 -H 24 -O 5 -n 50 -w 10 -D iov");

        assertThat(String.join("\n", ends.getFirst().lines()))
                .containsPattern("Message size: +128 ")
                .containsPattern("Window size: +5 ")
                .containsPattern("AM header size: +24 ");
        assertThat(ends.getLast().lines().getLast()).matches("Final: +50 .*");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anotherReleaseIsRefused(boolean weftServes) throws Exception {
        try (Program server = start(weftServes ? null : OLD, "-f");
                Program client = start(weftServes ? OLD : null, "127.0.0.1 -t tag_lat -n 10", server)) {
            assertThat((weftServes ? server : client).await().complaint()).contains("ucx_perftest 1.22");
        }
    }

    @Test
    void verifyingNeedsWeftAtBothEnds() throws Exception {
        try (Program server = start(CURRENT, "-f");
                Program client = start(null, "127.0.0.1 -t tag_lat --verify", server)) {
            assertThat(client.await().complaint()).contains("--verify needs Weft at both ends");
        }
    }

    @Test
    void ucxsOwnBatchFilesAreRead() throws Exception {
        Path shipped = CURRENT.resolve("share/ucx/perftest");
        try (Stream<Path> files = Files.list(shipped)) {
            assertThat(files.filter(file -> !file.endsWith("README")).map(BatchFile::read))
                    .hasSizeGreaterThan(5);
        }
        Outcome outcome = Outcome.of("perftest -l -w 0 -n 5 -f -v -b " + shipped.resolve("test_types_ucp"));
        assertThat(Batches.firstWords(outcome.lines())).contains("ucp_iov_iov_tag_lat", "ucp_contig_stream_data_bw");
    }

    /** Returns the server's outcome and then the client's. The server must succeed. */
    private List<Outcome> run(Path ucx, boolean weftServes, String serverOptions, String options) throws Exception {
        try (Program server = start(weftServes ? null : ucx, serverOptions);
                Program client = start(weftServes ? ucx : null, "127.0.0.1 " + options, server)) {
            Outcome clients = client.await();
            Outcome servers = server.await();
            assertThat(servers.status()).as("%s%n%s", servers, clients).isZero();
            return List.of(servers, clients);
        }
    }

    private Program start(Path ucx, String options, Program server) throws Exception {
        server.awaitOutput("Waiting for connection");
        return start(ucx, options);
    }

    /** Starts that UCX's perftest in the namespace, or Weft's if it is null. */
    private Program start(Path ucx, String options) throws Exception {
        List<String> command = new ArrayList<>(List.of("nsenter", "--user", "--net", "--preserve-credentials"));
        command.add("--target=" + namespace.handle().pid());
        if (ucx == null) {
            command.addAll(Program.weftCommand("perftest " + options));
        } else {
            command.addAll(
                    List.of("stdbuf", "-oL", ucx.resolve("bin/ucx_perftest").toString()));
            command.addAll(List.of(options.split(" ", -1)));
        }
        return new Program(folder, Map.of(), command);
    }

    private static Path prefix(String variable, String fallback) {
        return Path.of(Objects.requireNonNullElse(System.getenv(variable), fallback));
    }
}
