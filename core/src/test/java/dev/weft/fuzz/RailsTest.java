package dev.weft.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Region;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.WorkerAddress;
import dev.weft.internal.wire.AckFrame;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.AddressFormat;
import dev.weft.internal.wire.AnnounceFrame;
import dev.weft.internal.wire.Feature;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.WeftEntry;
import dev.weft.internal.wire.WireupMessage;
import dev.weft.internal.worker.DefaultContext;
import dev.weft.testing.Payloads;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A native peer deals its messages' fragments out among several sockets, which are read in any order. */
class RailsTest {
    private static final long TAG = 5;
    private static final long ID = 77;
    private static final InetAddress PEER_HOST = InetAddress.ofLiteral("192.0.2.1");

    @SuppressWarnings("ArrayRecordComponent")
    private record Frame(int id, byte[] body) {}

    private final ScriptedFabric fabric = new ScriptedFabric();
    private final Context context = DefaultContext.open(
            Config.defaults().with("WEFT_RECEIVE_BUDGET", "64k").with("UCX_LOG_LEVEL", "error"), fabric);
    private final Worker worker = context.newWorker();
    private final MemorySegment data = Payloads.pattern(300, 1);
    private final MemorySegment buffer = Payloads.blank(300);

    @AfterEach
    void close() {
        context.close();
    }

    @Test
    void messagesOfEveryKindArriveWhole() {
        List<MemorySegment> handled = new ArrayList<>();
        worker.onActiveMessage(0, message -> handled.add(Payloads.onHeap(message.data())));
        ScriptedLane first = open();
        long endpointId = wireUp(first);
        List<ScriptedLane> lanes = new ArrayList<>(List.of(first));
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            // New rails keep coming, so that each kind of frame is the first on some.
            if (seed % 3 == 0) {
                lanes = List.of(first, open(), open());
            }
            MemorySegment sent = Payloads.pattern(2 + random.nextInt(2000), seed);
            MemorySegment target = Payloads.blank(sent.byteSize());
            Request receive = exchange(random, lanes, endpointId, sent, target, seed);
            if (receive == null) {
                target = handled.removeLast();
            } else {
                assertThat(receive.status()).as("seed %d", seed).isEqualTo(Status.OK);
            }
            assertThat(target.mismatch(sent)).as("seed %d", seed).isEqualTo(-1);
        }
        assertThat(handled).isEmpty();
        assertNothingHeld();
    }

    /** Sends one message of a random kind, and returns its receive, or null if it is an active message. */
    private Request exchange(
            Random random,
            List<ScriptedLane> lanes,
            long endpointId,
            MemorySegment sent,
            MemorySegment target,
            long id) {
        int kind = random.nextInt(4);
        long total = sent.byteSize();
        boolean expected = kind == 3 || (kind != 2 && random.nextBoolean());
        Request receive = expected ? worker.receive(target, TAG) : null;
        if (kind == 3) {
            byte[] announcement = Arrays.copyOf(body(TAG, endpointId, id + 1, 0L, total), AnnounceFrame.HEADER);
            lanes.getFirst().deliver(FrameId.ANNOUNCE, announcement, false);
            worker.progress();
        }
        List<Deque<Frame>> queues = Stream.<Deque<Frame>>generate(ArrayDeque::new)
                .limit(lanes.size())
                .toList();
        for (long offset = 0, count; offset < total; offset += count) {
            count = Math.min(total - offset, 1 + random.nextInt(300));
            MemorySegment part = sent.asSlice(offset, count);
            boolean begins = offset == 0;
            Frame frame = switch (kind) {
                case 0 -> begins ? first(id, total, part) : middle(id, offset, part);
                case 1 ->
                    begins
                            ? new Frame(FrameId.SYNC_FIRST, body(TAG, total, id, endpointId, 9L, part))
                            : middle(id, offset, part);
                case 2 ->
                    begins
                            ? new Frame(FrameId.ACTIVE_FIRST, body(0L, part, id, endpointId, total))
                            : new Frame(FrameId.ACTIVE_MIDDLE, body(offset, part, id, endpointId));
                default -> new Frame(FrameId.DATA, body(fabric.outbound.words.getLast(), offset, part));
            };
            queues.get(begins ? 0 : random.nextInt(lanes.size())).add(frame);
        }
        deliverInAnyOrder(random, lanes, queues);
        return expected || kind == 2 ? receive : worker.receive(target, TAG);
    }

    private static void deliverInAnyOrder(Random random, List<ScriptedLane> lanes, List<Deque<Frame>> queues) {
        while (queues.stream().anyMatch(queue -> !queue.isEmpty())) {
            int[] readable = IntStream.range(0, lanes.size())
                    .filter(index ->
                            !queues.get(index).isEmpty() && !lanes.get(index).isPaused())
                    .toArray();
            assertThat(readable).as("the lanes that can go on").isNotEmpty();
            int index = readable[random.nextInt(readable.length)];
            Frame frame = queues.get(index).getFirst();
            lanes.get(index).deliver(frame.id, frame.body, random.nextBoolean());
            if (!lanes.get(index).isPaused()) {
                queues.get(index).removeFirst();
            }
        }
    }

    @Test
    void anEarlyFragmentHoldsNoMemoryAndWaitsOutAFullBudget() {
        ScriptedLane first = open();
        ScriptedLane rail = open();
        send(rail, middle(ID, 100, data.asSlice(100)));
        assertThat(rail.isPaused()).isTrue();
        assertNothingHeld();

        while (!first.isPaused()) {
            first.deliver(FrameId.EAGER_ONLY, new byte[4096], false);
        }
        pass(Duration.ofMinutes(5));
        assertThat(rail.isClosed()).isFalse();

        Request receive = worker.receive(buffer, TAG);
        worker.progress();
        send(first, first(ID, 300, data.asSlice(0, 100)));
        assertThat(rail.isPaused()).isFalse();
        send(rail, middle(ID, 100, data.asSlice(100)));
        assertReceived(receive);
    }

    @Test
    void messagesThatHaveOnlyBegunAreChargedForWhatHasCome() {
        ScriptedLane first = open();
        ScriptedLane rail = open();
        Request receive = worker.receive(buffer, TAG);
        send(first, first(ID, 300, data.asSlice(0, 100)));
        send(rail, middle(ID, 100, data.asSlice(100, 100)));
        for (long later = ID + 1; later < ID + 10; later++) {
            send(first, first(later, 1 << 20, data));
        }
        send(first, middle(ID, 200, data.asSlice(200)));
        assertReceived(receive);

        long offset = data.byteSize();
        for (; !rail.isPaused(); offset += data.byteSize()) {
            send(rail, middle(ID + 1, offset, data));
        }
        assertThat(worker.statistics().get("heldBytes")).isBetween(offset, 64 * 1024L);
        rail.hangUp();
        pass(Duration.ofSeconds(20));
        assertNothingHeld();
    }

    @Test
    void aMessageSurvivesTheWireUpAndTheEndOfItsFirstSocket() {
        ScriptedLane first = open();
        ScriptedLane rail = open();
        Request receive = worker.receive(buffer, TAG);
        send(first, first(ID, 300, data.asSlice(0, 100)));
        send(rail, middle(ID, 100, data.asSlice(100, 100)));
        wireUp(first);
        first.hangUp();
        send(rail, middle(ID, 200, data.asSlice(200)));
        assertReceived(receive);
        pass(Duration.ofSeconds(20));
        assertThat(rail.isClosed()).isTrue();
    }

    @Test
    void theWireUpMayTakeARail() {
        ScriptedLane first = open();
        ScriptedLane rail = open();
        wireUp(rail);
        Request receive = worker.receive(buffer, TAG);
        send(rail, middle(ID, 100, data.asSlice(100, 100)));
        send(first, first(ID, 300, data.asSlice(0, 100)));
        send(first, middle(ID, 200, data.asSlice(200)));
        send(rail, middle(ID, 100, data.asSlice(100, 100)));
        send(first, middle(ID, 200, data.asSlice(200)));
        assertReceived(receive);
    }

    @Test
    void anAnswerIsReachedBehindAFloodOnASocketThatIsStillAnonymous() {
        ScriptedLane first = open();
        wireUp(open());
        while (!first.isPaused()) {
            first.deliver(FrameId.EAGER_ONLY, new byte[4096], false);
        }
        Request send = connect().sendSync(data.asSlice(0, 8), TAG);
        worker.progress();
        assertThat(first.isPaused()).isFalse();
        first.deliver(
                FrameId.SYNC_ACK, Arrays.copyOf(body(fabric.outbound.words.getLast()), AckFrame.SYNC_LENGTH), false);
        assertThat(send.status()).isEqualTo(Status.OK);
    }

    @Test
    void aPutWaitsForTheCrossingRequestThatItHasOvertaken() {
        Region region = context.register(buffer, Access.ALL);
        connect();
        long endpointId = fabric.outbound.words.getLast();
        ScriptedLane first = open();
        ScriptedLane rail = open();
        send(first, first(ID, 300, data.asSlice(0, 100)));
        send(rail, middle(ID, 100, data.asSlice(100)));
        Frame put = new Frame(FrameId.PUT, body(region.address(), endpointId, MemorySegment.ofArray(new int[1]), data));
        send(first, put);
        assertThat(first.isPaused()).isTrue();
        wireUp(rail);
        send(first, put);
        assertThat(fabric.outbound.sentIds).endsWith(FrameId.WRITE_ACK);
        assertThat(buffer.mismatch(data)).isEqualTo(-1);
    }

    @Test
    void aRailIsReadAfterAnAnonymousPeersFirstSocketHasEnded() {
        ScriptedLane first = open();
        ScriptedLane rail = open();
        send(first, first(ID, 300, data.asSlice(0, 100)));
        first.hangUp();
        send(rail, middle(ID, 100, data.asSlice(100)));
        assertReceived(worker.receive(buffer, TAG));
    }

    @Test
    void losingARailFailsTheReceiveThatNeedsIt() {
        ScriptedLane first = open();
        ScriptedLane rail = open();
        Request receive = worker.receive(buffer, TAG);
        send(first, first(ID, 300, data.asSlice(0, 100)));
        send(rail, middle(ID, 100, data.asSlice(100, 50)));
        send(first, middle(ID, 200, data.asSlice(200)));
        rail.hangUp();
        pass(Duration.ofSeconds(20));
        assertThat(receive.status()).isEqualTo(Status.CONNECTION_RESET);
        assertThat(first.isClosed()).isTrue();
        assertNothingHeld();
    }

    @Test
    void waitingForASocketThatNeverComesEnds() {
        ScriptedLane first = open();
        ScriptedLane orphan = open();
        Request receive = worker.receive(buffer, TAG);
        send(first, first(ID, 300, data.asSlice(0, 100)));
        send(first, middle(ID, 200, data.asSlice(200)));
        send(orphan, middle(ID + 1, 100, data.asSlice(100)));
        pass(Duration.ofSeconds(90));
        assertThat(receive.status()).isEqualTo(Status.TIMED_OUT);
        assertThat(first.isClosed() && orphan.isClosed()).isTrue();
        assertNothingHeld();
    }

    @Test
    void aRepeatedFragmentNeverCompletesAMessage() {
        ScriptedLane first = open();
        Request receive = worker.receive(buffer, TAG);
        send(first, first(ID, 300, data.asSlice(0, 100)));
        send(first, middle(ID, 100, data.asSlice(100, 100)));
        send(open(), middle(ID, 100, data.asSlice(100, 100)));
        assertThat(receive.status()).isEqualTo(Status.PROTOCOL_ERROR);
    }

    @Test
    void twoPeersMayUseOneMessageId() {
        ScriptedLane one = open();
        ScriptedLane other = open();
        Request receive = worker.receive(buffer, TAG);
        send(one, first(ID, 300, data.asSlice(0, 100)));
        send(other, first(ID, 300, Payloads.pattern(100, 2)));
        send(other, middle(ID, 100, Payloads.pattern(200, 2)));
        send(one, middle(ID, 100, data.asSlice(100)));
        assertReceived(receive);
    }

    @Test
    void aSocketFromAnotherHostCannotContinueAKnownPeersMessage() {
        ScriptedLane first = open();
        wireUp(first);
        connect();
        Request receive = worker.receive(buffer, TAG);
        send(first, first(ID, 300, data.asSlice(0, 100)));
        ScriptedLane stranger = open();
        stranger.host = InetAddress.ofLiteral("192.0.2.2");
        send(stranger, middle(ID, 100, Payloads.pattern(200, 2)));
        send(open(), middle(ID, 100, data.asSlice(100)));
        assertReceived(receive);
    }

    @Test
    void noSocketCanContinueAWeftPeersMessage() {
        ScriptedLane first = open();
        Address peer = new Address(7, 0, List.of(), new WeftEntry(7, 8192, false, Feature.ALL));
        first.deliver(FrameId.WIREUP, new WireupMessage(WireupMessage.REQUEST, 0, 0, 1, 0, peer).toBytes(), false);
        Request receive = worker.receive(buffer, TAG);
        send(first, first(ID, 300, data.asSlice(0, 100)));
        send(open(), middle(ID, 100, Payloads.pattern(200, 2)));
        send(first, middle(ID, 100, data.asSlice(100)));
        assertReceived(receive);
    }

    private Endpoint connect() {
        return worker.connect(WorkerAddress.of(AddressFormat.packWorker(Address.empty(7))));
    }

    private ScriptedLane open() {
        ScriptedLane lane = new ScriptedLane();
        lane.host = PEER_HOST;
        fabric.accept(lane);
        return lane;
    }

    /** Returns the id of the worker's endpoint. */
    private long wireUp(ScriptedLane lane) {
        lane.deliver(
                FrameId.WIREUP,
                new WireupMessage(WireupMessage.REQUEST, 0, 0, 1, 0, Address.empty(7)).toBytes(),
                false);
        worker.progress();
        return fabric.outbound.words.getLast();
    }

    private void pass(Duration time) {
        for (long second = 0; second < time.toSeconds(); second++) {
            fabric.advance(Duration.ofSeconds(1));
            worker.progress();
        }
    }

    private void assertReceived(Request receive) {
        assertThat(receive.status()).isEqualTo(Status.OK);
        assertThat(buffer.mismatch(data)).isEqualTo(-1);
    }

    private void assertNothingHeld() {
        assertThat(worker.statistics()).containsEntry("heldBytes", 0L).containsEntry("buffersInUse", 0L);
    }

    private static void send(ScriptedLane lane, Frame frame) {
        lane.deliver(frame.id, frame.body, false);
    }

    private static Frame first(long id, long total, MemorySegment part) {
        return new Frame(FrameId.EAGER_FIRST, body(TAG, total, id, part));
    }

    private static Frame middle(long id, long offset, MemorySegment part) {
        return new Frame(FrameId.EAGER_MIDDLE, body(id, offset, part));
    }

    /** Joins words and segments. */
    private static byte[] body(Object... fields) {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        for (Object field : fields) {
            MemorySegment bytes =
                    field instanceof Long word ? MemorySegment.ofArray(new long[] {word}) : (MemorySegment) field;
            body.writeBytes(bytes.toArray(ValueLayout.JAVA_BYTE));
        }
        return body.toByteArray();
    }
}
