package dev.weft;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectionKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A port that serves both UCX peers and plain TCP clients. */
class PlainSocketTest {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final Duration SHORT = Duration.ofMillis(50);
    private static final Duration NEVER = Duration.ofDays(1);
    private static final Config OPEN = Config.defaults().with("UCX_NET_DEVICES", "lo");
    private static final Config SECURED = OPEN.with("WEFT_SECRET", "0123456789abcdef0123456789abcdef0123456789abcdef");
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private final List<Context> contexts = new ArrayList<>();
    private final List<Worker> running = new ArrayList<>();
    private final List<PlainSocket> accepted = new ArrayList<>();
    private Worker server;

    @AfterEach
    void close() {
        contexts.forEach(Context::close);
    }

    private Worker newWorker(Config config) {
        contexts.add(Context.open(config));
        running.add(contexts.getLast().newWorker());
        return running.getLast();
    }

    private InetSocketAddress listen(Config config, Duration silence) {
        server = newWorker(config);
        return server.listen(
                        ANY_PORT,
                        server::accept,
                        socket -> {
                            socket.watch(server, _ -> {});
                            accepted.add(socket);
                        },
                        silence)
                .address();
    }

    private void until(BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(PATIENCE);
            running.forEach(worker -> worker.awaitProgress(Duration.ofNanos(100_000)));
        }
    }

    private static int read(PlainSocket socket, ByteBuffer target) {
        try {
            return socket.read(target);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private PlainSocket connectPlain(InetSocketAddress address) {
        List<Integer> reports = new ArrayList<>();
        PlainSocket socket = newWorker(OPEN).connectPlain(address, null, reports::add);
        until(() -> reports.contains(SelectionKey.OP_CONNECT));
        return socket;
    }

    /** HTTP, one byte, TLS from another program, a length like UCX's with no message of UCX's behind it, and zeroes. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "474554202f20485454502f312e310d0a0d0a",
                "01",
                "160301020001",
                "0400000000000000000000000000000001020304",
                "0000000000000000000000000000000000"
            })
    void aPlainClientsFirstBytesArriveWhole(String hex) throws IOException {
        byte[] sent = HexFormat.of().parseHex(hex);
        for (Config config : List.of(OPEN, SECURED)) {
            accepted.clear();
            InetSocketAddress address = listen(config, NEVER);
            try (Socket client = new Socket(address.getAddress(), address.getPort())) {
                client.getOutputStream().write(sent);
                until(() -> !accepted.isEmpty());
                assertThat(accepted.getFirst().remoteAddress()).isEqualTo(client.getLocalSocketAddress());
                client.shutdownOutput();
                ByteBuffer received = ByteBuffer.allocate(sent.length + 1);
                until(() -> read(accepted.getFirst(), received.limit(received.position() + 1)) < 0);
                assertThat(received.flip()).isEqualTo(ByteBuffer.wrap(sent));
            }
        }
    }

    @Test
    void weftClientsAreServedOnTheSamePortAndAMismatchIsStillNamed() {
        for (Config config : List.of(OPEN, SECURED)) {
            InetSocketAddress address = listen(config, NEVER);
            Request matching = newWorker(config).connect(address).flush();
            Request other = newWorker(config.isSecured() ? OPEN : SECURED)
                    .connect(address)
                    .flush();
            until(() -> matching.isDone() && other.isDone());
            assertThat(matching.status()).isEqualTo(Status.OK);
            assertThat(other.status()).isEqualTo(Status.AUTHENTICATION_FAILED);
        }
        assertThat(accepted).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"'', false", "220 ready, false", "'', true", "220 ready, true"})
    void aSlowWeftClientNeverReachesThePlainProgramAndConnectsAgain(String greeting, boolean secured)
            throws IOException {
        InetSocketAddress address = listen(secured ? SECURED : OPEN, Duration.ofMillis(500));
        Worker client = newWorker(secured ? SECURED : OPEN);
        running.remove(client);
        Endpoint endpoint = client.connect(address);
        until(() -> !accepted.isEmpty());
        accepted.getFirst().write(ByteBuffer.wrap(greeting.getBytes(US_ASCII)));

        running.add(client);
        Request connected = endpoint.flush();
        ByteBuffer received = ByteBuffer.allocate(100);
        until(() -> accepted.stream().mapToInt(socket -> read(socket, received)).sum() < 0 && connected.isDone());
        assertThat(connected.status()).isEqualTo(Status.OK);
        assertThat(received.position()).isZero();
        assertThat(endpoint.localAddress().orElseThrow())
                .isNotEqualTo(accepted.getFirst().remoteAddress());
    }

    @Test
    void buffersOfEveryKindAndLengthArriveInOrder() {
        PlainSocket client = connectPlain(listen(OPEN, SHORT));
        until(() -> !accepted.isEmpty());
        Random random = new Random(19);
        byte[] sent = new byte[6 << 20];
        random.nextBytes(sent);
        List<ByteBuffer> pieces = new ArrayList<>();
        for (int done = 0, length; done < sent.length; done += length) {
            length = Math.min(sent.length - done, random.nextInt(1 << random.nextInt(19)));
            pieces.add((random.nextBoolean() ? ByteBuffer.allocate(length) : ByteBuffer.allocateDirect(length))
                    .put(0, sent, done, length));
        }
        ByteBuffer[] sources = pieces.toArray(ByteBuffer[]::new);
        ByteBuffer received = ByteBuffer.allocate(sent.length);
        ByteBuffer direct = ByteBuffer.allocateDirect(100_000);
        until(() -> {
            try {
                client.write(sources);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
            read(accepted.getFirst(), direct.clear());
            read(accepted.getFirst(), received.put(direct.flip()));
            return !received.hasRemaining();
        });
        assertThat(received.flip().mismatch(ByteBuffer.wrap(sent))).isEqualTo(-1);
        assertThat(server.statistics()).containsEntry("buffersInUse", 0L);
    }

    @Test
    void aResetARefusalAndAClosedWorkerAreEachReported() {
        Listener gone = newWorker(OPEN).listen(ANY_PORT, _ -> {});
        gone.close();
        assertThat(connectPlain(gone.address()).status()).isEqualTo(Status.CONNECTION_REFUSED);

        PlainSocket client = connectPlain(listen(OPEN, SHORT));
        until(() -> !accepted.isEmpty());
        client.setOption(StandardSocketOptions.SO_LINGER, 0);
        client.close();
        assertThatThrownBy(() -> until(() -> read(accepted.getFirst(), ByteBuffer.allocate(1)) != 0))
                .cause()
                .isInstanceOf(SocketException.class)
                .hasMessageContaining("reset");

        server.close();
        assertThatThrownBy(() -> accepted.getFirst().read(ByteBuffer.allocate(1)))
                .isInstanceOf(ClosedChannelException.class);
    }
}
