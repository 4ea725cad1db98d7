package dev.weft.netty;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.TlsOptions;
import dev.weft.Worker;
import dev.weft.netty.example.NettyEngines;
import io.netty.handler.ssl.OpenSsl;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.netty.pkitesting.X509Bundle;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.ReferenceCounted;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import javax.net.ssl.SSLEngine;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Weft's own TLS on BoringSSL's engine, at either end or both. Every case ends with all engines released. */
@ParameterizedClass(name = "{0} to {1}")
@CsvSource({"OPENSSL,OPENSSL", "OPENSSL_REFCNT,OPENSSL_REFCNT", "OPENSSL_REFCNT,JDK", "JDK,OPENSSL_REFCNT"})
@ExtendWith(LeakCheck.class)
class BoringSslTest {
    private static final String HOST = "127.0.0.1";
    private static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("weft.patience", 60));

    private final SslProvider clientProvider;
    private final SslProvider serverProvider;
    private final Authority authority = new Authority("ours");
    private final X509Bundle good = authority.issue("good", HOST);
    private final List<Context> contexts = new ArrayList<>();
    private final List<Worker> workers = new ArrayList<>();
    private final List<NettyEngines> sources = new ArrayList<>();
    private final List<Endpoint> accepted = new ArrayList<>();
    private final List<SSLEngine> made = new CopyOnWriteArrayList<>();
    private final List<SSLEngine> released = new CopyOnWriteArrayList<>();

    /** Notes what becomes of each engine. */
    private final class Watched implements TlsOptions.EngineSource {
        private final NettyEngines source;

        Watched(NettyEngines source) {
            this.source = source;
        }

        @Override
        public SSLEngine newClientEngine(String host, int port) {
            return note(source.newClientEngine(host, port));
        }

        @Override
        public SSLEngine newServerEngine() {
            return note(source.newServerEngine());
        }

        private SSLEngine note(SSLEngine engine) {
            made.add(engine);
            return engine;
        }

        @Override
        public void release(SSLEngine engine) {
            try {
                source.release(engine);
            } finally {
                released.add(engine);
            }
        }
    }

    BoringSslTest(SslProvider clientProvider, SslProvider serverProvider) throws Exception {
        this.clientProvider = clientProvider;
        this.serverProvider = serverProvider;
    }

    @BeforeAll
    static void loadLibrary() {
        OpenSsl.ensureAvailability();
        assertThat(OpenSsl.versionString()).contains("BoringSSL");
    }

    @AfterEach
    void releasesEachEngineOnce() {
        contexts.forEach(Context::close);
        workers.clear();
        // A helper thread that is in the middle of a handshake releases its engine afterwards.
        await(() -> released.size() >= made.size());
        assertThat(released).isNotEmpty().containsExactlyInAnyOrderElementsOf(made);
        assertThat(made).noneMatch(engine -> engine instanceof ReferenceCounted counted && counted.refCnt() > 0);
        for (NettyEngines source : sources) {
            ReferenceCountUtil.release(source.client());
            ReferenceCountUtil.release(source.server());
        }
    }

    @Test
    void messagesOfEverySizeArrive() throws Exception {
        X509Bundle other = authority.issue("other", HOST);
        Worker server = newWorker(serverProvider, good, "tcp");
        Worker client = newWorker(clientProvider, other, "tcp");
        Endpoint outward = client.connect(listen(server));
        await(() -> !accepted.isEmpty() || outward.status().code() < 0);
        assertThat(accepted).as("after %s", outward.status()).hasSize(1);

        for (int length : new int[] {0, 1, 8, 1000, 16_383, 16_384, 16_385, 100_001, 5 << 20}) {
            deliver(outward, server, length);
            deliver(accepted.getFirst(), client, length);
        }

        assertThat(outward.peerCertificates()).startsWith(good.getCertificate());
        assertThat(accepted.getFirst().peerCertificates()).startsWith(other.getCertificate());
        finish(outward.close());
        await(() -> released.size() == made.size());
    }

    @ParameterizedTest
    @ValueSource(strings = {"tcp", "mailbox"})
    void aWorkerAddressLeadsToItsWorker(String transport) throws Exception {
        Worker server = newWorker(serverProvider, good, transport);
        Endpoint endpoint = newWorker(clientProvider, good, transport).connect(server.address());

        deliver(endpoint, server, 100_001);

        assertThat(endpoint.lanes()).containsExactly(transport);
        assertThat(endpoint.peerCertificates()).startsWith(good.getCertificate());
    }

    @Test
    void aServerForAnotherHostIsRefused() throws Exception {
        assertRefused(good, authority.issue("elsewhere", "127.0.0.2"), "its certificate is for another host name");
    }

    @Test
    void anUntrustedServerIsRefused() throws Exception {
        assertRefused(good, new Authority("theirs").issue("stranger", HOST), "no certificate that this end trusts");
    }

    @Test
    void anUntrustedClientIsRefused() throws Exception {
        assertRefused(
                new Authority("theirs").issue("stranger", HOST),
                good,
                "refused this end's certificate as untrusted|no certificate from an issuer");
    }

    @Test
    void anExpiredServerIsRefused() throws Exception {
        assertRefused(good, authority.issueExpired("old", HOST), "its certificate has expired");
    }

    @Test
    void anExpiredClientIsRefused() throws Exception {
        // The JDK's alert does not tell an expired certificate from an untrusted one.
        String cause = serverProvider == SslProvider.JDK ? "out of date" : "this end's certificate has expired";
        assertRefused(authority.issueExpired("old", HOST), good, cause);
    }

    /** BoringSSL never changes its keys unasked, and the JDK reads its limit once in a process. */
    static final class PastTheKeyLimit {
        public static void main(String[] arguments) throws Exception {
            java.security.Security.setProperty("jdk.tls.keyLimits", "AES/GCM/NoPadding KeyUpdate 2^26");
            BoringSslTest test = new BoringSslTest(SslProvider.OPENSSL, SslProvider.JDK);
            Worker server = test.newWorker(test.serverProvider, test.good, "tcp");
            Endpoint endpoint =
                    test.newWorker(test.clientProvider, test.good, "tcp").connect(test.listen(server));
            for (int message = 0; message < 8; message++) {
                test.deliver(endpoint, server, 20 << 20);
            }
        }
    }

    private void assertRefused(X509Bundle client, X509Bundle server, String cause) throws Exception {
        InetSocketAddress listener = listen(newWorker(serverProvider, server, "tcp"));
        Endpoint endpoint = newWorker(clientProvider, client, "tcp").connect(listener);

        await(() -> !endpoint.status().equals(Status.IN_PROGRESS));

        assertThat(endpoint.status()).isEqualTo(Status.AUTHENTICATION_FAILED);
        assertThat(endpoint.status().detail()).containsPattern(cause);
        assertThat(accepted).isEmpty();
        await(() -> released.size() == made.size());
    }

    private Worker newWorker(SslProvider provider, X509Bundle identity, String transport) throws Exception {
        sources.add(new NettyEngines(
                SslContextBuilder.forClient()
                        .keyManager(identity.toKeyManagerFactory())
                        .trustManager(authority.trust())
                        .sslProvider(provider)
                        .build(),
                SslContextBuilder.forServer(identity.toKeyManagerFactory())
                        .trustManager(authority.trust())
                        .sslProvider(provider)
                        .build()));
        TlsOptions options = TlsOptions.of(new Watched(sources.getLast()));
        contexts.add(
                Context.open(Config.fromEnvironment().with("UCX_TLS", transport).withTls(options)));
        workers.add(contexts.getLast().newWorker());
        return workers.getLast();
    }

    private InetSocketAddress listen(Worker server) {
        InetSocketAddress anyPort = new InetSocketAddress(InetAddress.ofLiteral(HOST), 0);
        return server.listen(anyPort, request -> accepted.add(server.accept(request)))
                .address();
    }

    /** Sends from the heap into native memory, since an engine treats the two differently. */
    private void deliver(Endpoint from, Worker to, int length) {
        MemorySegment sent = MemorySegment.ofArray(ChannelPair.randomBytes(length));
        MemorySegment received = Arena.ofAuto().allocate(length);
        Request receive = to.receive(received, length);
        finish(from.send(sent, length));
        finish(receive);
        assertThat(received.mismatch(sent))
                .as("the first wrong byte of %d", length)
                .isEqualTo(-1);
    }

    private void finish(Request request) {
        await(request::isDone);
        assertThat(request.status()).isEqualTo(Status.OK);
    }

    @SuppressWarnings("ThreadPriorityCheck")
    private void await(BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > PATIENCE.toNanos()) {
                throw new AssertionError("the condition never held");
            }
            workers.forEach(Worker::progress);
            Thread.yield();
        }
    }
}
