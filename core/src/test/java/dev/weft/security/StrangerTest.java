package dev.weft.security;

import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.word;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What it costs a worker that anyone can connect to its ports. */
class StrangerTest extends Peers {
    private static final String FULL = "have not yet said who they are";

    private static int capacity(boolean secured) {
        long descriptors =
                ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getMaxFileDescriptorCount();
        return (int) Math.min(descriptors / 4, secured ? 1024 : 8192);
    }

    private static long countClosed(List<SocketChannel> channels) {
        return channels.stream().filter(Peers::isClosed).count();
    }

    private List<SocketChannel> crowd(int count, int hosts, InetSocketAddress target) throws IOException {
        List<SocketChannel> crowd = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            crowd.add(stranger(10 + index % hosts, target));
        }
        return crowd;
    }

    @Test
    void aStrangerGetsNoEngineBufferOrHandlerAndIsDroppedAtTheDeadline() throws IOException {
        Engines engines = new Engines(Identity.SERVER.context());
        Worker server = worker(engines.config().with("WEFT_CONNECT_TIMEOUT", "300ms"));
        List<SocketChannel> strangers = new ArrayList<>();
        long start = System.nanoTime();
        for (InetSocketAddress port : List.of(listen(server), dataPortOf(server))) {
            strangers.add(stranger(2, port));
            strangers.add(stranger(2, port));
            // This announces a long record, and never ends it.
            strangers.getLast().write(ByteBuffer.wrap(new byte[] {22, 3, 3, 0x40, 0, 1}));
        }
        Map<String, Long> before = server.statistics();

        until(() -> {
            assertThat(server.statistics()).containsEntry("buffersInUse", before.get("buffersInUse"));
            return countClosed(strangers) == strangers.size();
        });

        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(300));
        assertThat(engines.made).isEmpty();
        assertThat(requests).isEmpty();
    }

    @Test
    void aHandshakeThatStopsHalfWayEndsAtTheDeadlineOnBothSides() throws IOException {
        Engines engines = new Engines(Identity.SERVER.context());
        Config config = engines.config().with("WEFT_CONNECT_TIMEOUT", "500ms");
        Worker server = worker(config);
        Relay relay = relayTo(listen(server));
        relay.toClient.blocked = true;
        relay.toServer.editor = (direction, hello) -> {
            direction.pass(hello);
            direction.blocked = true;
        };

        assertThat(refusalOf(worker(config).connect(relay.address()), server)).isEqualTo(Status.TIMED_OUT);
        until(engines::areAllReleased);
    }

    @ParameterizedTest
    @CsvSource({"20,1,200,malformed", "22,16000,5,bytes"})
    void aStrangerCannotSendWithoutEnd(int type, int length, int count, String cause) throws IOException {
        Engines engines = new Engines(Identity.SERVER.context());
        CountDownLatch gate = new CountDownLatch(1);
        engines.onNew = _ -> pass(gate);
        SocketChannel stranger = stranger(2, listen(worker(engines.config())));
        ByteBuffer bytes =
                ByteBuffer.allocate(6 + count * (Relay.HEADER + length)).put(new byte[] {22, 3, 3, 0, 1, 1});
        while (bytes.hasRemaining()) {
            bytes.put((byte) type).putChar((char) 0x0303).putChar((char) length).put(new byte[length]);
        }
        bytes.flip();
        try {
            until(() -> !write(stranger, bytes) || isClosed(stranger));
        } finally {
            gate.countDown();
        }

        assertThat(logged("127.0.0.2")).contains(cause);
        until(engines::areAllReleased);
    }

    private static boolean write(SocketChannel channel, ByteBuffer bytes) {
        try {
            return channel.write(bytes) >= 0;
        } catch (IOException reset) {
            return false;
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void whatAHostHasBeyondItsLimitIsDroppedEarly(boolean secured) throws IOException {
        InetSocketAddress listener = listen(worker((secured ? SECURED : PLAIN).with("WEFT_CONNECT_TIMEOUT", "8s")));
        SocketChannel lone = stranger(2, listener);
        List<SocketChannel> crowd = crowd(Math.min(capacity(secured) / 16, 256) + 20, 1, listener);

        until(() -> countClosed(crowd) >= 20);

        assertThat(countClosed(crowd.subList(20, crowd.size()))).isZero();
        assertThat(isClosed(lone)).isFalse();
    }

    @Test
    void aSecuredWorkerHoldsOnlySoManyInAll() throws IOException {
        holdsOnlySoMany(SECURED);
    }

    @Test
    @Tag("extended")
    void soDoesAnUnsecuredOne() throws IOException {
        holdsOnlySoMany(PLAIN);
    }

    private void holdsOnlySoMany(Config config) throws IOException {
        Worker server = worker(config);
        Pair established = connect(worker(config), server, Way.LISTENER_TCP);
        InetSocketAddress listener = listen(server);
        int capacity = capacity(config.isSecured());
        int before = sockets().size();

        List<SocketChannel> crowd = crowd(capacity + 50, 100, listener);

        assertThat(logged(FULL)).startsWith(capacity + " connections");
        exchange(established.toServer(), server);
        assertThat(sockets().size() - before - crowd.size()).isLessThanOrEqualTo(capacity);
    }

    @Test
    void anHonestClientGetsInWhileOneHostFloods() throws IOException {
        // No deadline comes to the client's aid.
        Config config = SECURED.with("WEFT_CONNECT_TIMEOUT", "1000s");
        Worker server = worker(config);
        InetSocketAddress listener = listen(server);
        crowd(capacity(true) + 100, 1, listener);
        logged(FULL);

        exchange(worker(config).connect(listener), server);
    }

    @Test
    void aClientThatWasDroppedForBeingSlowTriesAgain() {
        Worker server = worker(SECURED.with("WEFT_CONNECT_TIMEOUT", "1s").with("UCX_LOG_LEVEL", "debug"));
        Worker client = worker(SECURED);
        running.remove(client);
        Endpoint endpoint = client.connect(listen(server));
        logged("did not say who it is");

        running.add(client);

        exchange(endpoint, server);
    }

    @Test
    @Tag("extended")
    void thousandsOfHonestClientsAllGetIn() {
        Worker server = worker(SECURED);
        InetSocketAddress listener = listen(server);
        Context context = own(Context.open(SECURED));
        List<Request> operations = new ArrayList<>();
        for (int workers = 0; workers < 50; workers++) {
            Worker client = worker(context);
            for (int endpoints = 0; endpoints < 40; endpoints++) {
                operations.add(client.connect(listener).sendSync(word(1), 1));
                operations.add(server.receive(blank(8), 1));
            }
        }

        succeed(operations.toArray(Request[]::new));

        assertThat(accepted).hasSize(2000);
    }

    static void pass(CountDownLatch gate) {
        try {
            assertThat(gate.await(2 * PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
        } catch (InterruptedException interrupted) {
            throw new AssertionError(interrupted);
        }
    }

    /** Returns engines that run a task in their source, or else in their trust manager. */
    private static Engines enginesThatRun(Runnable task, boolean inSource) {
        Engines engines = new Engines(Identity.context(Identity.SERVER, new X509TrustManager() {
            @Override
            public void checkClientTrusted(X509Certificate[] chain, String type) {
                if (!inSource) {
                    task.run();
                }
            }

            @Override
            public void checkServerTrusted(X509Certificate[] chain, String type) {
                checkClientTrusted(chain, type);
            }

            @Override
            public X509Certificate[] getAcceptedIssuers() {
                return new X509Certificate[0];
            }
        }));
        if (inSource) {
            engines.onNew = _ -> task.run();
        }
        return engines;
    }

    @ParameterizedTest
    @CsvSource({"true,true", "true,false", "false,true", "false,false"})
    void slowOrThrowingCodeOfTheUserStallsNoEstablishedEndpoint(boolean inSource, boolean onServer) {
        AtomicReference<Runnable> task = new AtomicReference<>(() -> {});
        Engines engines = enginesThatRun(() -> task.get().run(), inSource);
        Config good = with(Identity.CLIENT.context());
        Worker client = worker(onServer ? good : engines.config());
        Worker server = worker(onServer ? engines.config() : good);
        Pair established = connect(client, server, Way.LISTENER_TCP);
        CountDownLatch gate = new CountDownLatch(1);
        AtomicBoolean entered = new AtomicBoolean();
        task.set(() -> {
            entered.set(true);
            pass(gate);
            throw new IllegalStateException("the vault is sealed");
        });

        Endpoint endpoint = client.connect(listen(server));
        try {
            until(entered::get);
            exchange(established.toServer(), server);
            exchange(established.toClient(), client);
        } finally {
            gate.countDown();
        }

        Status status = refusalOf(endpoint, server);
        assertThat(onServer ? logged("Refused") : status.detail()).contains("the vault is sealed");
        task.set(() -> {});
        connect(client, server, Way.LISTENER_TCP);
    }
}
