package dev.weft.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.testing.ChildJvm;
import dev.weft.testing.Namespace;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Checked traffic between two namespaces that are joined by shaped links. */
@Tag("extended")
class SeveralLinksTest {
    private static final int LINKS = 3;

    private final TwoHosts hosts = new TwoHosts();
    private ChildJvm client;
    private ChildJvm server;
    private ChildJvm sender;
    private ChildJvm receiver;

    @AfterEach
    void close() {
        hosts.close();
    }

    private void addLinks(int count) {
        for (int link = 0; link < count; link++) {
            hosts.left.link("link" + link, "10.9." + link + ".1/24", hosts.right, "10.9." + link + ".2/24");
        }
    }

    private void shapeLinks() {
        addLinks(LINKS);
        for (int link = 0; link < LINKS; link++) {
            for (Namespace host : List.of(hosts.left, hosts.right)) {
                host.run("tc qdisc add dev link" + link + " root tbf rate 300mbit burst 256k latency 5ms");
            }
        }
    }

    private void start(boolean byListener, boolean clientSends, String... settings) {
        client = launch(hosts.left, settings);
        server = launch(hosts.right, settings);
        if (byListener) {
            TwoHosts.ask(client, "connect 10.9.0.2 " + TwoHosts.ask(server, "listen 10.9.0.2"));
        } else {
            TwoHosts.ask(client, "connect " + TwoHosts.ask(server, "address"));
            until(() -> number(client, "lanes") > 0);
            TwoHosts.ask(server, "connect " + TwoHosts.ask(client, "address"));
        }
        sender = clientSends ? client : server;
        receiver = clientSends ? server : client;
        TwoHosts.ask(receiver, "receive");
        TwoHosts.ask(sender, "send y");
    }

    private ChildJvm launch(Namespace host, String... settings) {
        ChildJvm.Launch launch =
                ChildJvm.of(BulkPeer.class).in(host).setting("UCX_TLS", "tcp").setting("UCX_NET_DEVICES", "all");
        for (int index = 0; index < settings.length; index += 2) {
            launch.setting(settings[index], settings[index + 1]);
        }
        return hosts.start(launch);
    }

    @ParameterizedTest
    @CsvSource({"true, false, none", "false, true, 0123456789abcdefghijklmnopqrstuv"})
    void bulkUsesEveryLinkAndSurvivesTheLossOfEachInTurn(boolean byListener, boolean clientSends, String secret) {
        shapeLinks();
        start(byListener, clientSends, "WEFT_RESUME_TIMEOUT", "30s", "WEFT_SECRET", secret);
        awaitTrafficOnEveryLink();

        for (int link = 0; link < LINKS; link++) {
            TwoHosts.ask(receiver, "pause");
            hosts.right.run("ip link set link" + link + " down");
            awaitMessages(40);
            IO.println("Without link " + link + ", the longest pause was " + number(receiver, "pause") + " ms");
            hosts.right.run("ip link set link" + link + " up");
            awaitTrafficOnEveryLink();
        }

        TwoHosts.ask(sender, "send n");
        until(() -> number(client, "lanes") == 1 && number(server, "lanes") == 1);
    }

    @Test
    void withoutResumingAnAddedLinkMayStillTurnIntoABlackHole() {
        shapeLinks();
        start(true, true);
        awaitTrafficOnEveryLink();

        hosts.right.dropIncoming("link1", 100);
        awaitMessages(40);
        assertThat(number(sender, "count bytesResent")).isPositive();
        hosts.right.dropIncoming("link1", 0);
        awaitTrafficOnEveryLink();
    }

    @ParameterizedTest
    @CsvSource({"true", "false"})
    void theOnlyLaneMovesToAnotherLinkWhenItsOwnGoesDown(boolean clientSends) {
        addLinks(2);
        // Links without a limit add no speed, so striping may well not keep the second.
        start(true, clientSends, "WEFT_RESUME_TIMEOUT", "30s");
        awaitMessages(1);

        hosts.right.run("ip link set link0 down");
        awaitMessages(100);
        IO.println("Without the first link, the longest pause was " + number(receiver, "pause") + " ms");
    }

    @Test
    void oneRailKeepsToOneSocketAndOpensNoPort() {
        shapeLinks();
        start(true, true, "UCX_MAX_RNDV_RAILS", "1");
        awaitMessages(40);

        assertThat(number(client, "lanes")).isEqualTo(1);
        assertThat(hosts.right.run("ss --no-header --tcp --listening").lines()).hasSize(1);
    }

    private void awaitMessages(int count) {
        long target = number(receiver, "finished") + count;
        until(() -> number(receiver, "finished") >= target);
    }

    private void awaitTrafficOnEveryLink() {
        Namespace host = receiver == server ? hosts.right : hosts.left;
        for (int link = 0; link < LINKS; link++) {
            String counter = "cat /sys/class/net/link" + link + "/statistics/rx_bytes";
            // That is more than the padding which measures a new lane.
            long target = Long.parseLong(host.run(counter).strip()) + (12 << 20);
            until(() -> Long.parseLong(host.run(counter).strip()) >= target);
        }
    }

    private static long number(ChildJvm peer, String question) {
        return Long.parseLong(TwoHosts.ask(peer, question));
    }

    private void until(BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            assertThat(Duration.ofNanos(System.nanoTime() - start))
                    .withFailMessage(() -> "waited in vain: "
                            + client.output()
                                    .lines()
                                    .filter(line -> !line.startsWith("answer"))
                                    .toList())
                    .isLessThan(Duration.ofSeconds(Long.getLong("weft.patience", 60)));
            LockSupport.parkNanos(50_000_000);
        }
    }
}
