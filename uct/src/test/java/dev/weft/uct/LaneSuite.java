package dev.weft.uct;

import static dev.weft.internal.transport.LaneProbe.pattern;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Config;
import dev.weft.Status;
import dev.weft.internal.config.Settings;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.LaneProbe;
import dev.weft.internal.transport.RemoteLaneConformance;
import dev.weft.internal.transport.system.SystemFabric;
import dev.weft.uct.binding.Interface;
import java.lang.foreign.Arena;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The lane contract, on the one transport that the property {@code weft.transports} names. */
class LaneSuite extends RemoteLaneConformance {
    static final String TRANSPORT = System.getProperty("weft.transports");

    static Config config() {
        return Config.fromEnvironment().with("UCX_TLS", TRANSPORT);
    }

    @Override
    protected Fabric.Factory newFactory() {
        return new SystemFabric(Settings.of(config()));
    }

    @Override
    protected String transportName() {
        return TRANSPORT;
    }

    @Test
    void anExceptionInAnUpcallLeavesProgressAndNotTheUpcall() {
        RuntimeException thrown = new IllegalStateException("from a frame's event");
        far.verdict = () -> {
            throw thrown;
        };
        send(near, 1, pattern(1, 8));
        assertThatThrownBy(() -> await(() -> false)).isSameAs(thrown);

        far.verdict = () -> LaneEvents.CONSUMED;
        expect(far, List.of(send(near, 1, pattern(2, 8))));
    }

    @Test
    void f7_f8_b17_closingCancelsAFlushThatThePeerNeverAnswers() {
        send(near, 1, pattern(1, 8));
        near.lane.confirm();
        near.fill(Lane.SMALLEST_FRAME_LIMIT);
        client.close();
        server.close();
        assertThat(Interface.openCount()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"0, 0, 1", "200, 0, 1", "32, 0, 1", "1, 8193, 1", "1, 8192, 33"})
    void aBadPacketEndsItsLaneAlone(int kind, int length, int count) {
        LaneProbe.Pair other = client.connect(server);
        WeftLane lane = (WeftLane) far.lane;
        try (Arena arena = Arena.ofConfined()) {
            long packet = arena.allocate(CreditWindow.cost(length)).address();
            Packet.writeHeader(packet, lane.id, kind, false);
            for (int index = 0; index < count; index++) {
                lane.onPacket(packet, CreditWindow.cost(length));
            }
        }
        await(() -> far.end != null && near.end != null);
        assertThat(far.end).isEqualTo(Status.PROTOCOL_ERROR);
        expect(other.far(), List.of(send(other.near(), 1, pattern(1, 8))));
    }
}
