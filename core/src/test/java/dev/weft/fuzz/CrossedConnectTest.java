package dev.weft.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.WorkerAddress;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.AddressFormat;
import dev.weft.internal.wire.Feature;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.WeftEntry;
import dev.weft.internal.wire.WireupMessage;
import dev.weft.internal.worker.DefaultContext;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each order in which a worker can learn of a crossed or repeated connect, against a scripted peer. */
class CrossedConnectTest {
    private static final long HIGHEST_UUID = -1;
    private static final long LOWEST_UUID = 1;
    private static final long PEER_ENDPOINT = 77;

    private final ScriptedFabric fabric = new ScriptedFabric();
    private final Context context = DefaultContext.open(Config.defaults(), fabric);
    private final Worker worker = context.newWorker();
    private final ScriptedLane own = fabric.outbound;
    private final ScriptedLane peers = fabric.inbound;

    private Address peer;
    private Endpoint endpoint;

    @AfterEach
    void close() {
        context.close();
    }

    @Test
    void theHigherUuidAnswersOnThePeersLane() {
        connectTo(LOWEST_UUID);
        deliverRequest();
        assertConnectedOn(peers);
    }

    @Test
    void theLowerUuidWaitsForTheReply() {
        connectTo(HIGHEST_UUID);
        deliverRequest();
        assertThat(endpoint.status()).isEqualTo(Status.IN_PROGRESS);
        deliverReply();
        assertConnectedOn(own);
    }

    @Test
    void thePeersLaneMayCloseBeforeTheReply() {
        connectTo(HIGHEST_UUID);
        deliverRequest();
        peers.hangUp();
        assertThat(endpoint.status()).isEqualTo(Status.IN_PROGRESS);
        deliverReply();
        assertConnectedOn(own);
    }

    @Test
    void theLowerUuidAnswersIfItsOwnLaneFails() {
        connectTo(HIGHEST_UUID);
        deliverRequest();
        own.hangUp();
        assertConnectedOn(peers);
    }

    @Test
    void theLowerUuidAnswersIfItsOwnRequestHasNotLeft() {
        own.hasRoom = false;
        connectTo(HIGHEST_UUID);
        deliverRequest();
        assertConnectedOn(peers);
    }

    @Test
    void aRequestThatIsReadAfterTheReplyMakesNoSecondEndpoint() {
        connectTo(HIGHEST_UUID);
        deliverReply();
        deliverRequest();
        assertConnectedOn(own);
    }

    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true", "false, false"})
    void aPeerThatAskedOnTwoLanesIsPairedOnTheOneThatItUses(boolean usesFirst, boolean otherHasClosed) {
        peer = new Address(LOWEST_UUID, 0, List.of(), new WeftEntry(LOWEST_UUID, 8192, false, Feature.ALL));
        List<ScriptedLane> lanes = List.of(new ScriptedLane(), new ScriptedLane());
        lanes.forEach(this::deliverRequest);
        ScriptedLane used = lanes.get(usesFirst ? 0 : 1);
        byte[] frame =
                MemorySegment.ofArray(new long[] {used.words.getLast(), 42}).toArray(ValueLayout.JAVA_BYTE);
        used.deliver(FrameId.STREAM, frame, false);
        if (otherHasClosed) {
            lanes.get(usesFirst ? 1 : 0).hangUp();
        }

        connectTo(LOWEST_UUID);
        assertThat(endpoint.stream().available()).isEqualTo(Long.BYTES);
    }

    private void connectTo(long uuid) {
        peer = new Address(uuid, 0, List.of(), new WeftEntry(uuid, 8192, false, Feature.ALL));
        endpoint = worker.connect(WorkerAddress.of(AddressFormat.packWorker(peer)));
    }

    private void deliverRequest() {
        deliverRequest(peers);
    }

    private void deliverRequest(ScriptedLane lane) {
        fabric.accept(lane);
        lane.deliver(
                FrameId.WIREUP,
                new WireupMessage(WireupMessage.REQUEST, 0, 0, PEER_ENDPOINT, 0, peer).toBytes(),
                false);
    }

    private void deliverReply() {
        long requester = own.words.getLast();
        own.deliver(
                FrameId.WIREUP,
                new WireupMessage(WireupMessage.REPLY, 0, 0, PEER_ENDPOINT, requester, peer).toBytes(),
                false);
    }

    /** The endpoint is the only one, and ends with that lane and not with the other. */
    private void assertConnectedOn(ScriptedLane lane) {
        assertThat(worker.statistics()).containsEntry("endpoints", 1L);
        (lane == own ? peers : own).hangUp();
        assertThat(endpoint.status()).isEqualTo(Status.OK);
        lane.hangUp();
        assertThat(endpoint.status()).isEqualTo(Status.CONNECTION_RESET);
    }
}
