package dev.weft.security;

import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.pattern;
import static dev.weft.testing.Payloads.word;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Completion;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Listener;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.WorkerThread;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a program learns of its peer, and whom it is given. */
class PeerIdentityTest extends Peers {
    @ParameterizedTest
    @EnumSource
    void eachEndSeesTheOthersCertificate(Way way) {
        Worker client = worker(with(Identity.CLIENT.context()), way);
        Worker server = worker(with(Identity.SERVER.context()), way);

        Pair pair = connect(client, server, way);

        assertThat(pair.toServer().peerCertificates()).containsExactly(Identity.SERVER.certificate());
        assertThat(pair.toClient().peerCertificates()).containsExactly(Identity.CLIENT.certificate());
    }

    @Test
    void theAcceptHandlerSeesTheCertificateAlsoOfAResumedSession() {
        Worker client = worker(with(Identity.CLIENT.context()));
        Worker server = worker(with(Identity.SERVER.context()));
        List<X509Certificate> seen = new ArrayList<>();
        Listener listener = server.listen(ANY_PORT, request -> {
            seen.addAll(request.peerCertificates());
            server.accept(request);
        });

        for (int round = 0; round < 3; round++) {
            Endpoint endpoint = client.connect(listener.address());
            exchange(endpoint, server);
            assertThat(endpoint.peerCertificates()).containsExactly(Identity.SERVER.certificate());
        }

        assertThat(seen).hasSize(3).containsOnly(Identity.CLIENT.certificate());
    }

    @Test
    void aSecretShowsNoCertificate() {
        Pair pair = connect(worker(SECURED), worker(SECURED), Way.LISTENER_TCP);

        assertThat(requests.getFirst().peerCertificates()).isEmpty();
        assertThat(pair.toServer().peerCertificates()).isEmpty();
    }

    /** Returns a worker whose certificate is trusted, but is not for the IP address in its worker address. */
    private Worker impostor() {
        return worker(
                with(Identity.AUTHORITY.issue("impostor", -1, 1, "127.0.0.9").context()));
    }

    @Test
    void aPeerThatConnectsFirstInAWorkersNameIsNotHandedOut() {
        Worker worker = worker(with(Identity.SERVER.context()));
        Worker impostor = impostor();
        Endpoint first = impostor.connect(worker.address());
        exchange(first, worker);

        Endpoint endpoint = worker.connect(impostor.address());

        assertThat(refusalOf(endpoint, impostor)).isEqualTo(Status.AUTHENTICATION_FAILED);
        assertThat(logged("has connected as")).contains("none of that worker's addresses [127.0.0.1]");
        until(() -> !first.status().isOk());
    }

    @Test
    void norCanItAnswerAConnectThatIsUnderWay() throws IOException {
        Worker worker = worker(with(Identity.SERVER.context()));
        Worker impostor = impostor();
        Relay silent = relayTo(dataPortOf(impostor));
        silent.toServer.editor = (_, _) -> {};
        Endpoint endpoint = worker.connect(addressThrough(silent, impostor));
        Request send = endpoint.send(word(1), 1);
        until(() -> silent.toServer.records == 1);

        refusalOf(impostor.connect(worker.address()), worker);

        assertThat(send.isDone()).isFalse();
        assertThat(endpoint.peerCertificates()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"LISTENER_TCP", "LISTENER_MAILBOX"})
    void anotherWorkerOrThreadCanAnswerARequest(Way way) {
        Engines engines = new Engines(Identity.SERVER.context());
        Context context = own(Context.open(engines.config().with("UCX_TLS", way.transports)));
        Worker client = worker(with(Identity.CLIENT.context()), way);
        InetSocketAddress listener =
                worker(context).listen(ANY_PORT, requests::add).address();
        WorkerThread other = own(WorkerThread.start(context.newWorker()));

        Endpoint rejected = client.connect(listener);
        until(() -> requests.size() == 1);
        CompletableFuture.runAsync(requests.getFirst()::reject).join();
        assertThat(refusalOf(rejected, client)).isEqualTo(Status.REJECTED);
        assertThat(engines.areAllReleased()).isTrue();

        Endpoint welcome = client.connect(listener);
        until(() -> requests.size() == 2);
        Endpoint moved = other.call(worker -> worker.accept(requests.getLast()));
        MemorySegment buffer = blank(300_000);
        CompletableFuture<Completion> receive = other.submit(worker -> worker.receive(buffer, 1));
        succeed(welcome.send(pattern(300_000, 1), 1));
        until(receive::isDone);
        assertBytes(buffer, pattern(300_000, 1));
        assertThat(other.<List<X509Certificate>>call(_ -> moved.peerCertificates()))
                .containsExactly(Identity.CLIENT.certificate());
    }
}
