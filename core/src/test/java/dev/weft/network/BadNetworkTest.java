package dev.weft.network;

import static dev.weft.network.TwoHosts.OVER_TCP;
import static dev.weft.network.TwoHosts.ask;
import static dev.weft.network.TwoHosts.connect;
import static dev.weft.network.TwoHosts.listen;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.testing.ChildJvm;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What tells a dead peer from a slow one, over a link that loses packets. */
@Tag("extended")
class BadNetworkTest {
    private static final int EAGER = 60_000;

    private final TwoHosts hosts = new TwoHosts();
    private ChildJvm server;
    private ChildJvm client;

    @AfterEach
    void close() {
        hosts.close();
    }

    @Test
    void s7_aSleeperHearsOfAKilledPeer() {
        start("inf");
        client.kill();
        assertThat(server.expect("failed")).startsWith("connection reset");
    }

    @Test
    void s10_aHaltStraightAfterCloseLosesNoTail() {
        start("30s");
        server.signal("STOP");
        client.tell("finish 1000");
        client.expect("closing");
        server.signal("CONT");
        assertThat(client.awaitExit()).isZero();
        assertThat(server.expect("received")).isEqualTo("1000");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSilentPartitionFailsBothSides(boolean busy) {
        start("3s");
        if (busy) {
            stream(EAGER);
        }
        partition();
        assertThat(client.expect("failed")).startsWith("peer timed out").contains("WEFT_PEER_TIMEOUT");
        assertThat(server.expect("failed")).startsWith("peer timed out");
    }

    @Test
    void aPartitionShorterThanTheTimeoutLosesNothing() throws InterruptedException {
        start("30s");
        stream(EAGER);
        partition();
        Thread.sleep(2_000);
        hosts.left.dropIncoming("eth0", 0);
        hosts.right.dropIncoming("eth0", 0);
        assertAllArrives();
    }

    @Test
    void fivePercentLossLosesNothing() {
        start("30s");
        hosts.left.dropIncoming("eth0", 5);
        hosts.right.dropIncoming("eth0", 5);
        stream(1 << 20);
        assertAllArrives();
        assertThat(hosts.left.run("nft list ruleset")).containsPattern("counter packets [1-9]");
    }

    @Test
    void s9_aPausedPeerIsBackPressureForManyTimeouts() throws InterruptedException {
        start("2s");
        stream(EAGER);
        pauseServerUntilItsWindowCloses();
        Thread.sleep(10_000);
        server.signal("CONT");
        assertAllArrives();
    }

    @Test
    void aPartitionIsNoticedBehindAClosedWindow() {
        start("2s");
        stream(EAGER);
        pauseServerUntilItsWindowCloses();
        partition();
        assertThat(client.expect("failed")).startsWith("peer timed out");
    }

    private void start(String timeout) {
        hosts.left.link("eth0", "10.1.0.1/24", hosts.right, "10.1.0.2/24");
        server = hosts.start(hosts.left, "WEFT_PEER_TIMEOUT", timeout, "UCX_TCP_RCVBUF", "64k");
        client = hosts.start(hosts.right, "WEFT_PEER_TIMEOUT", timeout);
        assertThat(connect(client, "10.1.0.1", listen(server, "10.1.0.1"))).isEqualTo(OVER_TCP);
    }

    private void stream(int longest) {
        client.tell("stream " + longest);
        server.expect("flowing");
    }

    private void partition() {
        hosts.left.dropIncoming("eth0", 100);
        hosts.right.dropIncoming("eth0", 100);
    }

    private void pauseServerUntilItsWindowCloses() {
        server.signal("STOP");
        hosts.right.run("for try in $(seq 300); do ss -tno | grep -q persist && exit; sleep 0.1; done; exit 1");
    }

    private void assertAllArrives() {
        client.tell("stop");
        assertThat(server.expect("received")).isEqualTo(client.expect("sent"));
        assertThat(ask(client, "ping")).isEqualTo(OVER_TCP);
        assertThat(client.output() + server.output()).doesNotContain("failed", "broken");
    }
}
