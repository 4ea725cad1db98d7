package dev.weft.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.cli.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where both ends listen during a run, in a network namespace with a second interface. */
@Tag("extended")
class InterfacesTest {
    private static final String SETUP = "mount -t sysfs sysfs /sys && ip link set lo up"
            + " && ip link add second type veth peer name unused && ip address add 10.1.0.1/24 dev second"
            + " && ip link set unused up && ip link set second up"
            + " && until ip link show second | grep -q 'state UP'; do sleep 0.02; done && echo ready && exec cat";

    // As the kernel's table of sockets spells them.
    private static final String LOOPBACK = "0100007F";
    private static final String SECOND = "0100010A";
    private static final String LISTENING = "0A";

    @TempDir
    Path folder;

    @Test
    void aRunOverLoopbackListensNowhereElse() throws Exception {
        assertThat(listeningAddresses("127.0.0.1")).containsOnly(LOOPBACK);
    }

    @Test
    void namedDevicesAreUsedAllTheSame() throws Exception {
        assertThat(listeningAddresses("127.0.0.1", "UCX_NET_DEVICES=second")).containsOnly(SECOND);
    }

    @Test
    void aRunOverAnotherInterfaceListensThere() throws Exception {
        assertThat(listeningAddresses("10.1.0.1")).contains(SECOND);
    }

    private List<String> listeningAddresses(String host, String... settings) throws Exception {
        List<String> holder = List.of("unshare", "--map-root-user", "--net", "--mount", "sh", "-c", SETUP);
        try (Program namespace = new Program(folder, Map.of(), holder)) {
            namespace.awaitOutput("ready");
            try (Program server = start(namespace, "perftest", settings)) {
                server.awaitOutput("Waiting for connection");
                try (Program client = start(namespace, "perftest " + host + " -t tag_lat -n 1000000000", settings)) {
                    client.awaitOutput("lanes: ");
                    return listeningAddresses(namespace);
                }
            }
        }
    }

    private static List<String> listeningAddresses(Program namespace) throws IOException {
        List<String> addresses = new ArrayList<>();
        for (String table : List.of("tcp", "tcp6")) {
            Path file = Path.of("/proc/" + namespace.handle().pid() + "/net", table);
            for (String line : Files.exists(file) ? Files.readAllLines(file) : List.<String>of()) {
                String[] columns = line.strip().split(" +", -1);
                if (columns[3].equals(LISTENING)) {
                    addresses.add(columns[1].substring(0, columns[1].indexOf(':')));
                }
            }
        }
        return addresses;
    }

    private Program start(Program namespace, String commandLine, String... settings) throws IOException {
        List<String> command = new ArrayList<>(namespace.namespaceEntry());
        command.addAll(List.of("env", "-u", "UCX_NET_DEVICES"));
        command.addAll(List.of(settings));
        command.addAll(Program.weftCommand(commandLine));
        return new Program(folder, Map.of(), command);
    }
}
