package dev.weft.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Config;
import dev.weft.Endpoint;
import dev.weft.Listener;
import dev.weft.Status;
import dev.weft.TlsOptions;
import dev.weft.Worker;
import dev.weft.WorkerAddress;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.AddressFormat;
import dev.weft.internal.wire.WeftEntry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLServerSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Who is refused, and what each end is told. The server tells its log. */
class RefusalTest extends Peers {
    private static final String OUT_OF_DATE = "its certificate has expired, or is not valid yet";
    private static final String REFUSED = "refused this end's certificate";
    private static final String UNTRUSTED = "no certificate that this end trusts";
    private static final String NOT_THE_SAME = "do not have the same secret";

    private static Arguments refusal(
            String name, Config client, Config server, String clientReads, String serverReads) {
        return Arguments.of(name, client, server, clientReads, serverReads);
    }

    static Stream<Arguments> theMessagesNameTheCause() {
        Config good = with(Identity.SERVER.context());
        Config expired =
                with(Identity.AUTHORITY.issue("expired", -2, -1, "127.0.0.1").context());
        Config early = with(Identity.AUTHORITY.issue("early", 1, 2, "127.0.0.1").context());
        Config untrusted = with(Identity.selfSigned("other", -1, 1)
                .issue("untrusted", -1, 1, "127.0.0.1")
                .context());
        Config missing = with(Identity.context(null, Identity.trusting(Identity.AUTHORITY)));
        Identity old = Identity.selfSigned("pinned", -2, -1);
        Config pinned = with(old.context());
        Config pinning = with(Identity.context(Identity.SERVER, Identity.trusting(old)));
        return Stream.of(
                        refusal(
                                "wrong secret",
                                PLAIN.with("WEFT_SECRET", OTHER_SECRET),
                                SECURED,
                                NOT_THE_SAME,
                                NOT_THE_SAME),
                        refusal("certificate for secret", good, SECURED, "uses a secret", NOT_THE_SAME),
                        refusal("secret for certificate", SECURED, good, NOT_THE_SAME, REFUSED),
                        refusal("expired client", expired, good, "out of date|expired", OUT_OF_DATE),
                        refusal("expired server", good, expired, OUT_OF_DATE, "out of date|expired"),
                        refusal("early client", early, good, "out of date|not valid yet", OUT_OF_DATE),
                        refusal("early server", good, early, OUT_OF_DATE, "out of date|not valid yet"),
                        refusal(
                                "expired client in the trust store",
                                pinned,
                                pinning,
                                "this end's certificate has expired",
                                OUT_OF_DATE),
                        refusal("expired server in the trust store", pinning, pinned, OUT_OF_DATE, ""),
                        refusal("untrusted client", untrusted, good, REFUSED, UNTRUSTED),
                        refusal("untrusted server", good, untrusted, UNTRUSTED, REFUSED),
                        refusal("client without certificate", missing, good, "this end has no certificate", UNTRUSTED),
                        refusal(
                                "server without certificate",
                                good,
                                missing,
                                "it has no certificate",
                                "this end has no certificate"))
                .flatMap(row -> Stream.of(Way.LISTENER_MAILBOX, Way.ADDRESS_TCP, Way.ADDRESS_MAILBOX)
                        .map(way -> Arguments.of(Stream.concat(Stream.of(way), Stream.of(row.get()))
                                .toArray())));
    }

    @ParameterizedTest(name = "{1}, {0}")
    @MethodSource
    void theMessagesNameTheCause(
            Way way, String name, Config clientConfig, Config serverConfig, String clientReads, String serverReads) {
        Worker server = worker(serverConfig, way);

        Status status = refusalOf(startConnecting(worker(clientConfig, way), server, way), server);

        assertThat(status).as(name).isEqualTo(Status.AUTHENTICATION_FAILED);
        assertThat(status.detail()).containsPattern(clientReads);
        if (!serverReads.isEmpty()) {
            assertThat(logged("Refused a connection")).containsPattern(serverReads);
        }
        assertThat(requests).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void anEndWithoutSecurityIsNamed(Way way) {
        Worker plain = worker(PLAIN, way);
        Worker secured = worker(SECURED, way);

        Status ofPlain = refusalOf(startConnecting(plain, secured, way), secured);
        Status ofSecured = refusalOf(startConnecting(secured, plain, way), plain);

        assertThat(List.of(ofPlain, ofSecured)).containsOnly(Status.AUTHENTICATION_FAILED);
        assertThat(ofPlain.detail()).contains("is secured, and this end lacks WEFT_SECRET");
        assertThat(ofSecured.detail()).contains("lacks WEFT_SECRET").doesNotContain("this end lacks");
        if (way.listens) {
            logged("does not use TLS, which this end requires");
            logged("uses TLS, and this end lacks WEFT_SECRET");
        }
        assertThat(requests).isEmpty();
    }

    /** Otherwise only the client's own word would say that it is secured. */
    @Test
    void aSecuredWorkerAcceptsNoClientOfAnUnsecuredListener() {
        Worker secured = worker(SECURED);
        Listener listener = worker(PLAIN).listen(ANY_PORT, request -> accepted.add(secured.accept(request)));
        worker(PLAIN).connect(listener.address());

        until(() -> !accepted.isEmpty());

        assertThat(accepted.getFirst().status()).isEqualTo(Status.AUTHENTICATION_FAILED);
        assertThat(accepted.getFirst().status().detail()).contains("the listener");
    }

    /** A worker's address is not authenticated, so what it says of security must decide nothing. */
    @ParameterizedTest
    @EnumSource(names = {"ADDRESS_TCP", "ADDRESS_MAILBOX"})
    void anAddressThatLiesAboutSecurityDowngradesNothing(Way way) {
        Worker plain = worker(PLAIN, way);
        Worker secured = worker(SECURED, way);

        refusalOf(plain.connect(posingAsTheOpposite(secured)), secured);
        refusalOf(secured.connect(posingAsTheOpposite(plain)), plain);

        logged("lacks WEFT_SECRET");
    }

    private static WorkerAddress posingAsTheOpposite(Worker worker) {
        Address real = AddressFormat.parseWorker(worker.address().toBytes());
        WeftEntry own = real.weft();
        WeftEntry claimed = new WeftEntry(
                own.uuid(),
                own.frameLimit(),
                own.controlCarriesData(),
                own.features(),
                own.sequence(),
                !own.secured(),
                false,
                own.token());
        return WorkerAddress.of(AddressFormat.packWorker(new Address(real.uuid(), 0, real.entries(), claimed)));
    }

    @ParameterizedTest
    @EnumSource(names = {"LISTENER_TCP", "LISTENER_MAILBOX", "ADDRESS_TCP"})
    void aServerMustHaveACertificateForItsHostUnlessThatCheckIsOff(Way way) {
        Worker server = worker(
                with(Identity.AUTHORITY.issue("elsewhere", -1, 1, "127.0.0.9").context()), way);
        TlsOptions options = TlsOptions.of(Identity.CLIENT.context());
        Worker lenient = worker(PLAIN.withTls(options.withHostNameCheck(false)), way);
        InetSocketAddress listener = listen(server);
        // This leaves a session in the shared context, which the next client must not resume unchecked.
        exchange(way.listens ? lenient.connect(listener) : lenient.connect(server.address()), server);
        Worker strict = worker(PLAIN.withTls(options), way);

        Status status = refusalOf(way.listens ? strict.connect(listener) : strict.connect(server.address()), server);

        assertThat(status).isEqualTo(Status.AUTHENTICATION_FAILED);
        assertThat(status.detail()).contains("its certificate is for another host name");
        assertThat(logged("Refused a connection")).contains("another host name");
    }

    @Test
    void theHostNameIsTheOneThatWasGiven() throws IOException {
        Worker server = worker(
                with(Identity.AUTHORITY.issue("named", -1, 1, "right.test").context()));
        Worker client = worker(with(Identity.CLIENT.context()));
        int port = listen(server).getPort();
        byte[] loopback = ANY_PORT.getAddress().getAddress();

        exchange(client.connect(new InetSocketAddress(InetAddress.getByAddress("right.test", loopback), port)), server);
        Endpoint wrong = client.connect(new InetSocketAddress(InetAddress.getByAddress("wrong.test", loopback), port));

        assertThat(refusalOf(wrong, server).detail()).contains("another host name", "wrong.test");
    }

    @Test
    void tls12IsRefusedWhateverTheEnginesAllow() throws IOException {
        Engines engines = new Engines(Identity.SERVER.context());
        engines.onNew = engine -> engine.setEnabledProtocols(new String[] {"TLSv1.2"});
        Worker worker = worker(engines.config());
        SSLEngine old = Identity.CLIENT.context().createSSLEngine();
        old.setUseClientMode(true);
        old.setEnabledProtocols(new String[] {"TLSv1.2"});
        ByteBuffer hello = ByteBuffer.allocate(1 << 16);
        old.wrap(ByteBuffer.allocate(0), hello);

        SocketChannel oldClient = stranger(2, listen(worker));
        oldClient.write(hello.flip());
        until(() -> isClosed(oldClient));
        assertThat(logged("127.0.0.2")).contains("do not both use TLS 1.3");

        SSLServerSocket oldServer = own((SSLServerSocket)
                Identity.SERVER.context().getServerSocketFactory().createServerSocket(0, 1, ANY_PORT.getAddress()));
        oldServer.setEnabledProtocols(new String[] {"TLSv1.2"});
        CompletableFuture<Void> served = CompletableFuture.runAsync(() -> assertThatThrownBy(() -> {
                    try (Socket socket = oldServer.accept()) {
                        socket.getInputStream().transferTo(new ByteArrayOutputStream());
                    }
                })
                .isInstanceOf(SSLException.class));
        Endpoint endpoint = worker.connect((InetSocketAddress) oldServer.getLocalSocketAddress());
        assertThat(refusalOf(endpoint, worker).detail()).contains("do not both use TLS 1.3");
        served.join();

        connect(worker(engines.config()), worker, Way.LISTENER_TCP);
        assertThat(engines.made.getLast().getSession().getProtocol()).isEqualTo("TLSv1.3");
    }
}
