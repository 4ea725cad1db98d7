package dev.weft.spark;

import static dev.weft.spark.ShuffleFixture.HOST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Config;
import dev.weft.ConnectionRequest;
import dev.weft.Context;
import dev.weft.WeftException;
import dev.weft.Worker;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.Test;

class ListenRangeTest {
    @Test
    void takenPortsAreSkippedAndNoneBeyondTheRangeIsTried() {
        try (Context context = Context.open(Config.defaults().with("NET_DEVICES", "lo"));
                Worker worker = context.newWorker()) {
            // Below the ports that the system hands out, so that no other socket comes or goes between the steps.
            int first = listen(worker, 22_000, 1000).getPort();
            int second = listen(worker, first, 1000).getPort();

            assertThat(first).isBetween(22_000, 23_000);
            assertThat(second).isBetween(first + 1, first + 1000);
            assertThatThrownBy(() -> listen(worker, first, second - first))
                    .isInstanceOf(WeftException.class)
                    .hasMessageContainingAll("ports " + first + " to " + second, "spark.port.maxRetries");
        }
    }

    private static InetSocketAddress listen(Worker worker, int firstPort, int furtherPorts) {
        return new ListenRange(HOST, firstPort, furtherPorts).listen(worker, ConnectionRequest::reject);
    }
}
