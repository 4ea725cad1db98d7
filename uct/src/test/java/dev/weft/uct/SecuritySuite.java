package dev.weft.uct;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.internal.transport.TransportDriver;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A driver sends in the clear, so a secured context needs leave to use it, and its peers must still authenticate. */
class SecuritySuite {
    private static final String ALLOW = "WEFT_ALLOW_UNENCRYPTED";
    private static final String DRIVER = LaneSuite.TRANSPORT;

    private final Config secured =
            LaneSuite.config().with("WEFT_SECRET", UUID.randomUUID().toString());
    private final Config allowed = secured.with(ALLOW, DRIVER);
    private final List<Context> contexts = new ArrayList<>();
    private final List<Worker> workers = new ArrayList<>();

    @AfterEach
    void closeContexts() {
        contexts.forEach(Context::close);
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "rc_verbs,uct/sysv"})
    void aDriverThatIsNotNamedIsPassedOver(String names) {
        Config config = secured.with("UCX_TLS", DRIVER + ",tcp").with(ALLOW, names);
        Worker server = newWorker(config);
        Endpoint endpoint = newWorker(config).connect(server.address());

        assertThat(finish(endpoint.flush())).isEqualTo(Status.OK);

        assertThat(endpoint.lanes()).containsExactly("tcp");
        assertThat(contexts.getFirst().devices())
                .filteredOn(device -> device.transport().equals(DRIVER))
                .isNotEmpty()
                .allSatisfy(device -> assertThat(device.problem().orElseThrow()).contains(ALLOW + "=" + DRIVER));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aNamedDriverCarriesMessages(boolean byListener) {
        Worker server = newWorker(allowed);
        Worker client = newWorker(allowed);
        InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        Endpoint endpoint = byListener
                ? client.connect(server.listen(anyPort, server::accept).address())
                : client.connect(server.address());
        byte[] sent = new byte[1_000_001];
        new Random(1).nextBytes(sent);
        byte[] received = new byte[sent.length];

        Request receive = server.receive(MemorySegment.ofArray(received), 1);
        assertThat(finish(endpoint.send(MemorySegment.ofArray(sent), 1))).isEqualTo(Status.OK);
        assertThat(finish(receive)).isEqualTo(Status.OK);

        assertThat(received).isEqualTo(sent);
        assertThat(endpoint.lanes()).containsExactly(DRIVER);
    }

    @Test
    void aNamedDriverStillNeedsTheSecret() {
        Worker server = newWorker(allowed);
        Request receive = server.receive(MemorySegment.ofArray(new byte[8]), 1);

        for (String secret : List.of("none", UUID.randomUUID().toString())) {
            Endpoint endpoint = newWorker(allowed.with("WEFT_SECRET", secret)).connect(server.address());
            endpoint.send(MemorySegment.ofArray(new byte[8]), 1);
            assertThat(finish(endpoint.flush())).isEqualTo(Status.AUTHENTICATION_FAILED);
        }

        assertThat(receive.isDone()).isFalse();
    }

    private Worker newWorker(Config config) {
        contexts.add(Context.open(config));
        workers.add(contexts.getLast().newWorker());
        return workers.getLast();
    }

    private Status finish(Request request) {
        long start = System.nanoTime();
        while (!request.isDone() && System.nanoTime() - start < TransportDriver.PATIENCE_NANOS) {
            workers.forEach(Worker::progress);
        }
        return request.status();
    }
}
