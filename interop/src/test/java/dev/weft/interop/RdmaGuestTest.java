package dev.weft.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.interop.peer.Programs;
import dev.weft.interop.peer.Release;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs all that needs an RDMA device, in one boot of a guest with software RoCE. The output is in target/rdma.log. */
@Tag("extended")
class RdmaGuestTest {
    private static final String VERBS = "dev.weft.internal.transport.verbs.";

    private static final List<String> DEVICE_SUITES = List.of(
            // It comes first, since native UCX would choose among the devices that the others add.
            GuestNativeSuite.class.getName(),
            VERBS + "GuestLaneSuite",
            VERBS + "GuestLossyLaneSuite",
            VERBS + "GuestDeviceSuite",
            VERBS + "GuestAbortSuite");

    private static final List<String> PROTOCOL_SUITES = words("""
            ActiveMessage Atomic Budget Cancel Close Completion EndpointMatching Flush Listener PeerFailure PendingQueue
            Region RemoteEvent Sleep Stream TagMatching TagTransfer""");

    /** Every test of perftest: these with long messages, and the others with one word. */
    private static final List<String> LONG = words("tag_bw tag_sync_bw ucp_put_bw ucp_get stream_bw ucp_am_bw");

    private static final List<String> SHORT =
            words("tag_lat tag_sync_lat ucp_put_lat stream_lat ucp_am_lat ucp_add ucp_fadd ucp_swap ucp_cswap");

    /** The emulated processor is so slow that the optimizing compiler would cost more time than it saves. */
    private static final String SCRIPT = """
            java=$1 batch=$2; shift 2
            set -- -XX:TieredStopAtLevel=1 -XX:+UseSerialGC --enable-native-access=ALL-UNNAMED "$@"
            export UCX_NET_DEVICES=lo,rxe0:1
            UCX_TLS=rc_verbs,tcp "$java" "$1" "$2" "$3" dev.weft.cli.Main perftest --pair --verify -b "$batch" -w 0 -f -v
            UCX_TLS=rc_verbs "$java" "$1" "$2" "$3" dev.weft.cli.Main check --pair --measure 0 --timeout 120
            exec "$java" "$@"
            """;

    @Test
    @Timeout(value = 16, unit = TimeUnit.MINUTES)
    void theSuitesAndPerftestPassOnSoftwareRoce() throws IOException {
        for (Release release : Release.values()) {
            release.peerProgram();
        }
        List<String> batch = new ArrayList<>();
        LONG.forEach(test -> batch.add(test + " -t " + test + " -s 100001 -n 3"));
        SHORT.forEach(test -> batch.add(test + " -t " + test + " -s 8 -n 20"));
        List<String> command = new ArrayList<>(List.of(
                "env",
                "WITH_RDMA_TIMEOUT=900",
                "CLASSPATH=" + System.getProperty("java.class.path"),
                Path.of("../bin/with-rdma").toAbsolutePath().toString(),
                "sh",
                "-ec",
                SCRIPT,
                "sh",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                Files.write(Path.of("target", "rdma.batch"), batch).toString(),
                "-Dweft.interop.compiled=true",
                "-Dweft.transports=rc_verbs",
                "-Dweft.oneWay=true",
                GuestMain.class.getName()));
        command.addAll(DEVICE_SUITES);
        PROTOCOL_SUITES.forEach(suite -> command.add("dev.weft.conformance." + suite + "Test"));

        String output = Programs.run(command);
        Files.writeString(Path.of("target", "rdma.log"), output);

        assertThat(output.lines().filter(line -> line.startsWith("lanes:"))).containsOnly("lanes: rc_verbs");
        assertThat(batch)
                .allSatisfy(line -> assertThat(output).contains(words(line).getFirst() + ","));
        assertThat(output).containsPattern("rc_verbs +rxe0:1 +rxe0:1 .* passed");
        assertThat(output).containsPattern("\\d+ tests passed, 0 failed");
    }

    private static List<String> words(String text) {
        return List.of(text.split("\\s+"));
    }
}
