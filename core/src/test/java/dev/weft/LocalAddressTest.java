package dev.weft;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LocalAddressTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Context context = Context.open(Config.defaults().with("UCX_NET_DEVICES", "lo"));
    private final Worker worker = context.newWorker();
    private final List<Endpoint> accepted = new ArrayList<>();
    private final Listener listener = worker.listen(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            request -> accepted.add(worker.accept(request)));

    @AfterEach
    void close() {
        context.close();
    }

    @Test
    void theServerSeesTheAddressThatTheClientChose() {
        InetSocketAddress chosen = new InetSocketAddress(InetAddress.ofLiteral("127.0.0.5"), 0);
        Endpoint client = worker.connect(listener.address(), EndpointOptions.DEFAULT.withLocalAddress(chosen));
        client.flush().await(PATIENCE);

        assertThat(client.localAddress().orElseThrow().getAddress()).isEqualTo(chosen.getAddress());
        assertThat(accepted.getFirst().remoteAddress()).isEqualTo(client.localAddress());
    }

    @Test
    void anAddressThatIsTakenFailsTheEndpoint() {
        Endpoint client =
                worker.connect(listener.address(), EndpointOptions.DEFAULT.withLocalAddress(listener.address()));

        assertThat(client.status()).isEqualTo(Status.BUSY);
        assertThat(client.status().detail()).contains("cannot bind");
    }
}
