package dev.weft.internal.transport;

import static dev.weft.internal.transport.LaneProbe.pattern;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Status;
import dev.weft.internal.memory.ClosedMemory;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Segments;
import dev.weft.internal.transport.LaneProbe.Frame;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every {@link Lane} promises. A transport between two workers extends {@link RemoteLaneConformance} instead. */
public abstract class LaneConformance {
    protected TransportDriver client;
    protected TransportDriver server;
    protected LaneProbe near;
    protected LaneProbe far;

    /** Returns a factory whose fabrics reach those of the others that this test has asked for. */
    protected abstract Fabric.Factory newFactory();

    protected abstract String transportName();

    TransportDriver newDriver() {
        return new TransportDriver(newFactory(), transportName());
    }

    /** Returns the driver that accepts. */
    TransportDriver otherStation() {
        return client;
    }

    @BeforeEach
    void connect() {
        client = newDriver();
        server = otherStation();
        LaneProbe.Pair pair = client.connect(server);
        near = pair.near();
        far = pair.far();
    }

    @AfterEach
    void closeStations() {
        client.close();
        server.close();
    }

    @Test
    void describesItself() {
        assertThat(client.transport.routes(server.asPeer()))
                .allSatisfy(route -> assertThat(route.description()).startsWith(transportName()));
        for (Lane lane : List.of(near.lane, far.lane)) {
            assertThat(lane.name()).isEqualTo(transportName());
            assertThat(lane.frameLimit()).isGreaterThanOrEqualTo(Lane.SMALLEST_FRAME_LIMIT);
            assertThat(lane.fragmentLength()).isBetween(64, lane.frameLimit());
            assertThat(lane.rendezvousThreshold()).isPositive();
        }
    }

    @Test
    void carriesEveryIdAndShortLengthInOrder() {
        List<Frame> sent = new ArrayList<>();
        for (int length = 0; length < 1100; length++) {
            int index = length % 95;
            sent.add(send(near, index < 31 ? 1 + index : 33 + index, pattern(length, length)));
        }
        expect(far, sent);
    }

    @Test
    void carriesMixedLengthsBothWaysAtOnce() {
        SplittableRandom random = new SplittableRandom(1);
        List<Frame> forth = new ArrayList<>();
        List<Frame> back = new ArrayList<>();
        for (int index = 0; index < 600; index++) {
            int limit = Math.min(near.lane.frameLimit(), far.lane.frameLimit());
            int length = index % 50 == 0 ? limit - index / 50 % 2 : random.nextInt(limit + 1) >> random.nextInt(12);
            forth.add(send(near, 3, pattern(index, length)));
            back.add(send(far, 64, pattern(-index, length)));
        }
        expect(far, forth);
        expect(near, back);
    }

    @ParameterizedTest
    @ValueSource(ints = {100, Lane.SMALLEST_FRAME_LIMIT})
    void m1_fullLaneHasNoRoomUntilThePeerReads(int length) {
        far.verdict = () -> LaneEvents.REFUSED;
        List<Frame> sent = near.fill(length);
        int announced = near.writableCount;
        assertThat(sent).isNotEmpty();

        far.verdict = () -> LaneEvents.CONSUMED;
        far.lane.resume();
        await(() -> near.writableCount > announced);
        sent.add(send(near, 2, pattern(-1, length)));
        expect(far, sent);
    }

    @Test
    void deferredFramesKeepTheirPlaceAndLeaveByThemselves() {
        SplittableRandom random = new SplittableRandom(2);
        List<Frame> sent = new ArrayList<>();
        for (int index = 0; index <= 3000; index++) {
            byte[] body = pattern(index, random.nextInt(200));
            if (index < 3000 && random.nextInt(4) == 0) {
                sent.add(send(near, 2, body));
                continue;
            }
            long[] address = {0};
            await(() -> (address[0] = near.lane.reserve(3, body.length)) != 0);
            Memory.putBytes(address[0], body);
            near.lane.commitDeferred();
            sent.add(Frame.of(3, body));
        }
        expect(far, sent);
    }

    @Test
    void forgetsAReservationThatIsNotCommitted() {
        List<Frame> sent = new ArrayList<>();
        for (int length : new int[] {8, 400, Lane.SMALLEST_FRAME_LIMIT}) {
            await(() -> near.lane.reserve(5, length) != 0);
            Memory.putBytes(near.lane.reserve(5, length), pattern(0, length));
            sent.add(send(near, 6, pattern(length, 3)));
        }
        expect(far, sent);
    }

    @Test
    void m2_releasesAndConfirmsWhatWasCommitted() {
        List<Frame> sent = List.of(send(near, 1, pattern(1, 8)), send(near, 1, pattern(2, 8)));
        long position = near.lane.position();
        near.lane.confirm();
        await(() -> near.lane.confirmed() >= position);
        assertThat(near.lane.released()).isGreaterThanOrEqualTo(position);

        near.close();
        expect(far, sent);
    }

    @Test
    void leavesTheRestForTheNextProgressAfterAYield() {
        far.verdict = () -> LaneEvents.YIELD;
        far.rounds.clear();
        List<Frame> sent = new ArrayList<>();
        for (int index = 0; index < 20; index++) {
            sent.add(send(near, 1, pattern(index, 8)));
        }
        expect(far, sent);
        assertThat(far.rounds).doesNotHaveDuplicates();
    }

    @Test
    void holdsARefusedFrameAndTheEndUntilResumed() {
        int[] offers = {0};
        far.verdict = () -> offers[0]++ == 0 ? LaneEvents.REFUSED : LaneEvents.CONSUMED;
        List<Frame> sent = List.of(send(near, 1, pattern(1, 8)), send(near, 2, pattern(2, 3000)));
        await(() -> offers[0] > 0 && near.hasReleasedAll());
        near.close();
        server.settle();
        assertThat(offers[0]).isOne();
        assertThat(far.end).isNull();

        far.lane.resume();
        await(() -> far.end != null);
        assertThat(far.frames).isEqualTo(sent);
    }

    @Test
    void m3_m4_deliversReleasedFramesBeforeTheEndAndThenHasNoRoom() {
        List<Frame> sent = List.of(send(near, 1, pattern(1, 8)), send(near, 1, pattern(2, 8000)));
        await(near::hasReleasedAll);
        near.close();
        near.close();

        await(() -> far.end != null);
        assertThat(far.frames).isEqualTo(sent);
        assertThat(far.end).isEqualTo(Status.CONNECTION_RESET);
        assertThat(far.lane.reserve(1, 8)).isZero();
        assertThat(near.lane.reserve(1, 8)).isZero();
        far.close();
    }

    @Test
    void reportsThePeersEndToAWriterWithoutRoom() {
        far.verdict = () -> LaneEvents.REFUSED;
        near.fill(Lane.SMALLEST_FRAME_LIMIT);
        far.close();
        await(() -> near.end != null);
        assertThat(near.end).isEqualTo(Status.CONNECTION_RESET);
    }

    @Test
    void keepsABodyReadableWhenClosedDuringItsDelivery() {
        far.verdict = () -> {
            far.close();
            return LaneEvents.CONSUMED;
        };
        Frame first = send(near, 1, pattern(1, 5000));
        near.offer(1, pattern(2, 8));
        await(() -> near.end != null);
        assertThat(far.frames).containsExactly(first);
    }

    @Test
    void sendsFromInsideAnEvent() {
        byte[] answer = pattern(1, 24);
        far.verdict = () -> {
            assertThat(far.offer(7, answer)).isTrue();
            return LaneEvents.CONSUMED;
        };
        send(near, 1, pattern(2, 8));
        expect(near, List.of(Frame.of(7, answer)));
    }

    @Test
    void carriesItsLongestFrameIntoAReceiveTarget() {
        far.offersTarget = true;
        int length = Math.min(
                near.lane.zeroCopy() == null
                        ? near.lane.frameLimit()
                        : near.lane.zeroCopy().directFrameLimit(),
                1 << 20);
        byte[] body = pattern(1, length);
        try (Arena arena = Arena.ofConfined()) {
            if (near.lane.zeroCopy() == null) {
                send(near, 9, body);
            } else {
                int head = LaneEvents.TARGET_HEADER_LENGTH;
                MemorySegment payload = arena.allocateFrom(ValueLayout.JAVA_BYTE, body);
                await(() -> near.lane.reserve(9, head) != 0);
                Segments.read(payload, 0, near.lane.reserve(9, head), head);
                near.lane.zeroCopy().commitZeroCopy(payload, head, length - head, ClosedMemory.epoch());
            }
            Frame after = send(near, 1, pattern(2, 8));
            await(near::hasReleasedAll);
            expect(far, List.of(Frame.of(9, body), after));
        }
    }

    @Test
    void keepsLanesApart() {
        far.verdict = () -> LaneEvents.REFUSED;
        near.fill(Lane.SMALLEST_FRAME_LIMIT);
        List<LaneProbe.Pair> pairs = new ArrayList<>();
        for (int index = 0; index < 12; index++) {
            pairs.add(client.connect(server));
        }
        pairs.removeFirst().near().close();
        for (LaneProbe.Pair pair : pairs) {
            expect(pair.far(), List.of(send(pair.near(), 1, pattern(pairs.indexOf(pair), 40))));
            assertThat(pair.far().end).isNull();
        }
    }

    @Test
    void u18_doesNotSleepOnFramesLeftAfterAYield() {
        far.verdict = () -> LaneEvents.YIELD;
        List<Frame> sent = List.of(send(near, 1, pattern(1, 8)), send(near, 1, pattern(2, 8)));
        await(near::hasReleasedAll);
        while (far.frames.size() < sent.size()) {
            if (server.arm()) {
                server.sleep();
            }
            server.progress();
        }
        assertThat(far.frames).isEqualTo(sent);
    }

    protected final void await(BooleanSupplier condition) {
        TransportDriver.await(condition, client, server);
    }

    protected final Frame send(LaneProbe from, int id, byte[] body) {
        await(() -> from.offer(id, body));
        return Frame.of(id, body);
    }

    protected final void expect(LaneProbe at, List<Frame> frames) {
        await(() -> at.frames.size() >= frames.size() || at.end != null);
        assertThat(at.frames).as("frames before the end %s", at.end).hasSameSizeAs(frames);
        for (int index = 0; index < frames.size(); index++) {
            assertThat(at.frames.get(index)).as("frame %d", index).isEqualTo(frames.get(index));
        }
    }
}
