package dev.weft.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** One attempt between release 1 and a secured worker. It must be loaded by a {@link TwoReleasesLoader}. */
public final class Refusal {
    /** Less than {@code WEFT_CONNECT_TIMEOUT}, so that a hang does not pass for a refusal. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private Refusal() {}

    /** Checks that nothing reaches the server, and returns why the client's endpoint has ended. */
    public static String attempt(String transport, boolean byListener, boolean clientIsSecured) throws Throwable {
        Config config = Config.defaults().with("UCX_NET_DEVICES", "lo").with("UCX_TLS", transport);
        try (Context old = MixedEnds.openReleaseOne(config);
                Context secured = Context.open(
                        config.with("WEFT_SECRET", UUID.randomUUID().toString()))) {
            Worker client = (clientIsSecured ? secured : old).newWorker();
            Worker server = (clientIsSecured ? old : secured).newWorker();
            List<Object> handled = new ArrayList<>();
            server.onActiveMessage(1, handled::add);
            Request received = server.receive(MemorySegment.ofArray(new byte[8]), 1);

            InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
            Endpoint endpoint = byListener
                    ? client.connect(server.listen(anyPort, handled::add).address())
                    : client.connect(server.address());
            endpoint.send(MemorySegment.ofArray(new byte[8]), 1);
            endpoint.sendActive(1, MemorySegment.NULL, MemorySegment.ofArray(new byte[8]));
            Request flush = endpoint.flush();
            long start = System.nanoTime();
            while ((!flush.isDone() || endpoint.status().code() >= 0)
                    && System.nanoTime() - start < PATIENCE.toNanos()) {
                client.progress();
                server.awaitProgress(Duration.ofMillis(1));
            }

            assertThat(flush.status()).as("the flush").isNotIn(Status.OK, Status.IN_PROGRESS);
            assertThat(handled).as("calls of handlers").isEmpty();
            assertThat(received.isDone()).as("a tagged message").isFalse();
            return endpoint.status().toString();
        }
    }
}
