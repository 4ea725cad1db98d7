package dev.weft.jucx;

import static dev.weft.jucx.Outcomes.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.openucx.jucx.UcxCallback;
import org.openucx.jucx.UcxException;
import org.openucx.jucx.ucp.UcpEndpointParams;
import org.openucx.jucx.ucp.UcpListener;
import org.openucx.jucx.ucp.UcpListenerParams;
import org.openucx.jucx.ucp.UcpRequest;
import org.openucx.jucx.ucp.UcpWorker;
import org.openucx.jucx.ucp.UcpWorkerParams;
import org.openucx.jucx.ucs.UcsConstants.STATUS;

class CallbackTest {
    private final Pair pair = new Pair("sm");
    private final Outcomes outcomes = new Outcomes();

    @AfterEach
    void close() {
        pair.close();
    }

    @Test
    void anOperationThatEndsAtOnceRunsItsCallbackBeforeReturning() throws Exception {
        pair.finish(pair.endpoint.flushNonBlocking(null));
        UcpRequest send = pair.endpoint.sendTaggedNonBlocking(Pair.word(1), 5, outcomes);
        assertThat(outcomes.statuses).containsExactly(STATUS.UCS_OK);
        assertThat(send.getNativeId()).isNull();
    }

    @Test
    void aTruncatedReceiveThatEndsAtOnceAlsoThrows() throws Exception {
        pair.endpoint.sendTaggedNonBlocking(Pair.random(100), 5, null);
        Pair.until(() -> pair.far.tagProbeNonBlocking(5, -1, false) != null, pair.near, pair.far);
        assertFails(STATUS.UCS_ERR_MESSAGE_TRUNCATED, () -> pair.far.recvTaggedNonBlocking(Pair.word(0), outcomes));
        assertThat(outcomes.statuses).containsExactly(STATUS.UCS_ERR_MESSAGE_TRUNCATED);
    }

    @Test
    void progressThrowsWhatACallbackThrewAndLosesNoOther() throws Exception {
        UcpRequest first = pair.far.recvTaggedNonBlocking(Pair.word(0), new UcxCallback());
        UcpRequest second = pair.far.recvTaggedNonBlocking(Pair.word(0), outcomes);
        pair.far.cancelRequest(first);
        pair.far.cancelRequest(second);
        assertThatThrownBy(pair.far::progress).isInstanceOf(UcxException.class).hasMessage("Request canceled");
        pair.finish(second);
        assertThat(outcomes.statuses).containsExactly(STATUS.UCS_ERR_CANCELED);
        assertThatThrownBy(() -> pair.far.cancelRequest(second)).isInstanceOf(UcxException.class);
    }

    @Test
    void aCallbackMayMakeProgressAndStartOperations() throws Exception {
        ByteBuffer inner = Pair.word(0);
        UcpRequest outer = pair.far.recvTaggedNonBlocking(Pair.word(0), 1, -1, new UcxCallback() {
            @Override
            public void onSuccess(UcpRequest request) {
                pair.endpoint.sendTaggedNonBlocking(Pair.word(22), 2, null);
                assertThatCode(() -> pair.finish(pair.far.recvTaggedNonBlocking(inner, null)))
                        .doesNotThrowAnyException();
            }
        });
        pair.endpoint.sendTaggedNonBlocking(Pair.word(11), 1, null);
        pair.finish(outer);
        assertThat(outer.getSenderTag()).isEqualTo(1);
        assertThat(inner.getLong(0)).isEqualTo(22);
    }

    @Test
    void closingAWorkerCancelsRequestsWithoutTheirCallbacks() {
        UcpRequest receive = pair.far.recvTaggedNonBlocking(Pair.word(0), outcomes);
        pair.far.close();
        assertThat(receive.getStatus()).isEqualTo(STATUS.UCS_ERR_CANCELED);
        assertThat(outcomes.statuses).isEmpty();
        assertFails(STATUS.UCS_ERR_INVALID_PARAM, pair.far::progress);
        assertFails(STATUS.UCS_ERR_INVALID_PARAM, () -> pair.far.recvTaggedNonBlocking(Pair.word(0), null));
    }

    @Test
    void aForcedCloseCompletesWithWhatItCancels() throws Exception {
        pair.endpoint.recvStreamNonBlocking(Pair.word(0), 0, outcomes);
        assertThat(pair.finish(pair.endpoint.closeNonBlockingForce())).isZero();
        assertThat(outcomes.statuses).containsExactly(STATUS.UCS_ERR_CANCELED);
    }

    @Test
    void aFlushAfterThePeerHasClosedFails() throws Exception {
        pair.finish(pair.endpoint.flushNonBlocking(null));
        pair.far.close();
        pair.endpoint.sendTaggedNonBlocking(Pair.word(1), null);
        pair.near.progressRequest(pair.endpoint.flushNonBlocking(outcomes));
        assertThat(outcomes.statuses).containsExactly(STATUS.UCS_ERR_CONNECTION_RESET);
        assertFails(STATUS.UCS_ERR_CONNECTION_RESET, () -> pair.endpoint.sendTaggedNonBlocking(Pair.word(1), null));
    }

    @Test
    void withoutAHandlerProgressThrowsARejection() {
        List<String> clients = new ArrayList<>();
        UcpListener listener = pair.far.newListener(new UcpListenerParams()
                .setSockAddr(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .setConnectionHandler(client -> {
                    clients.add(client.getClientId() + " at "
                            + client.getClientAddress().getHostString());
                    client.reject();
                }));
        UcpWorker caller = pair.nearContext.newWorker(new UcpWorkerParams().setClientId(77));
        caller.newEndpoint(new UcpEndpointParams()
                .setSocketAddress(listener.getAddress())
                .setLocalSocketAddress(new InetSocketAddress("127.0.0.7", 0))
                .sendClientId());
        assertFails(STATUS.UCS_ERR_REJECTED, () -> Pair.until(() -> false, caller, pair.far));
        assertThat(clients).containsExactly("77 at 127.0.0.7");
    }

    @Test
    void closingEverythingRightAfterSendingLosesNothing() throws Exception {
        pair.endpoint.sendTaggedNonBlocking(Pair.word(9), null);
        pair.endpoint.close();
        pair.nearContext.close();
        ByteBuffer received = Pair.word(0);
        Pair.until(pair.far.recvTaggedNonBlocking(received, null)::isCompleted, pair.far);
        assertThat(received.getLong(0)).isEqualTo(9);
    }
}
