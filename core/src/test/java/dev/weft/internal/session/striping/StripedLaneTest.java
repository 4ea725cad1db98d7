package dev.weft.internal.session.striping;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Status;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.ReceiveTarget;
import dev.weft.internal.wire.FrameId;
import dev.weft.testing.memory.Conditions;
import dev.weft.testing.memory.World;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Striping over links of given speeds, in virtual time. */
class StripedLaneTest implements StripedLane.Owner, LaneEvents {
    private static final long STEP_NANOS = 100_000;
    private static final int STEPS_PER_SECOND = 10_000;
    private static final long GIGABIT = 12_500;
    private static final long MESSAGE = 4 << 20;

    /** A frame's end, on the striped lane and on the lane that took it. */
    private record Sent(long position, ModelLane link, long end) {}

    private final World world = World.virtual(1, Conditions.PLAIN);
    private final EventLoop loop =
            world.newNode().open(new Fabric.Host(1, _ -> {}, null)).loop();
    private final Deque<Sent> unreleased = new ArrayDeque<>();
    private final Deque<Sent> unconfirmed = new ArrayDeque<>();
    private List<ModelLane> links;
    private StripedLane lane;
    private Status loss;
    private long steps;

    @ParameterizedTest
    @CsvSource({"1000, 1000, 1000", "1000, 400, 100", "100, 400, 1000", "1000, 10, 0", "10000, 1000, 100"})
    void oneMessageAtATimeUsesTheSumOfTheLinks(long first, long second, long third) {
        open(3, first, second, third);
        transfer(20);
        long before = steps;
        transfer(20);
        double megabits = 20.0 * MESSAGE / (steps - before) * 1000 / GIGABIT;
        assertThat(megabits).isGreaterThan(0.9 * (first + second + third));
    }

    @Test
    void aSilentLinkGetsNoDataAndGivesUpItsPlace() {
        open(2, 1000, 0, 1000, 1000);
        transfer(150);
        assertThat(links.get(1).closed).isTrue();
        assertThat(lane.memberNames()).hasSize(2);
        assertThat(links.get(2).arrived).isGreaterThan(MESSAGE);
        assertThat(links.get(3).connects).isZero();
    }

    @Test
    void furtherSocketsOpenForBulkAndCloseWhenIdle() {
        open(2, 1000, 1000);
        send(FrameId.DATA, ModelLane.FRAME);
        assertThat(links.get(1).connects).isZero();
        transfer(3);
        assertThat(lane.memberNames()).hasSize(2);
        for (int step = 0; step < 5 * STEPS_PER_SECOND; step++) {
            step();
        }
        assertThat(links.get(1).closed).isTrue();
        assertThat(lane.memberNames()).hasSize(1);
    }

    @Test
    void losingASocketWhoseDataIsConfirmedIsHarmless() {
        open(2, 1000, 1000);
        transfer(3);
        links.get(1).reset();
        transfer(3);
        assertThat(loss).isNull();
    }

    @Test
    void losingUnconfirmedDataIsReportedAndNeverConfirmed() {
        open(2, 1000, 1000);
        transfer(3);
        for (int frame = 0; frame < 10; frame++) {
            send(FrameId.DATA, ModelLane.FRAME);
        }
        links.get(1).reset();
        assertThat(loss).isEqualTo(Status.CONNECTION_RESET);
        lane.confirm();
        for (int step = 0; step < STEPS_PER_SECOND; step++) {
            step();
        }
        assertThat(lane.confirmed()).isLessThan(lane.position());
        assertThat(lane.reserve(FrameId.DATA, 16)).isZero();
    }

    private void open(int mostLinks, long... megabits) {
        links = Arrays.stream(megabits)
                .mapToObj(speed -> new ModelLane(speed * GIGABIT / 1000))
                .toList();
        lane = new StripedLane(links.getFirst(), List.copyOf(links.subList(1, links.size())), mostLinks, loop, this);
        lane.bind(this);
    }

    /** Sends messages, and flushes after each. */
    private void transfer(int messages) {
        for (int message = 0; message < messages; message++) {
            send(FrameId.ANNOUNCE, 41);
            for (long left = MESSAGE + 1; left > 0; left -= ModelLane.FRAME) {
                send(FrameId.DATA, (int) Math.min(left, ModelLane.FRAME));
            }
            lane.confirm();
            while (lane.confirmed() < lane.position()) {
                step();
            }
        }
    }

    private void send(int frameId, int length) {
        while (lane.reserve(frameId, length) == 0) {
            step();
        }
        List<Long> before = links.stream().map(ModelLane::position).toList();
        lane.commit();
        ModelLane link = links.stream()
                .filter(each -> each.position() != before.get(links.indexOf(each)))
                .findFirst()
                .orElseThrow();
        assertThat(frameId == FrameId.DATA || link == links.getFirst()).isTrue();
        unreleased.add(new Sent(lane.position(), link, link.position()));
        unconfirmed.add(unreleased.getLast());
    }

    /** Lets time pass, and checks that no frame counts as released or confirmed before it is. */
    private void step() {
        assertThat(++steps).isLessThan(60L * STEPS_PER_SECOND);
        world.advanceTo(world.now() + STEP_NANOS);
        loop.poll();
        links.forEach(ModelLane::step);
        while (!unreleased.isEmpty() && unreleased.getFirst().position <= lane.released()) {
            Sent sent = unreleased.removeFirst();
            assertThat(sent.link.released()).isGreaterThanOrEqualTo(sent.end);
        }
        while (!unconfirmed.isEmpty() && unconfirmed.getFirst().position <= lane.confirmed()) {
            Sent sent = unconfirmed.removeFirst();
            assertThat(sent.link.confirmed()).isGreaterThanOrEqualTo(sent.end);
        }
    }

    @Override
    public void onLinksChanged(String change) {}

    @Override
    public void onDataLost(Status reason) {
        loss = reason;
    }

    @Override
    public int onFrame(int frameId, long body, int length) {
        return CONSUMED;
    }

    @Override
    public ReceiveTarget receiveTarget(int frameId, long header, int length) {
        return null;
    }

    @Override
    public void onWritable() {}

    @Override
    public void onClosed(Status reason) {}
}
