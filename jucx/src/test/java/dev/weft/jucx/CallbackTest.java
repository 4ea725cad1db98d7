package dev.weft.jucx;

import static dev.weft.jucx.RecordingCallback.assertFails;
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
    private final WorkerPair pair = new WorkerPair("sm");
    private final RecordingCallback callback = new RecordingCallback();

    @AfterEach
    void close() {
        pair.close();
    }

    @Test
    void anOperationThatEndsAtOnceRunsItsCallbackBeforeReturning() throws Exception {
        pair.finish(pair.endpoint.flushNonBlocking(null));
        UcpRequest send = pair.endpoint.sendTaggedNonBlocking(WorkerPair.longBuffer(1), 5, callback);
        assertThat(callback.statuses).containsExactly(STATUS.UCS_OK);
        assertThat(send.getNativeId()).isNull();
    }

    @Test
    void aTruncatedReceiveThatEndsAtOnceAlsoThrows() throws Exception {
        pair.endpoint.sendTaggedNonBlocking(WorkerPair.random(100), 5, null);
        WorkerPair.progressUntil(() -> pair.remote.tagProbeNonBlocking(5, -1, false) != null, pair.local, pair.remote);
        assertFails(
                STATUS.UCS_ERR_MESSAGE_TRUNCATED,
                () -> pair.remote.recvTaggedNonBlocking(WorkerPair.longBuffer(0), callback));
        assertThat(callback.statuses).containsExactly(STATUS.UCS_ERR_MESSAGE_TRUNCATED);
    }

    @Test
    void progressThrowsWhatACallbackThrewAndLosesNoOther() throws Exception {
        UcpRequest first = pair.remote.recvTaggedNonBlocking(WorkerPair.longBuffer(0), new UcxCallback());
        UcpRequest second = pair.remote.recvTaggedNonBlocking(WorkerPair.longBuffer(0), callback);
        pair.remote.cancelRequest(first);
        pair.remote.cancelRequest(second);
        assertThatThrownBy(pair.remote::progress)
                .isInstanceOf(UcxException.class)
                .hasMessage("Request canceled");
        pair.finish(second);
        assertThat(callback.statuses).containsExactly(STATUS.UCS_ERR_CANCELED);
        assertThatThrownBy(() -> pair.remote.cancelRequest(second)).isInstanceOf(UcxException.class);
    }

    @Test
    void aCallbackMayMakeProgressAndStartOperations() throws Exception {
        ByteBuffer inner = WorkerPair.longBuffer(0);
        UcpRequest outer = pair.remote.recvTaggedNonBlocking(WorkerPair.longBuffer(0), 1, -1, new UcxCallback() {
            @Override
            public void onSuccess(UcpRequest request) {
                pair.endpoint.sendTaggedNonBlocking(WorkerPair.longBuffer(22), 2, null);
                assertThatCode(() -> pair.finish(pair.remote.recvTaggedNonBlocking(inner, null)))
                        .doesNotThrowAnyException();
            }
        });
        pair.endpoint.sendTaggedNonBlocking(WorkerPair.longBuffer(11), 1, null);
        pair.finish(outer);
        assertThat(outer.getSenderTag()).isEqualTo(1);
        assertThat(inner.getLong(0)).isEqualTo(22);
    }

    @Test
    void closingAWorkerCancelsRequestsWithoutTheirCallbacks() {
        UcpRequest receive = pair.remote.recvTaggedNonBlocking(WorkerPair.longBuffer(0), callback);
        pair.remote.close();
        assertThat(receive.getStatus()).isEqualTo(STATUS.UCS_ERR_CANCELED);
        assertThat(callback.statuses).isEmpty();
        assertFails(STATUS.UCS_ERR_INVALID_PARAM, pair.remote::progress);
        assertFails(
                STATUS.UCS_ERR_INVALID_PARAM, () -> pair.remote.recvTaggedNonBlocking(WorkerPair.longBuffer(0), null));
    }

    @Test
    void aForcedCloseCompletesWithWhatItCancels() throws Exception {
        pair.endpoint.recvStreamNonBlocking(WorkerPair.longBuffer(0), 0, callback);
        assertThat(pair.finish(pair.endpoint.closeNonBlockingForce())).isZero();
        assertThat(callback.statuses).containsExactly(STATUS.UCS_ERR_CANCELED);
    }

    @Test
    void aFlushAfterThePeerHasClosedFails() throws Exception {
        pair.finish(pair.endpoint.flushNonBlocking(null));
        pair.remote.close();
        pair.endpoint.sendTaggedNonBlocking(WorkerPair.longBuffer(1), null);
        pair.local.progressRequest(pair.endpoint.flushNonBlocking(callback));
        assertThat(callback.statuses).containsExactly(STATUS.UCS_ERR_CONNECTION_RESET);
        assertFails(
                STATUS.UCS_ERR_CONNECTION_RESET,
                () -> pair.endpoint.sendTaggedNonBlocking(WorkerPair.longBuffer(1), null));
    }

    @Test
    void withoutAHandlerProgressThrowsARejection() {
        List<String> clients = new ArrayList<>();
        UcpListener listener = pair.remote.newListener(new UcpListenerParams()
                .setSockAddr(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .setConnectionHandler(client -> {
                    clients.add(client.getClientId() + " at "
                            + client.getClientAddress().getHostString());
                    client.reject();
                }));
        UcpWorker clientWorker = pair.localContext.newWorker(new UcpWorkerParams().setClientId(77));
        clientWorker.newEndpoint(new UcpEndpointParams()
                .setSocketAddress(listener.getAddress())
                .setLocalSocketAddress(new InetSocketAddress("127.0.0.7", 0))
                .sendClientId());
        assertFails(STATUS.UCS_ERR_REJECTED, () -> WorkerPair.progressUntil(() -> false, clientWorker, pair.remote));
        assertThat(clients).containsExactly("77 at 127.0.0.7");
    }

    @Test
    void closingEverythingRightAfterSendingLosesNothing() throws Exception {
        pair.endpoint.sendTaggedNonBlocking(WorkerPair.longBuffer(9), null);
        pair.endpoint.close();
        pair.localContext.close();
        ByteBuffer received = WorkerPair.longBuffer(0);
        WorkerPair.progressUntil(pair.remote.recvTaggedNonBlocking(received, null)::isCompleted, pair.remote);
        assertThat(received.getLong(0)).isEqualTo(9);
    }
}
