package dev.weft.internal.transport.verbs;

import static dev.weft.internal.transport.LaneProbe.pattern;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Config;
import dev.weft.Status;
import dev.weft.internal.io.rdma.WorkLayout;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.LaneProbe;
import dev.weft.internal.transport.TransportDriver;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Signalling, batching, credit and confirmation, as the device sees them. */
class SendQueueTest {
    private static final byte[] WORD = pattern(1, 8);

    private final SimulatedRdma network = new SimulatedRdma();
    private final TransportDriver sender = newStation();
    private final TransportDriver receiver = newStation();
    private LaneProbe near;
    private LaneProbe far;

    private TransportDriver newStation() {
        return new TransportDriver(network.newHost(Config.defaults().with("UCX_TLS", "rc_verbs")), "rc_verbs");
    }

    @BeforeEach
    void connect() {
        LaneProbe.Pair pair = sender.connect(receiver);
        near = pair.near();
        far = pair.far();
        confirm(near.lane);
    }

    @AfterEach
    void close() {
        network.block(false);
        sender.close();
        receiver.close();
        assertThat(network.faults()).isEmpty();
    }

    @Test
    void g1_oneInSixtyFourShortSendsIsSignalled() {
        long before = network.signalled;
        long start = near.lane.position();
        send(near, 3 * SendQueue.MODERATION + 10);
        await(() -> far.frames.size() == 3 * SendQueue.MODERATION + 10);
        assertThat(network.signalled - before).isEqualTo(3);
        assertThat(near.lane.confirmed()).isEqualTo(start + 3 * SendQueue.MODERATION);
    }

    /** A request's id has 16 bits. Each run has it wrap at another place among the unsignalled requests. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 63, 100})
    void g1_f5_oneCompletionRetiresAllEarlierSendsAcrossTheWrapAround(int beforeWrap) {
        while (near.lane.position() < 0x10000 - beforeWrap) {
            send(near, 1);
            far.frames.clear();
        }
        confirm(near.lane);
        sender.settle();
        receiver.settle();
        far.frames.clear();
        long confirmed = near.lane.confirmed();
        network.block(true);
        send(near, 150);
        near.lane.confirm();
        sender.settle();
        assertThat(near.lane.confirmed()).isEqualTo(confirmed);
        network.block(false);
        await(() -> near.lane.confirmed() == near.lane.position() && far.frames.size() == 150);
        assertThat(near.lane.position()).isGreaterThan(0x10000);
    }

    @Test
    void f5_aConfirmationAddsAnEmptyWriteOnlyAfterAnUnsignalledSend() {
        long writes = network.operations[WorkLayout.OPERATION_WRITE];
        confirm(near.lane);
        await(() -> near.offer(2, pattern(1, 1000)));
        confirm(near.lane);
        assertThat(network.operations[WorkLayout.OPERATION_WRITE]).isEqualTo(writes);
        send(near, 1);
        sender.settle();
        confirm(near.lane);
        assertThat(network.operations[WorkLayout.OPERATION_WRITE]).isEqualTo(writes + 1);
    }

    @Test
    void f3_aConfirmationNeedsNoRoom() {
        network.block(true);
        assertThat(near.fill(8)).hasSize(SendQueue.DEPTH);
        long position = near.lane.position();
        near.lane.confirm();
        network.block(false);
        await(() -> near.lane.confirmed() >= position);
    }

    @Test
    void g2_idleLanesCannotUseUpTheCompletionQueue() {
        for (int lane = 0; lane < 2 * SendPool.COMPLETION_SLOTS / SendQueue.MODERATION; lane++) {
            LaneProbe.Pair pair = sender.connect(receiver);
            send(pair.near(), SendQueue.MODERATION - 2);
            await(() -> pair.far().frames.size() == SendQueue.MODERATION - 2);
        }
    }

    @Test
    void g2_p5_aLaneWaitsForTheSharedSlotsAndIsToldWhenTheyReturn() {
        List<LaneProbe> others = new ArrayList<>();
        while (others.size() < 200) {
            others.add(sender.connect(receiver).near());
        }
        network.block(true);
        others.forEach(other -> other.fill(8));
        assertThat(near.offer(2, WORD)).isFalse();
        int announced = near.writableCount;
        network.block(false);
        await(() -> near.writableCount > announced);
        send(near, 1);
    }

    @Test
    void p4_aPeerThatIsStuckLeavesBuffersForTheOthers() {
        LaneProbe.Pair other = sender.connect(receiver);
        network.connectedPairs().get(1).stop();
        assertThat(near.fill(8000)).hasSizeLessThan(128);
        for (int count = 0; count < 300; count++) {
            await(() -> other.near().offer(2, pattern(1, 8000)));
        }
        await(() -> other.far().frames.size() == 300);
        far.close();
        await(() -> near.end != null);
    }

    @ParameterizedTest
    @ValueSource(ints = {8, 8000})
    void twentyPeersThatAreStuckLeaveSlotsAndBuffersForAnother(int length) {
        List<LaneProbe> stuck = new ArrayList<>();
        while (stuck.size() < 20) {
            LaneProbe other = sender.connect(receiver).near();
            confirm(other.lane);
            network.pairs.getLast().peer = null;
            stuck.add(other);
        }
        stuck.forEach(other -> other.fill(length));
        sender.settle();
        int announced = stuck.stream().mapToInt(other -> other.writableCount).sum();

        for (int count = 0; count < 1000; count++) {
            await(() -> near.offer(2, pattern(1, length)));
        }
        await(() -> far.frames.size() == 1000);
        assertThat(stuck.stream().mapToInt(other -> other.writableCount).sum()).isEqualTo(announced);
        receiver.accepted.forEach(LaneProbe::close);
        await(() -> stuck.stream().allMatch(other -> other.end != null));
    }

    @Test
    void aLoneSendIsPostedAtOnceAndABurstInBatches() {
        sender.settle();
        long before = network.posts;
        send(near, 1);
        assertThat(network.posts - before).isOne();
        send(near, 2 * SendPool.BATCH + 1);
        assertThat(near.hasReleasedAll()).isFalse();
        sender.progress();
        assertThat(near.hasReleasedAll()).isTrue();
        assertThat(network.posts - before).isEqualTo(4);
    }

    @Test
    void aPausedLaneGrantsNothingAndHoldsNoSharedBuffer() {
        LaneProbe.Pair other = sender.connect(receiver);
        far.verdict = () -> LaneEvents.REFUSED;
        send(near, FlowControlWindow.SIZE - 1);
        send(other.near(), 3 * FlowControlWindow.SIZE);
        assertThat(near.offer(2, WORD)).isFalse();
        far.verdict = () -> LaneEvents.CONSUMED;
        far.lane.resume();
        send(near, 1);
        await(() -> far.frames.size() == FlowControlWindow.SIZE);
    }

    @Test
    void aPeerThatIgnoresTheWindowOfAPausedLaneIsDropped() {
        far.verdict = () -> LaneEvents.REFUSED;
        for (int count = 0; count <= 2 * FlowControlWindow.SIZE; count++) {
            sendRaw((byte) 2);
        }
        await(() -> near.end != null);
        far.verdict = () -> LaneEvents.CONSUMED;
        far.lane.resume();
        await(() -> far.end != null);
        assertThat(far.end).isEqualTo(Status.LIMIT_EXCEEDED);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void aMessageWithoutAFrameIdEndsItsLane(int length) {
        sendRaw(new byte[length]);
        await(() -> far.end != null);
        assertThat(far.end).isEqualTo(Status.PROTOCOL_ERROR);
        assertThat(far.frames).isEmpty();
    }

    @Test
    void m3_aClosedLaneLivesUntilItsReleasedFramesHaveArrived() {
        network.block(true);
        send(near, 5);
        sender.settle();
        near.close();
        sender.settle();
        receiver.settle();
        network.block(false);
        await(() -> far.end != null);
        assertThat(far.frames).hasSize(5);
    }

    @Test
    void theWindowAsksAndGrantsAsNativeUcxDoes() {
        FlowControlWindow window = new FlowControlWindow();
        for (int message = 1; message <= 512; message++) {
            assertThat(window.isOpen()).isTrue();
            assertThat(window.onSend()).isEqualTo(message == 257 ? 0x20 : message == 385 ? 0x40 : 0);
        }
        assertThat(window.isOpen()).isFalse();
        assertThat(window.onArrived(0xE0)).isTrue();
        window.onConsumed(0x22);
        assertThat(window.owesPureGrant()).isFalse();
        assertThat(List.of(window.onSend(), window.onSend())).containsExactly(0x80, 0);
        window.onConsumed(0xC2);
        assertThat(window.owesPureGrant()).isTrue();
    }

    private void send(LaneProbe from, int count) {
        for (int sent = 0; sent < count; sent++) {
            await(() -> from.offer(2, WORD));
        }
    }

    /** Sends a message that bypasses the lane's framing and flow control. */
    private void sendRaw(byte... message) {
        SendQueue queue = ((VerbsLane) near.lane).queue;
        await(() -> queue.reserve(WorkLayout.OPERATION_SEND, message.length, null) != 0);
        Memory.putBytes(queue.reserve(WorkLayout.OPERATION_SEND, message.length, null), message);
        queue.commit();
    }

    private void confirm(Lane lane) {
        long position = lane.position();
        lane.confirm();
        await(() -> lane.confirmed() >= position);
    }

    private void await(BooleanSupplier condition) {
        TransportDriver.await(condition, sender, receiver);
    }
}
