package dev.weft.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.WorkerAddress;
import dev.weft.internal.security.Claimant;
import dev.weft.internal.security.Token;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.AddressFormat;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.WireupMessage;
import dev.weft.testing.memory.BareSocket;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Arrays;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A secured worker's lanes that have no TLS of their own, against scripted peers that have the secret. */
class SecuredWireupTest {
    private static final long HIGHEST_UUID = -1;

    private final ScriptedFabric fabric = new ScriptedFabric();
    private final Defender defender = new Defender(fabric.world, fabric, Defender.Defence.ENGINES);

    @AfterEach
    void close() {
        defender.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void onlyItsOwnTokenJoinsALaneToAListenersSession(boolean afterHandshake) {
        AcceptedClient client = new AcceptedClient(fabric.world, defender);
        AcceptedClient other = new AcceptedClient(fabric.world, defender);
        Token right = client.token;
        for (Token wrong : Arrays.asList(
                null,
                other.token,
                new Token(0, 0),
                new Token(right.high() ^ 1, right.low()),
                new Token(right.high(), right.low() ^ 1))) {
            ScriptedLane lane = accept(afterHandshake);
            deliver(lane, FrameId.WIREUP, AcceptedClient.request(client.serverId, wrong));
            assertThat(lane.isClosed()).isTrue();
            assertThat(lane.sentIds).doesNotContain(FrameId.WIREUP);
            assertThat(client.endpoint.status()).isEqualTo(Status.IN_PROGRESS);
        }

        ScriptedLane lane = accept(afterHandshake);
        deliver(lane, FrameId.WIREUP, AcceptedClient.request(client.serverId, right));
        assertThat(client.endpoint.status()).isEqualTo(Status.OK);
        assertThat(other.endpoint.status()).isEqualTo(Status.IN_PROGRESS);

        ScriptedLane replay = accept(afterHandshake);
        deliver(replay, FrameId.WIREUP, AcceptedClient.request(client.serverId, right));
        assertThat(replay.isClosed()).isTrue();
        assertThat(lane.isClosed()).isFalse();
    }

    /** Endpoint ids follow each other, so a peer that has one can guess the next. */
    @Test
    void aPeerCannotWriteIntoAnEndpointThatIsConnectingToAnother() {
        ScriptedLane lane = accept(true);
        long knownId = new AcceptedClient(fabric.world, defender).serverId;
        try (BareSocket server = new BareSocket(fabric.world)) {
            Endpoint connecting = defender.worker.connect(server.listen());
            Request read = connecting.stream().receive(MemorySegment.ofArray(new byte[8]));
            long nextId = knownId + (1L << 32) + 2;
            ByteBuffer frame =
                    ByteBuffer.allocate(16).order(ByteOrder.LITTLE_ENDIAN).putLong(nextId);
            deliver(lane, FrameId.STREAM, frame.array());

            assertThat(read.isDone()).isFalse();
            assertThat(connecting.status()).isEqualTo(Status.IN_PROGRESS);
            assertThat(lane.isClosed()).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRouteIsGivenUpOnlyIfItTakesNoFrameOfTheHandshake(boolean isSilent) {
        fabric.secondOutbound = new ScriptedLane();
        fabric.outbound.hasRoom = !isSilent;
        connect();
        fabric.advance(Duration.ofSeconds(2));
        defender.settle(() -> false);

        assertThat(fabric.outbound.isClosed()).isEqualTo(isSilent);
        assertThat(fabric.secondOutbound.sentIds.contains(FrameId.HANDSHAKE)).isEqualTo(isSilent);
    }

    @Test
    void aCrossingRequestIsAnsweredWhileTheSecondRouteAuthenticates() {
        fabric.secondOutbound = new ScriptedLane();
        Endpoint endpoint = connect();
        TlsPeer server = new TlsPeer(Claimant.GENUINE, false);
        defender.settle(() -> exchange(fabric.outbound, server));
        server.encrypt(Arrays.copyOf(new byte[] {29, 1}, 30));
        defender.settle(() -> exchange(fabric.outbound, server));
        assertThat(fabric.outbound.sentIds).contains(FrameId.WIREUP);
        fabric.outbound.hangUp();

        Address peer = AcceptedClient.address(HIGHEST_UUID, null);
        deliver(accept(true), FrameId.WIREUP, new WireupMessage(WireupMessage.REQUEST, 0, 0, 77, 0, peer).toBytes());
        fabric.secondOutbound.hangUp();
        defender.settle(() -> false);
        assertThat(endpoint.status()).isEqualTo(Status.OK);
    }

    private Endpoint connect() {
        Endpoint endpoint = defender.worker.connect(
                WorkerAddress.of(AddressFormat.packWorker(AcceptedClient.address(HIGHEST_UUID, null))));
        defender.settle(() -> false);
        return endpoint;
    }

    private ScriptedLane accept(boolean authenticates) {
        ScriptedLane lane = new ScriptedLane();
        fabric.accept(lane);
        if (authenticates) {
            TlsPeer peer = new TlsPeer(Claimant.GENUINE, true);
            defender.settle(() -> exchange(lane, peer));
            assertThat(peer.plaintext.size()).as("the greeting's length").isPositive();
        }
        return lane;
    }

    private static boolean exchange(ScriptedLane lane, TlsPeer peer) {
        peer.answer();
        byte[] flight = peer.takeAll();
        if (flight.length > 0) {
            lane.deliver(FrameId.HANDSHAKE, flight, false);
        }
        return lane.passHandshakeTo(peer) || flight.length > 0;
    }

    private void deliver(ScriptedLane lane, int frameId, byte[] body) {
        lane.deliver(frameId, body, false);
        defender.settle(() -> false);
    }
}
