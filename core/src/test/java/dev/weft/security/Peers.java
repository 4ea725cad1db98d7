package dev.weft.security;

import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.pattern;
import static dev.weft.testing.Payloads.word;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Config;
import dev.weft.ConnectionRequest;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.TlsOptions;
import dev.weft.Worker;
import dev.weft.WorkerAddress;
import dev.weft.internal.config.CapturedLog;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.AddressFormat;
import dev.weft.testing.CallbackExceptions;
import java.io.File;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Workers, relays and strangers on loopback, which the test's thread drives in turn. No socket may outlive a test. */
abstract class Peers {
    static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("weft.patience", 30));
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0);
    static final String SECRET = "only-for-tests-Vq3xN8kLw2Rz";
    static final String OTHER_SECRET = "only-for-tests-Hb7mT4pYc9Gd";
    static final Config PLAIN = Config.defaults()
            .with("UCX_NET_DEVICES", "lo")
            .with("UCX_TCP_AF_PRIO", "inet")
            .with("UCX_TLS", "tcp");
    static final Config SECURED = PLAIN.with("WEFT_SECRET", SECRET);

    /** How a client finds its server, and what carries their frames. */
    enum Way {
        LISTENER_TCP("tcp", true),
        LISTENER_MAILBOX("sm,tcp", true),
        ADDRESS_TCP("tcp", false),
        ADDRESS_MAILBOX("sm", false);

        final String transports;
        final boolean listens;

        Way(String transports, boolean listens) {
            this.transports = transports;
            this.listens = listens;
        }
    }

    record Pair(Worker client, Endpoint toServer, Worker server, Endpoint toClient) {
        Pair reversed() {
            return new Pair(server, toClient, client, toServer);
        }
    }

    final CapturedLog log = new CapturedLog();
    final List<Worker> running = new ArrayList<>();
    final List<Relay> relays = new ArrayList<>();

    /** What {@link #listen} has been asked, and what it has accepted. */
    final List<ConnectionRequest> requests = new ArrayList<>();

    final List<Endpoint> accepted = new ArrayList<>();

    private final List<AutoCloseable> owned = new ArrayList<>();
    private Set<String> socketsBefore;
    private long nextTag = 1L << 40;

    @BeforeEach
    void noteSockets() throws IOException {
        // The JDK keeps a socket of its own once it has opened its first.
        SocketChannel.open().close();
        socketsBefore = sockets();
    }

    @AfterEach
    void closeAll() throws Exception {
        running.clear();
        relays.clear();
        for (AutoCloseable resource : owned.reversed()) {
            resource.close();
        }
        log.close();
        CallbackExceptions.assertNone(log);
        assertThat(sockets()).as("open sockets").isSubsetOf(socketsBefore);
    }

    static Set<String> sockets() {
        Set<String> sockets = new HashSet<>();
        for (File link : new File("/proc/self/fd").listFiles()) {
            try {
                sockets.add(Files.readSymbolicLink(link.toPath()).toString());
            } catch (IOException closedMeanwhile) {
                // It was the listing's own.
            }
        }
        sockets.removeIf(target -> !target.startsWith("socket:"));
        return sockets;
    }

    static Config with(SSLContext context) {
        return PLAIN.withTls(TlsOptions.of(context));
    }

    <T extends AutoCloseable> T own(T resource) {
        owned.add(resource);
        return resource;
    }

    Worker worker(Config config) {
        return worker(own(Context.open(config)));
    }

    Worker worker(Config config, Way way) {
        return worker(config.with("UCX_TLS", way.transports));
    }

    Worker worker(Context context) {
        Worker worker = context.newWorker();
        running.add(worker);
        return worker;
    }

    /** Accepts every request. */
    InetSocketAddress listen(Worker server) {
        return server.listen(ANY_PORT, request -> {
                    requests.add(request);
                    accepted.add(server.accept(request));
                })
                .address();
    }

    Relay relayTo(InetSocketAddress target) throws IOException {
        Relay relay = own(new Relay(target));
        relays.add(relay);
        return relay;
    }

    /** Returns where a worker's address leads. */
    static InetSocketAddress dataPortOf(Worker worker) {
        return new InetSocketAddress(
                ANY_PORT.getAddress(),
                portIn(AddressFormat.parseWorker(worker.address().toBytes())).getChar());
    }

    /** Returns a worker's address, changed so that it leads through a relay. */
    static WorkerAddress addressThrough(Relay relay, Worker worker) {
        Address address = AddressFormat.parseWorker(worker.address().toBytes());
        portIn(address).putChar((char) relay.address().getPort());
        return WorkerAddress.of(AddressFormat.packWorker(address));
    }

    private static ByteBuffer portIn(Address address) {
        assertThat(address.entries()).hasSize(1);
        return ByteBuffer.wrap(address.entries().getFirst().address().port());
    }

    Endpoint startConnecting(Worker client, Worker server, Way way) {
        return way.listens ? client.connect(listen(server)) : client.connect(server.address());
    }

    Pair connect(Worker client, Worker server, Way way) {
        Pair pair = complete(client, startConnecting(client, server, way), server, way);
        assertThat(pair.toServer.lanes())
                .singleElement()
                .asString()
                .startsWith(way.transports.equals("tcp") ? "tcp" : "mailbox");
        return pair;
    }

    /** Waits until a connection has carried a message each way. */
    Pair complete(Worker client, Endpoint toServer, Worker server, Way way) {
        exchange(toServer, server);
        Endpoint toClient = way.listens ? accepted.getLast() : server.connect(client.address());
        exchange(toClient, client);
        return new Pair(client, toServer, server, toClient);
    }

    void exchange(Endpoint sender, Worker receiver) {
        long tag = nextTag++;
        MemorySegment buffer = blank(100);
        succeed(sender.send(pattern(100, tag), tag), sender.flush(), receiver.receive(buffer, tag));
        assertBytes(buffer, pattern(100, tag));
    }

    /** Checks that an endpoint fails, and that nothing sent on it succeeds or arrives. */
    Status refusalOf(Endpoint endpoint, Worker server) {
        long tag = nextTag++;
        fail(endpoint.send(word(1), tag), endpoint.flush());
        assertThat(server.claim(tag, Worker.MASK_EXACT)).isNull();
        return endpoint.status();
    }

    void succeed(Request... operations) {
        for (Request operation : operations) {
            until(operation::isDone);
            assertThat(operation.status()).isEqualTo(Status.OK);
        }
    }

    void fail(Request... operations) {
        for (Request operation : operations) {
            until(operation::isDone);
            assertThat(operation.status()).as("%s", operation.kind()).isNotEqualTo(Status.OK);
        }
    }

    /** Waits for a message that contains some text, and returns it. */
    String logged(String text) {
        until(() -> log.messages().stream().anyMatch(message -> message.contains(text)));
        return log.messages().stream()
                .filter(message -> message.contains(text))
                .findFirst()
                .orElseThrow();
    }

    /** Connects a plain socket from 127.0.0.{@code host}. */
    SocketChannel stranger(int host, InetSocketAddress target) throws IOException {
        SocketChannel channel = own(SocketChannel.open());
        channel.bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0." + host), 0));
        channel.connect(target);
        channel.configureBlocking(false);
        progress();
        return channel;
    }

    /** Drops what has arrived, and tells whether the peer has closed. */
    static boolean isClosed(SocketChannel channel) {
        try {
            return channel.read(ByteBuffer.allocate(512)) < 0;
        } catch (IOException reset) {
            return true;
        }
    }

    void until(BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (progress() == 0) {
                LockSupport.parkNanos(20_000);
            }
            if (System.nanoTime() - start > PATIENCE.toNanos()) {
                throw new AssertionError("waited in vain, and the log has " + log.messages());
            }
        }
    }

    int progress() {
        relays.forEach(Relay::pump);
        return running.stream().mapToInt(Worker::progress).sum();
    }
}
