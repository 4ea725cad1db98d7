package dev.weft.fuzz;

import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.TaggedMessage;
import dev.weft.Worker;
import dev.weft.WorkerAddress;
import dev.weft.internal.security.Token;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.AddressFormat;
import dev.weft.internal.wire.Feature;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.GroupFrames;
import dev.weft.internal.wire.GroupJoin;
import dev.weft.internal.wire.GroupStart;
import dev.weft.internal.wire.WeftEntry;
import dev.weft.internal.wire.WireupMessage;
import dev.weft.internal.worker.DefaultContext;
import dev.weft.testing.memory.SwallowedExceptions;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * A worker whose peer has started a group of lanes, and then sends any of its frames, on any lane, with positions in any
 * order. Nothing may throw, what is held must stay bounded, and at the end every request is done and every buffer is back.
 */
public final class GroupTarget {
    private static final long PEER = 7;
    private static final int MOST_LANES = 6;
    private static final Config CONFIG =
            Defender.UNSECURED.with("WEFT_RECEIVE_BUDGET", "64k").with("WEFT_RESUME_TIMEOUT", "1s");
    private static final int[] SESSION_FRAMES = {
        FrameId.EAGER_ONLY, FrameId.EAGER_ONLY, FrameId.CREDIT, FrameId.ANNOUNCE, FrameId.DATA, FrameId.CLOSE
    };

    final ScriptedFabric fabric = new ScriptedFabric();
    final Context context = DefaultContext.open(CONFIG, fabric);
    final Worker worker = context.newWorker();
    private final MemorySegment buffer = MemorySegment.ofArray(new long[64]);
    private final List<ScriptedLane> lanes = new ArrayList<>(List.of(fabric.inbound));
    private final List<Request> requests = new ArrayList<>();
    private final Input input;
    final Endpoint endpoint;
    final Token token;

    GroupTarget(Input input) {
        this.input = input;
        Address peer =
                new Address(PEER, 0, List.of(), new WeftEntry(PEER, 8192, false, Feature.ALL, 0, false, true, null));
        fabric.openLane();
        fabric.inbound.deliver(
                FrameId.WIREUP, new WireupMessage(WireupMessage.REQUEST, 0, 0, 1, 0, peer).toBytes(), false);
        endpoint = worker.connect(WorkerAddress.of(AddressFormat.packWorker(peer)));
        fabric.inbound.deliver(FrameId.CREDIT, fields(1 << 20, 1 << 16, 0), false);
        fabric.inbound.deliver(FrameId.GROUP_START, new GroupStart(0, new Token(1, 2), 4096, 1, null).toBytes(), false);
        token = fabric.inbound.groupToken;
        Check.that(token != null, "the worker has started its group");
    }

    public static void fuzzerTestOneInput(byte[] bytes) {
        GroupTarget target = new GroupTarget(new Input(bytes));
        try (SwallowedExceptions swallowed = new SwallowedExceptions();
                var _ = target.context) {
            target.run();
            swallowed.assertNone();
        }
    }

    private void run() {
        while (input.hasMore()) {
            act(input.next() % 16, lanes.get(input.next() % lanes.size()));
            worker.progress();
        }
        lanes.forEach(ScriptedLane::hangUp);
        fabric.advance(Duration.ofSeconds(2));
        worker.progress();
        Check.that(requests.stream().allMatch(Request::isDone), "every request is done");
        for (TaggedMessage left = worker.claim(0, 0); left != null; left = worker.claim(0, 0)) {
            left.receive(buffer, 0, 8, worker.newRequest());
        }
        Map<String, Long> counts = worker.statistics();
        Check.that(counts.get("heldBytes") == 0 && counts.get("buffersInUse") == 0, "all is given back");
    }

    private void act(int action, ScriptedLane lane) {
        switch (action) {
            case 0 -> join();
            case 1, 2 -> lane.deliver(FrameId.GROUP_SEEK, fields(number(), input.next()), false);
            case 3, 4 -> lane.deliver(FrameId.GROUP_ACK, acknowledgement(), false);
            case 5 ->
                lane.deliver(
                        FrameId.GROUP_START + input.next() % 9,
                        Arrays.copyOf(fields(number(), number()), input.next() % 48),
                        false);
            case 6, 7, 8 ->
                lane.deliver(
                        SESSION_FRAMES[input.next() % SESSION_FRAMES.length],
                        Arrays.copyOf(fields(word(lane), word(lane), word(lane), word(lane)), 8 * (input.next() % 16)),
                        action == 8);
            case 9 -> requests.add(endpoint.send(buffer.asSlice(0, 2L * input.next()), 0));
            case 10 -> worker.receive(buffer, 0, 2L * input.next(), 0, 0, worker.newRequest());
            case 11 -> requests.add(input.next() < 0xF0 ? endpoint.flush() : endpoint.close());
            case 12 -> lane.toggleRoom();
            case 13 -> lane.hangUp();
            default -> fabric.advance(Duration.ofMillis(input.next()));
        }
    }

    private byte[] acknowledgement() {
        return ByteBuffer.allocate(GroupFrames.ACK_LENGTH)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(number())
                .putLong(number())
                .putInt((int) number())
                .putLong(number())
                .array();
    }

    private void join() {
        if (lanes.size() < MOST_LANES) {
            ScriptedLane lane = new ScriptedLane();
            lanes.add(lane);
            fabric.accept(lane);
            lane.deliver(
                    FrameId.GROUP_JOIN,
                    new GroupJoin(fabric.uuid(), token, (byte) input.next(), number()).toBytes(),
                    false);
        }
    }

    /** Is mostly a multiple of 8, as the positions of the peer's frames are. */
    private long number() {
        int kind = input.next();
        return kind < 0xC0 ? 8L * kind : input.number(kind < 0xF0 ? 2 : 8);
    }

    private long word(ScriptedLane lane) {
        int choice = input.next();
        return choice < 0xC0 ? choice : lane.words.get(choice % lane.words.size());
    }

    static byte[] fields(long... values) {
        ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES * values.length).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asLongBuffer().put(values);
        return bytes.array();
    }
}
