package dev.weft.network;

import static dev.weft.network.TwoHosts.OVER_TCP;
import static dev.weft.network.TwoHosts.ask;
import static dev.weft.network.TwoHosts.connect;
import static dev.weft.network.TwoHosts.listen;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.internal.transport.TransportDriver;
import dev.weft.testing.ChildJvm;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("extended")
class DescriptorLimitTest {
    private final TwoHosts hosts = new TwoHosts();

    @AfterEach
    void close() {
        hosts.close();
    }

    @Test
    void s20_aServerOutOfDescriptorsNamesTheLimitRestsAndRecovers() throws InterruptedException {
        ChildJvm server = hosts.start(limited());
        ChildJvm client = hosts.start(hosts.left, "UCX_TLS", "tcp");
        String port = listen(server, "127.0.0.1");
        assertThat(connect(client, "127.0.0.1", port)).isEqualTo(OVER_TCP);
        long baseline = server.socketCount();

        ChildJvm crowd = hosts.start(hosts.left, "UCX_TLS", "tcp");
        for (int count = 0; count < 200; count++) {
            crowd.tell("connect 127.0.0.1 " + port);
        }
        await(() -> server.output().contains("128 descriptors (RLIMIT_NOFILE)"));
        assertThat(ask(client, "ping")).isEqualTo(OVER_TCP);
        Duration before = server.processorTime();
        Thread.sleep(3_000);
        assertThat(server.processorTime().minus(before))
                .as("time spent at the limit")
                .isLessThan(Duration.ofSeconds(1));

        crowd.tell("abort 50");
        assertThat(connect(client, "127.0.0.1", port)).isEqualTo(OVER_TCP);
        client.tell("abort 1");
        crowd.kill();
        await(() -> server.socketCount() <= baseline);
        assertThat(server.output().lines().filter(line -> line.contains("RLIMIT_NOFILE")))
                .hasSizeLessThan(4);
    }

    @Test
    void s20_aClientOutOfDescriptorsIsToldTheLimit() {
        ChildJvm client = hosts.start(limited());
        String port = listen(hosts.start(hosts.left, "UCX_TLS", "tcp"), "127.0.0.1");
        String answer = OVER_TCP;
        for (int count = 0; count < 128 && answer.equals(OVER_TCP); count++) {
            answer = connect(client, "127.0.0.1", port);
        }
        assertThat(answer).contains("128 descriptors", "ulimit -n");
        assertThat(ask(client, "ping")).isEqualTo(OVER_TCP);
    }

    private ChildJvm.Launch limited() {
        return ChildJvm.of(ScriptedPeer.class)
                .in(hosts.left)
                .through("prlimit", "--nofile=128")
                .setting("UCX_TLS", "tcp");
    }

    private static void await(BooleanSupplier condition) {
        TransportDriver.await(() -> {
            LockSupport.parkNanos(20_000_000);
            return condition.getAsBoolean();
        });
    }
}
