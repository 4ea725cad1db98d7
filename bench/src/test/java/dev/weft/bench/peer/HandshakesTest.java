package dev.weft.bench.peer;

import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.netty.handler.ssl.SslProvider;
import java.util.List;
import org.junit.jupiter.api.Test;

class HandshakesTest {
    @Test
    void aClientThatMadeNoHandshakeFails() {
        Client unsecured = new Client() {
            @Override
            public String address() {
                return "none";
            }

            @Override
            public void connect(String peerAddress) {}

            @Override
            public long run(long deadlineNanos) {
                return 1000;
            }
        };
        Client client =
                new SecuredClient(unsecured, Traffic.of("tag_lat", 8, List.of()), new Handshakes(SslProvider.JDK));
        assertThatIllegalStateException().isThrownBy(() -> client.run(0)).withMessageContaining("should be secured");
    }
}
