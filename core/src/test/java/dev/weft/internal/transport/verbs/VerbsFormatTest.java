package dev.weft.internal.transport.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Config;
import dev.weft.Status;
import dev.weft.internal.io.rdma.WorkLayout;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import dev.weft.internal.transport.LaneProbe;
import dev.weft.internal.transport.PairedLane;
import dev.weft.internal.transport.PairedLaneFactory;
import dev.weft.internal.transport.RemoteMemory;
import dev.weft.internal.transport.TransportAddress;
import dev.weft.internal.transport.TransportDriver;
import java.util.HexFormat;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Pins what Weft adds to the messages of UCX's rc_verbs. Every later release must read it as it is. */
class VerbsFormatTest {
    private final SimulatedRdma network = new SimulatedRdma();
    private final TransportDriver sender = newStation();
    private final TransportDriver receiver = newStation();
    private final LaneProbe.Pair pair = sender.connect(receiver);

    private TransportDriver newStation() {
        return new TransportDriver(network.newHost(Config.defaults().with("UCX_TLS", "rc_verbs")), "rc_verbs");
    }

    @AfterEach
    void close() {
        sender.close();
        receiver.close();
    }

    @Test
    void theEntryIsNamedWeftSlashAndTheTransport() {
        assertThat(receiver.asPeer().addresses())
                .map(TransportAddress::checksum)
                .containsOnly(0x8AC7);
    }

    @Test
    void aPrivateIdTrailsItsBody() {
        long body = pair.near().lane.reserve(71, 2);
        Memory.putBytes(body, new byte[] {1, 2});
        pair.near().lane.commit();
        assertThat(HexFormat.of().formatHex(Memory.getBytes(body - 1, 4))).isEqualTo("00" + "0102" + "47");

        sendRaw("00" + "03" + "40");
        TransportDriver.await(() -> pair.far().frames.size() == 2, sender, receiver);
        assertThat(pair.far().frames).containsExactly(new LaneProbe.Frame(71, "0102"), new LaneProbe.Frame(64, "03"));
    }

    @Test
    void anEndpointAddressHasAFifthByteOnlyForItsFlags() {
        assertThat(((VerbsLane) pair.near().lane).endpointAddress()).hasSize(4);
        Map.of(Adapter.MLX5_INFINIBAND, 1, Adapter.BROADCOM, 2).forEach((adapter, flag) -> {
            try (TransportDriver host = new TransportDriver(
                    new SimulatedRdma(adapter).newHost(Config.defaults().with("UCX_TLS", "rc_verbs")), "rc_verbs")) {
                PairedLaneFactory lanes = host.transport.pairedLanes();
                PairedLane lane = lanes.pair(lanes.entries().getFirst(), PairedLaneFactory.ANY_DEVICE);
                assertThat(lane.endpointAddress()).hasSize(5).endsWith(flag);
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"000100, false", "4001000002c90300a1b2c3, true"})
    void aNativePeerOnInfinibandGetsAGlobalRouteHeaderIfItGivesItsGuid(String device, boolean global) {
        SimulatedRdma fabric = new SimulatedRdma(Adapter.MLX5_INFINIBAND);
        try (TransportDriver host =
                new TransportDriver(fabric.newHost(Config.defaults().with("UCX_TLS", "rc_verbs")), "rc_verbs")) {
            PairedLaneFactory lanes = host.transport.pairedLanes();
            PairedLane lane = lanes.pair(lanes.entries().getFirst(), PairedLaneFactory.ANY_DEVICE);
            lane.connectToNative(
                    new TransportAddress(0, HexFormat.of().parseHex(device), new byte[0]), lane.endpointAddress());
            assertThat(fabric.pairs.getLast().global).isEqualTo(global);
        }
    }

    @ParameterizedTest
    @CsvSource({"00, 0", "01, 40", "03, 0"})
    void orderedWritesToANativePeerUseTheSecondWordOfItsKey(String flags, int offset) {
        PairedLaneFactory lanes = sender.transport.pairedLanes();
        VerbsLane lane = (VerbsLane) lanes.pair(lanes.entries().getFirst(), PairedLaneFactory.ANY_DEVICE);
        lane.connectToNative(
                lane.address(),
                HexFormat.of().parseHex(flags + HexFormat.of().formatHex(lane.endpointAddress(), 1, 4) + "050000"));
        RemoteMemory memory = lane.remoteMemory();
        try (Scratch packed = Scratch.of(8)) {
            Memory.putLong(packed.address(), 9L << 32 | 7);
            long key = memory.unpack(packed.address(), 8);
            assertThat(destination(memory.reserveWrite(key, 4096, 8))).containsExactly(7L, 4096L);
            memory.orderWrites();
            assertThat(destination(memory.reserveWrite(key, 4096, 8))).containsExactly(9L, 4096L + offset);

            Memory.putLong(packed.address(), -1L << 32 | 7);
            key = memory.unpack(packed.address(), 8);
            assertThat(destination(memory.reserveWrite(key, 4096, 8))).containsExactly(7L, 4096L);
        }
    }

    private static long[] destination(long inlineData) {
        long request = inlineData - SendPool.INLINE;
        return new long[] {
            Memory.getInt(request + WorkLayout.SEND_REMOTE_KEY),
            Memory.getLong(request + WorkLayout.SEND_REMOTE_ADDRESS)
        };
    }

    @Test
    void theEndMark() {
        sendRaw("003f");
        TransportDriver.await(() -> pair.far().end != null, sender, receiver);

        assertThat(pair.far().end).isEqualTo(Status.CONNECTION_RESET);
        assertThat(pair.far().frames).isEmpty();
    }

    private void sendRaw(String hex) {
        byte[] message = HexFormat.of().parseHex(hex);
        SendQueue queue = ((VerbsLane) pair.near().lane).queue;
        TransportDriver.await(
                () -> queue.reserve(WorkLayout.OPERATION_SEND, message.length, null) != 0, sender, receiver);
        Memory.putBytes(queue.reserve(WorkLayout.OPERATION_SEND, message.length, null), message);
        queue.commit();
    }
}
