package dev.weft.jucx;

import static dev.weft.jucx.WorkerPair.progressUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.openucx.jucx.UcxCallback;
import org.openucx.jucx.UcxException;
import org.openucx.jucx.ucp.UcpContext;
import org.openucx.jucx.ucp.UcpEndpoint;
import org.openucx.jucx.ucp.UcpEndpointParams;
import org.openucx.jucx.ucp.UcpListenerParams;
import org.openucx.jucx.ucp.UcpParams;
import org.openucx.jucx.ucp.UcpRequest;
import org.openucx.jucx.ucp.UcpWorker;
import org.openucx.jucx.ucp.UcpWorkerParams;
import org.openucx.jucx.ucs.UcsConstants.STATUS;

/** A JUCX program needs only the setting. */
class SecurityTest {
    private static final String REJECTED = "Operation rejected by remote peer (authentication failed: ";

    private final String secret = UUID.randomUUID().toString();
    private final List<UcpContext> contexts = new ArrayList<>();
    private final List<UcpEndpoint> accepted = new ArrayList<>();

    @AfterEach
    void closeContexts() {
        contexts.forEach(UcpContext::close);
    }

    @ParameterizedTest
    @CsvSource({"tcp,true", "tcp,false", "mailbox,true", "mailbox,false"})
    void peersWithTheSecretTalk(String transport, boolean byListener) throws Exception {
        UcpWorker server = newWorker(transport, secret);
        UcpWorker client = newWorker(transport, secret);
        ByteBuffer sent = WorkerPair.random(300_000);
        ByteBuffer received = ByteBuffer.allocateDirect(sent.capacity());

        UcpRequest receive = server.recvTaggedNonBlocking(received, 1, -1, null);
        UcpRequest send = client.newEndpoint(pathTo(server, byListener)).sendTaggedNonBlocking(sent, 1, null);
        progressUntil(() -> send.isCompleted() && receive.isCompleted(), client, server);

        assertThat(received.clear()).isEqualTo(sent.clear());
    }

    @ParameterizedTest
    @CsvSource({
        "tcp,true,another-secret-of-enough-length,do not have the same secret",
        "tcp,false,another-secret-of-enough-length,do not have the same secret",
        "mailbox,false,another-secret-of-enough-length,do not have the same secret",
        "tcp,true,none,this end lacks WEFT_SECRET",
        "tcp,false,none,this end lacks WEFT_SECRET"
    })
    void aStrangersHandlerAndCallbackLearnWhy(String transport, boolean byListener, String other, String cause)
            throws Exception {
        UcpWorker server = newWorker(transport, secret);
        UcpWorker client = newWorker(transport, other);
        List<String> errors = new ArrayList<>();

        client.newEndpoint(pathTo(server, byListener)
                        .setErrorHandler((_, status, message) -> errors.add(status + " " + message)))
                .sendTaggedNonBlocking(WorkerPair.longBuffer(1), 1, new UcxCallback() {
                    @Override
                    public void onError(int status, String message) {
                        errors.add(status + " " + message);
                    }
                });
        progressUntil(() -> errors.size() == 2, client, server);

        assertThat(errors)
                .allSatisfy(error -> assertThat(error)
                        .startsWith(STATUS.UCS_ERR_REJECTED + " " + REJECTED)
                        .contains(cause)
                        .doesNotContain(secret, other));
        assertThat(accepted).isEmpty();
        assertThat(server.tagProbeNonBlocking(1, -1, false)).isNull();
    }

    @Test
    void withoutAHandlerProgressThrows() {
        UcpWorker server = newWorker("tcp", secret);
        UcpWorker client = newWorker("tcp", UUID.randomUUID().toString());
        client.newEndpoint(pathTo(server, true));

        assertThatThrownBy(() -> progressUntil(() -> false, client, server))
                .hasMessageContaining(REJECTED)
                .isInstanceOfSatisfying(
                        UcxException.class,
                        thrown -> assertThat(thrown.getStatus()).isEqualTo(STATUS.UCS_ERR_REJECTED));
    }

    @ParameterizedTest
    @ValueSource(strings = {"SECERT", "UCX_SECRET", "WEFT_SECRETS", "SECRET_FIEL", "WEFT_SECRET_FILE"})
    void aSecretUnderTheWrongKeyIsAnErrorThatDoesNotShowIt(String key) {
        UcpParams params = new UcpParams().setConfig(key, secret);

        assertThatThrownBy(() -> contexts.add(new UcpContext(params)))
                .isInstanceOf(UcxException.class)
                .cause()
                .hasMessageContaining("WEFT_SECRET")
                .hasMessageNotContaining(secret);
    }

    @Test
    void aShortSecretIsRefusedAndNoObjectShowsAGoodOne() {
        assertThatThrownBy(() -> newWorker("tcp", "sesame"))
                .isInstanceOf(UcxException.class)
                .cause()
                .hasMessageContaining("too short")
                .hasMessageNotContaining("sesame");

        UcpWorker worker = newWorker("tcp", secret);
        UcpEndpoint endpoint = worker.newEndpoint(pathTo(worker, false));
        assertThat(List.of(new UcpParams().setConfig("WEFT_SECRET", secret), contexts, worker, endpoint)
                        .toString())
                .doesNotContain(secret);
    }

    private UcpWorker newWorker(String transport, String itsSecret) {
        contexts.add(new UcpContext(new UcpParams().setConfig("TLS", transport).setConfig("WEFT_SECRET", itsSecret)));
        return contexts.getLast().newWorker(new UcpWorkerParams());
    }

    private UcpEndpointParams pathTo(UcpWorker server, boolean byListener) {
        if (!byListener) {
            return new UcpEndpointParams().setUcpAddress(server.getAddress());
        }
        UcpListenerParams listening = new UcpListenerParams()
                .setSockAddr(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .setConnectionHandler(request ->
                        accepted.add(server.newEndpoint(new UcpEndpointParams().setConnectionRequest(request))));
        return new UcpEndpointParams()
                .setSocketAddress(server.newListener(listening).getAddress());
    }
}
