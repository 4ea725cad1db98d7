package dev.weft.multilane;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Config;
import dev.weft.ConnectionRequest;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.EndpointOptions;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** A client and a server whose only way to each other is a {@link CuttingRelay}. */
final class RelayedPair implements AutoCloseable {
    static final Config RESUMING = Config.defaults()
            .with("UCX_TLS", "tcp")
            .with("UCX_NET_DEVICES", "lo")
            .with("UCX_MAX_RNDV_RAILS", "1")
            .with("WEFT_RESUME_TIMEOUT", "60s");
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("weft.patience", 30));

    final Context clientContext;
    final Context serverContext;
    final Worker client;
    final Worker listening;

    /** It has accepted the client, and does not own the listener. */
    final Worker server;

    final List<Worker> running = new ArrayList<>();
    final List<ConnectionRequest> requests = new ArrayList<>();
    final List<Status> disconnects = new ArrayList<>();
    final InetSocketAddress listener;
    final CuttingRelay relay;
    final Endpoint near;
    final Endpoint far;

    RelayedPair(Config config) throws IOException {
        this(config, EndpointOptions.DEFAULT, EndpointOptions.DEFAULT);
    }

    RelayedPair(Config config, EndpointOptions clientOptions, EndpointOptions serverOptions) throws IOException {
        clientContext = Context.open(config);
        serverContext = Context.open(config);
        client = clientContext.newWorker();
        listening = serverContext.newWorker();
        server = serverContext.newWorker();
        running.addAll(List.of(client, listening, server));
        listener = listening.listen(ANY_PORT, requests::add).address();
        relay = new CuttingRelay(listener, 1);
        near = client.connect(relay.address(), clientOptions);
        until(() -> !requests.isEmpty());
        far = server.accept(requests.getFirst(), serverOptions);
        near.onDisconnect(disconnects::add);
        far.onDisconnect(disconnects::add);
        succeed(near.flush());
    }

    void progress() {
        relay.pump();
        running.forEach(Worker::progress);
    }

    void until(BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            progress();
            if (System.nanoTime() - start > PATIENCE.toNanos()) {
                throw new AssertionError("waited in vain after " + relay.cuts() + " cuts: " + near.status() + " "
                        + near.statistics() + ", " + far.status() + " " + far.statistics());
            }
        }
    }

    Request succeed(Request request) {
        until(request::isDone);
        assertThat(request.status())
                .as("%s after %d cuts", request.kind(), relay.cuts())
                .isEqualTo(Status.OK);
        return request;
    }

    @Override
    public void close() throws IOException {
        clientContext.close();
        serverContext.close();
        relay.close();
    }
}
