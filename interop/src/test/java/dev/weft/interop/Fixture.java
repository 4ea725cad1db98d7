package dev.weft.interop;

import static dev.weft.interop.peer.Answer.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Config;
import dev.weft.ConnectionRequest;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Listener;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.internal.foreign.NativeAccess;
import dev.weft.interop.peer.Answer;
import dev.weft.interop.peer.NativeEndpoint;
import dev.weft.interop.peer.NativePeer;
import dev.weft.interop.peer.Payload;
import dev.weft.interop.peer.Release;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** A Weft worker and a native peer, which live for one test case. */
final class Fixture {
    /** The two ends of a connection. */
    record EndpointPair(Endpoint ours, NativeEndpoint theirs) {}

    /** Where the two sides listen, and the command prefix that starts the peer on its host. */
    record Network(InetAddress ourHost, InetAddress theirHost, List<String> launcher) {
        /** On the portable path, Weft cannot prove to native UCX that their loopback is the same, so it uses another device. */
        static final Network LOOPBACK = loopback(NativeAccess.AVAILABLE ? "127.0.0.1" : "203.0.113.1");

        static Network loopback(String host) {
            return new Network(InetAddress.ofLiteral(host), InetAddress.ofLiteral(host), List.of());
        }
    }

    private static final long HELLO_TAG = 0x6772656574L;
    private static final Pattern WARNING = Pattern.compile("UCX +(WARN|ERROR|FATAL)");

    final Setup setup;
    final Context context;
    final Worker worker;
    final NativePeer peer;

    private final Network network;
    private final Queue<ConnectionRequest> connectionRequests = new ArrayDeque<>();
    private Listener ourListener;
    private InetSocketAddress theirListener;
    private String tolerated = "(?!)";

    private Fixture(Setup setup, Network network, Context context) {
        this.setup = setup;
        this.network = network;
        this.context = context;
        this.worker = context.newWorker();
        this.peer = NativePeer.launch(setup.release(), network.launcher(), setup.nativeSettings(), worker);
    }

    static void run(Setup setup, Consumer<Fixture> script) {
        run(setup, Network.LOOPBACK, script);
    }

    /** Runs a case, which also fails if native UCX logged a warning or an error. */
    static void run(Setup setup, Network network, Consumer<Fixture> script) {
        requirePrivateNetwork();
        Config config = Config.defaults();
        for (Map.Entry<String, String> setting : setup.settings().entrySet()) {
            config = config.with(setting.getKey(), setting.getValue());
        }
        try (Context context = Context.open(config)) {
            Fixture fixture = new Fixture(setup, network, context);
            try (NativePeer peer = fixture.peer) {
                try {
                    script.accept(fixture);
                } catch (RuntimeException | AssertionError failure) {
                    throw new AssertionError(setup + ": " + failure + "\nThe peer's log:\n" + peer.log(), failure);
                }
                assertThat(peer.log().lines().filter(WARNING.asPredicate()))
                        .as("complaints with %s", setup)
                        .allMatch(Pattern.compile(fixture.tolerated).asPredicate());
            }
        }
    }

    static void requirePrivateNetwork() {
        assertThat(System.getenv("IN_PRIVATE_NETWORK"))
                .as("these tests use every network device, so run them with -Pall, which gives them a namespace")
                .isNotNull();
    }

    /** Lets native UCX log warnings and errors that match this regular expression. */
    void tolerate(String warning) {
        tolerated += "|" + warning;
    }

    /** Connects. UCX 1.13.1 can abort on a rendezvous that it starts during a listener's wire-up, so that is awaited. */
    EndpointPair connect() {
        EndpointPair pair = startConnecting();
        if (setup.release() == Release.UCX_1_13 && setup.way().byListener()) {
            pair.ours().flush().await(TIMEOUT);
        }
        return pair;
    }

    /** Makes a new connection in the setup's way. It may not be wired up yet. */
    EndpointPair startConnecting() {
        return switch (setup.way()) {
            case WEFT_LISTENS -> {
                NativeEndpoint theirs = peer.connect(ourListener(), setup.peerMode());
                yield new EndpointPair(worker.accept(nextConnectionRequest()), theirs);
            }
            case NATIVE_LISTENS ->
                new EndpointPair(worker.connect(theirListener(), setup.options()), peer.accept(setup.peerMode()));
            case WEFT_FIRST -> {
                Endpoint ours = worker.connect(peer.address(), setup.options());
                deliver(ours, Payload.of(1), HELLO_TAG);
                yield new EndpointPair(ours, peer.connect(worker.address(), setup.peerMode()));
            }
            case NATIVE_FIRST -> {
                NativeEndpoint theirs = peer.connect(worker.address(), setup.peerMode());
                deliver(theirs, Payload.of(1), HELLO_TAG);
                yield new EndpointPair(worker.connect(peer.address(), setup.options()), theirs);
            }
        };
    }

    /** Makes a connection whose ends know each other. */
    EndpointPair connectFully() {
        EndpointPair pair = connect();
        assertPaired(pair);
        return pair;
    }

    InetSocketAddress ourListener() {
        if (ourListener == null) {
            ourListener = worker.listen(new InetSocketAddress(network.ourHost(), 0), connectionRequests::add);
        }
        return ourListener.address();
    }

    InetSocketAddress theirListener() {
        if (theirListener == null) {
            theirListener = peer.listen(network.theirHost());
        }
        return theirListener;
    }

    ConnectionRequest nextConnectionRequest() {
        await("a connection request", () -> !connectionRequests.isEmpty());
        return connectionRequests.remove();
    }

    /** Asserts that the two ends belong together: a stream, unlike a tag, is bound to an endpoint. */
    void assertPaired(EndpointPair pair) {
        stream(pair, Payload.of(16), Payload.of(17));
    }

    /** Sends stream bytes in both directions at once. */
    void stream(EndpointPair pair, Payload out, Payload in) {
        MemorySegment buffer = in.newBuffer();
        Request received = pair.ours().stream().receiveFully(buffer);
        Request sent = pair.ours().stream().send(out.bytes());
        Answer theirSend = pair.theirs().sendStream(in);
        pair.theirs().receiveStream(out).assertGot(out);
        assertReceived(received, in, buffer);
        sent.await(TIMEOUT);
        theirSend.assertOk();
    }

    /** Sends a tagged message to the peer, which checks it. */
    void deliver(Endpoint from, Payload payload, long tag) {
        Request sent = from.send(payload.bytes(), tag);
        peer.receive(payload, tag).assertGot(payload);
        sent.await(TIMEOUT);
    }

    /** Has the peer send a tagged message, and checks it. */
    void deliver(NativeEndpoint from, Payload payload, long tag) {
        Answer sent = from.send(payload, tag);
        receive(payload, tag);
        sent.assertOk();
    }

    /** Receives a tagged message, and checks it. */
    void receive(Payload payload, long tag) {
        MemorySegment buffer = payload.newBuffer();
        assertReceived(worker.receive(buffer, tag), payload, buffer);
    }

    /** Waits until a message with this tag is there to receive, and returns its length. */
    long awaitMessage(long tag) {
        Request result = worker.newRequest();
        await("a message with tag " + tag, () -> worker.probe(tag, Worker.MASK_EXACT, result));
        return result.length();
    }

    Status awaitEnd(Endpoint endpoint) {
        await("the endpoint's end", () -> endpoint.status().code() < 0);
        return endpoint.status();
    }

    void await(String what, BooleanSupplier condition) {
        assertThat(worker.await(condition, TIMEOUT)).as(what).isTrue();
    }

    static void assertReceived(Request request, Payload payload, MemorySegment buffer) {
        assertThat(outcome(request)).as("the receipt of %s", payload).isEqualTo(Status.OK);
        assertThat(request.length()).isEqualTo(payload.length());
        payload.assertIn(buffer);
    }

    /** Returns how a request ends, or that it is still in progress after a long wait. */
    static Status outcome(Request request) {
        request.awaitDone(TIMEOUT);
        return request.status();
    }
}
