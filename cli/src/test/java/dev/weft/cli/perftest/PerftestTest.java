package dev.weft.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.weft.cli.Outcome;
import dev.weft.cli.Program;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PerftestTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "mailbox,--pair --verify",
        "tcp,--pair --verify",
        "mailbox,--pair",
        "self,-l --verify",
        "mailbox,--pair --verify --buffers native",
        "self,-l --verify --buffers heap"
    })
    @Tag("extended")
    void everyTestRuns(String transport, String options) throws Exception {
        List<String> batch = Batches.everyTest();
        Files.write(folder.resolve("all"), batch);
        try (Program run =
                Program.weft(folder, Map.of("UCX_TLS", transport), "perftest -b all -n 20 -w 0 -f -v " + options)) {
            Outcome outcome = run.await();

            List<String> lines = outcome.lines();
            assertThat(Batches.firstWords(lines.subList(1, lines.size()))).isEqualTo(Batches.firstWords(batch));
            assertThat(lines.get(1)).matches("tag_lat_8,40(,[\\d.]+){7}");
            assertThat(outcome.err()).isEqualTo("lanes: " + transport + "\n");
        }
    }

    @Test
    void aPairWithNoTestPrintsTheShortTable() throws Exception {
        try (Program run = Program.weft(folder, Map.of(), "perftest --pair -E sleep")) {
            Outcome outcome = run.await();

            assertThat(Batches.firstWords(outcome.lines())).containsExactly("transport", "mailbox", "tcp");
            assertThat(outcome.lines().getLast()).matches("tcp +[\\d.]+ us +[\\d.]+ million/s +[\\d,]+ MiB/s");
            assertThat(outcome.err()).isEqualTo("lanes: mailbox\nlanes: tcp\n");
        }
    }

    @Test
    void linesForUctAndGpusAreReportedAndPassedOver() throws Exception {
        Path batch = Files.write(
                folder.resolve("mixed"),
                List.of("low -t put_bw -D short -x rc", "gpu -t tag_bw -m cuda", "ok -t tag_bw"));

        Outcome outcome = Outcome.of("perftest -l -w 0 -n 5 -f -v -b " + batch);

        assertThat(Batches.firstWords(outcome.lines())).containsExactly("mixed", "ok");
        assertThat(outcome.err()).contains("passed over low: put_bw tests UCX's lower layer", "passed over gpu");
    }

    @ParameterizedTest
    @ValueSource(strings = {"tag_bw", "ucp_am_lat", "stream_lat", "ucp_put_bw", "ucp_fadd"})
    void theLoopAllocatesNothing(String test) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long[] allocated = new long[3];
        int[] iterations = {500_000, 1, 1_000_000};
        for (int run = 0; run < iterations.length; run++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            assertThat(Outcome.of("perftest -l -f -w 0 -t " + test + " -n " + iterations[run])
                            .status())
                    .isZero();
            allocated[run] = threads.getCurrentThreadAllocatedBytes() - before;
        }
        // The smallest object has 16 bytes.
        assertThat(allocated[2] - allocated[1]).isLessThan(iterations[2]);
    }

    @ParameterizedTest
    @CsvSource({"tag_lat,true", "ucp_put_bw,true", "tag_bw -T 2 -E sleep,false", "ucp_get,false"})
    void aKilledEndStopsTheOther(String test, boolean killsServer) throws Exception {
        try (Program server = Program.weft(folder, Map.of(), "perftest -p 0");
                Program client = client(server, "-n 0 -w 0 -t " + test)) {
            client.awaitOutput("lanes:");
            server.awaitOutput("lanes:");

            (killsServer ? server : client).close();

            assertThat((killsServer ? client : server).await().complaint()).contains("the other end is gone");
        }
    }

    @Test
    void theLocalServerEndsWithAKilledParent() throws Exception {
        try (Program run = Program.weft(folder, Map.of(), "perftest --pair -t ucp_put_lat -n 0 -w 0")) {
            run.awaitOutput("lanes:");
            ProcessHandle localServer = run.handle().children().findFirst().orElseThrow();
            try {
                run.handle().destroyForcibly();

                assertThat(localServer.onExit().get(100, TimeUnit.SECONDS).isAlive())
                        .isFalse();
            } finally {
                localServer.destroyForcibly();
            }
        }
    }

    @Test
    void differentBatchFilesAreNoticed() throws Exception {
        Files.writeString(folder.resolve("one"), "a -t tag_lat");
        Files.writeString(folder.resolve("other"), "a -t tag_bw");
        try (Program server = Program.weft(folder, Map.of(), "perftest -p 0 -b one");
                Program client = client(server, "-b other")) {
            assertThat(client.await().complaint()).contains("the same batch files");
            assertThat(server.await().complaint()).contains("the same batch files");
        }
    }

    @Test
    void aTakenPortIsNamed() throws Exception {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThat(Outcome.of("perftest -p " + taken.getLocalPort()).complaint())
                    .contains("cannot listen on port " + taken.getLocalPort(), "-p");
        }
    }

    private Program client(Program server, String options) throws Exception {
        String port = server.awaitOutput("on port (\\d+)\\.").group(1);
        return Program.weft(folder, Map.of(), "perftest " + options + " 127.0.0.1 -p " + port);
    }
}
