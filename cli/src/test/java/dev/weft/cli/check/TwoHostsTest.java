package dev.weft.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.cli.Outcome;
import dev.weft.cli.Program;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two network namespaces that are joined by two networks. */
@Tag("extended")
class TwoHostsTest {
    private static final String HOLD = "mount -t sysfs sysfs /sys && ip link set lo up && echo ready && exec cat";
    private static final String ADDRESSES =
            "for n in 1 2; do ip address add 10.$n.0.%d/24 dev net$n && ip link set net$n up; done";
    private static final String AWAIT_LINKS = "until [ $(ip link show | grep -c 'state UP') = 2 ]; do sleep 0.02; done";

    @TempDir
    Path folder;

    @Test
    void aBlockedDataPortIsExplainedAndTheRemedyWorks() throws Exception {
        try (Program first = new Program(
                folder, Map.of(), List.of("unshare", "--map-root-user", "--net", "--mount", "sh", "-c", HOLD))) {
            first.awaitOutput("ready");
            try (Program second = start(first, List.of("unshare", "--net", "--mount", "sh", "-c", HOLD))) {
                second.awaitOutput("ready");
                shell(
                        first,
                        "for n in 1 2; do ip link add net$n type veth peer name net$n netns "
                                + second.handle().pid() + "; done");
                shell(first, ADDRESSES.formatted(1));
                shell(second, ADDRESSES.formatted(2) + "; " + AWAIT_LINKS);
                // Only the server's connections to these ports are stopped, so only one direction fails.
                shell(first, AWAIT_LINKS + "; ip rule add ipproto tcp dport 7000-7099 prohibit");

                Outcome blocked = check(first, second, "7000-7099");
                assertThat(blocked.status()).isOne();
                assertThat(blocked.out())
                        .contains(
                                "FAILED: tcp from net1 to net1, at connect back",
                                "Set UCX_TCP_PORT_RANGE",
                                "firewalls");

                assertThat(check(first, second, "7100-7199").lines())
                        .anyMatch(line -> line.matches("tcp +net1 +net1 .* passed"))
                        .anyMatch(line -> line.matches("tcp +net2 +net2 .* passed"))
                        .noneMatch(line -> line.startsWith("mailbox") || line.matches("tcp +lo .*"))
                        .endsWith("All checks passed.");
            }
        }
    }

    private Outcome check(Program serverHost, Program clientHost, String ports) throws Exception {
        try (Program server = weft(serverHost, ports, "check")) {
            server.awaitOutput("weft check 10.1.0.1\n");
            try (Program client = weft(clientHost, ports, "check 10.1.0.1 --measure 0 --seed 20")) {
                Outcome outcome = client.await();
                assertThat(server.await().status()).as(outcome.out()).isEqualTo(outcome.status());
                return outcome;
            }
        }
    }

    private Program weft(Program host, String ports, String commandLine) throws Exception {
        List<String> command = new ArrayList<>(List.of("env", "-u", "UCX_NET_DEVICES", "UCX_TCP_PORT_RANGE=" + ports));
        command.addAll(Program.weftCommand(commandLine));
        return start(host, command);
    }

    private void shell(Program host, String script) throws Exception {
        try (Program shell = start(host, List.of("sh", "-ec", script))) {
            shell.await().lines();
        }
    }

    private Program start(Program host, List<String> words) throws Exception {
        List<String> command = new ArrayList<>(host.namespaceEntry());
        command.addAll(words);
        return new Program(folder, Map.of(), command);
    }
}
