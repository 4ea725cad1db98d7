package dev.weft.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.cli.Outcome;
import dev.weft.cli.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A run that resumes, between two network namespaces that are joined by two slow links. */
@Tag("extended")
class LostLinkTest {
    private static final String HOLD = "mount -t sysfs sysfs /sys && ip link set lo up && echo ready && exec cat";

    private static final String CONFIGURE = "for n in 0 1; do ip address add 10.9.$n.%d/24 dev link$n"
            + " && tc qdisc add dev link$n root tbf rate 200mbit burst 256k latency 5ms"
            + " && ip link set link$n up || exit; done";
    private static final String AWAIT_LINKS = "while grep -qvx up /sys/class/net/link*/operstate; do sleep 0.02; done";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"none", "0123456789abcdefghijklmnopqrstuv"})
    void theRunEndsWithoutTheLinkOnWhichTheEndsMet(String secret) throws Exception {
        Map<String, String> settings =
                Map.of("UCX_TLS", "tcp", "UCX_NET_DEVICES", "all", "WEFT_RESUME_TIMEOUT", "30s", "WEFT_SECRET", secret);
        List<String> holder = List.of("unshare", "--net", "--mount", "sh", "-c", HOLD);
        try (Program left = new Program(
                folder,
                Map.of(),
                Stream.concat(Stream.of("unshare", "--map-root-user"), holder.stream())
                        .toList())) {
            left.awaitOutput("ready");
            try (Program right = start(left, Map.of(), holder)) {
                right.awaitOutput("ready");
                run(
                        left,
                        "for n in 0 1; do ip link add link$n type veth peer name link$n netns "
                                + right.handle().pid() + " || exit; done; " + CONFIGURE.formatted(1));
                run(right, CONFIGURE.formatted(2) + "; " + AWAIT_LINKS);
                run(left, AWAIT_LINKS);
                loseFirstLink(left, right, settings);
            }
        }
    }

    private void loseFirstLink(Program left, Program right, Map<String, String> settings) throws Exception {
        try (Program server = start(right, settings, Program.weftCommand("perftest"))) {
            server.awaitOutput("Waiting for connection");
            String test = "perftest 10.9.0.2 -t tag_bw -s 1048576 -n 40 -w 0 -E sleep --verify";
            try (Program client = start(left, settings, Program.weftCommand(test))) {
                client.awaitOutput("lanes: ");
                run(right, "ip link set link0 down");

                for (Outcome outcome : List.of(client.await(), server.await())) {
                    assertThat(outcome.status()).as(outcome.err()).isZero();
                    assertThat(outcome.err()).contains("lanes at the end: tcp ");
                }
            }
        }
    }

    private void run(Program namespace, String script) throws Exception {
        try (Program shell = start(namespace, Map.of(), List.of("sh", "-c", script))) {
            Outcome outcome = shell.await();
            assertThat(outcome.status()).as(outcome.err()).isZero();
        }
    }

    private Program start(Program namespace, Map<String, String> settings, List<String> command) throws IOException {
        return new Program(
                folder,
                settings,
                Stream.concat(namespace.namespaceEntry().stream(), command.stream())
                        .toList());
    }
}
