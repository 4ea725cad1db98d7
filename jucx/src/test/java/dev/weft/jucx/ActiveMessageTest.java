package dev.weft.jucx;

import static dev.weft.jucx.RecordingCallback.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openucx.jucx.UcxUtils;
import org.openucx.jucx.ucp.UcpAmData;
import org.openucx.jucx.ucp.UcpConstants;
import org.openucx.jucx.ucp.UcpEndpoint;
import org.openucx.jucx.ucp.UcpEndpointParams;
import org.openucx.jucx.ucp.UcpRequest;
import org.openucx.jucx.ucs.UcsConstants.STATUS;

class ActiveMessageTest {
    private final List<UcpAmData> kept = new ArrayList<>();

    private int keep(long header, long headerLength, UcpAmData data, UcpEndpoint reply) {
        kept.add(data);
        return STATUS.UCS_INPROGRESS;
    }

    @ParameterizedTest
    @ValueSource(strings = {"sm", "tcp"})
    void keptDataStaysWhileLaterMessagesArrive(String transports) throws Exception {
        try (WorkerPair pair = new WorkerPair(transports)) {
            pair.remote.setAmRecvHandler(1, this::keep, UcpConstants.UCP_AM_FLAG_PERSISTENT_DATA);
            List<ByteBuffer> sent = IntStream.of(0, 1, 255, 256, 257, 70_000, 5 << 20, 3)
                    .mapToObj(WorkerPair::random)
                    .toList();
            ByteBuffer header = WorkerPair.random(5);
            for (ByteBuffer data : sent) {
                pair.finish(pair.sendActive(1, header, data, UcpConstants.UCP_AM_SEND_FLAG_EAGER));
            }
            WorkerPair.progressUntil(() -> kept.size() == sent.size(), pair.local, pair.remote);
            for (int index = 0; index < sent.size(); index++) {
                try (UcpAmData data = kept.get(index)) {
                    assertThat(UcxUtils.getByteBufferView(data.getDataAddress(), data.getLength()))
                            .isEqualTo(sent.get(index));
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sm", "tcp"})
    void dataIsFetchedOnceAfterItsHandlerHasReturned(String transports) throws Exception {
        try (WorkerPair pair = new WorkerPair(transports)) {
            pair.remote.setAmRecvHandler(1, this::keep);
            ByteBuffer data = WorkerPair.random(1000);
            ByteBuffer target = ByteBuffer.allocateDirect(1000);
            long address = UcxUtils.getAddress(target);
            UcpRequest send = pair.sendActive(1, data.slice(0, 8), data, UcpConstants.UCP_AM_SEND_FLAG_RNDV);
            WorkerPair.progressUntil(() -> !kept.isEmpty(), pair.local, pair.remote);
            assertThat(kept.getFirst().isDataValid()).isFalse();
            assertThat(send.isCompleted()).isFalse();

            UcpRequest fetch =
                    pair.remote.recvAmDataNonBlocking(kept.getFirst().getDataHandle(), address, 1000, null, null);
            assertThat(pair.finish(fetch)).isZero();
            assertThat(pair.finish(send)).isZero();
            assertThat(fetch.getRecvSize()).isEqualTo(1000);
            assertThat(target).isEqualTo(data);
            assertFails(STATUS.UCS_ERR_INVALID_PARAM, () -> kept.getFirst().receive(address, null));
        }
    }

    @Test
    void aHandlersErrorEndsTheSendOfUnfetchedData() throws Exception {
        try (WorkerPair pair = new WorkerPair("sm")) {
            pair.remote.setAmRecvHandler(1, (_, _, _, _) -> STATUS.UCS_ERR_NO_MEMORY);
            ByteBuffer data = WorkerPair.longBuffer(1);
            assertThat(pair.finish(pair.sendActive(1, data, data, UcpConstants.UCP_AM_SEND_FLAG_RNDV)))
                    .isEqualTo(STATUS.UCS_ERR_NO_MEMORY);
        }
    }

    @Test
    void closingDataTwiceDoesNotFreeTheMessageThatReusedItsBlock() throws Exception {
        try (WorkerPair pair = new WorkerPair("sm")) {
            pair.remote.setAmRecvHandler(1, this::keep);
            ByteBuffer data = WorkerPair.longBuffer(7);
            for (int count = 1; count <= 2; count++) {
                int expected = count;
                pair.sendActive(1, data, data, 0);
                WorkerPair.progressUntil(() -> kept.size() == expected, pair.local, pair.remote);
                kept.getFirst().close();
            }
            ByteBuffer target = WorkerPair.longBuffer(0);
            assertThat(kept.getLast().getDataHandle()).isEqualTo(kept.getFirst().getDataHandle());
            assertThat(kept.getLast().receive(UcxUtils.getAddress(target), null).isCompleted())
                    .isTrue();
            assertThat(target).isEqualTo(data);
        }
    }

    @Test
    void theReplyEndpointIsTheOneThatLeadsToTheSender() throws Exception {
        try (WorkerPair pair = new WorkerPair("sm")) {
            List<UcpEndpoint> replies = new ArrayList<>();
            pair.remote.setAmRecvHandler(1, (_, _, _, reply) -> {
                replies.add(reply);
                return STATUS.UCS_OK;
            });
            ByteBuffer data = WorkerPair.longBuffer(1);
            pair.sendActive(1, data, data, UcpConstants.UCP_AM_SEND_FLAG_REPLY);
            pair.sendActive(1, data, data, 0);
            WorkerPair.progressUntil(() -> replies.size() == 2, pair.local, pair.remote);
            assertThat(replies)
                    .containsExactly(
                            pair.remote.newEndpoint(new UcpEndpointParams().setUcpAddress(pair.local.getAddress())),
                            null);
        }
    }
}
