package dev.weft.conformance;

import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.pattern;

import dev.weft.Access;
import dev.weft.Endpoint;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.Worker;
import dev.weft.testing.Payloads;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;

/** A {@link Rig} whose workers are connected before the test starts. */
abstract class ConnectedRig extends Rig {
    static final long TAG = 0x8123_4567_89AB_CDEFL;

    /** Lengths just below and above the word, cache line, frame and segment sizes that transports choose. */
    static final List<Integer> LENGTHS = List.of(
            0, 1, 7, 8, 9, 16, 17, 56, 57, 240, 248, 249, 1000, 2047, 2048, 8176, 8184, 8185, 8192, 8193, 16_377,
            65_520, 65_528, 65_529, 65_537, 262_145, 1_048_579);

    static final String DEFAULT_THRESHOLD = "UCX_RNDV_THRESH=auto";
    static final String NEVER_RENDEZVOUS = "UCX_RNDV_THRESH=inf";
    static final String ALWAYS_RENDEZVOUS = "UCX_RNDV_THRESH=0";

    /** The sender's end. */
    Endpoint out;

    /** The receiver's end. */
    Endpoint back;

    @Override
    void open(Setup chosen) {
        super.open(chosen);
        Pair pair = connect(sender, receiver);
        out = pair.client();
        back = pair.server();
    }

    Request receive(MemorySegment buffer, long tag, long mask) {
        Request request = receiver.newRequest();
        receiver.receive(buffer, 0, buffer.byteSize(), tag, mask, request);
        return request;
    }

    /** Waits until the receiver could take a message with this tag. */
    void awaitArrival(long tag) {
        Request found = receiver.newRequest();
        until(() -> receiver.probe(tag, Worker.MASK_EXACT, found));
    }

    /** Checks that a message still gets from this endpoint to that worker. */
    void assertCarries(Endpoint from, Worker to) {
        MemorySegment message = pattern(SMALL, 99);
        MemorySegment buffer = blank(SMALL);
        succeed(from.send(message, ~TAG), to.receive(buffer, ~TAG));
        assertBytes(buffer, message);
    }

    /** Registers blank memory at the receiver. Each access to it needs the receiver's progress. */
    Region servedRegion(long length) {
        return receiverContext.register(blank(length), Access.ALL);
    }

    /**
     * Returns two blank regions of the receiver: a registered one, and an allocated one that the peer maps if it can.
     */
    List<Region> regionsOfEachKind(long length) {
        Region allocated = receiverContext.allocate(length, Access.ALL);
        allocated.memory().fill(Payloads.BLANK);
        return List.of(servedRegion(length), allocated);
    }

    RemoteRegion reach(Region region) {
        return out.remoteRegion(region.key());
    }

    /**
     * Pauses the receiver, and fills the lane with puts, which unlike messages need hardly any credit.
     *
     * @return some sends that are queued behind the puts; the n-th holds the pattern of seed n
     */
    List<Request> fillLane(Endpoint endpoint) {
        MemorySegment filler = blank(4L * LARGE);
        RemoteRegion sink =
                endpoint.remoteRegion(servedRegion(filler.byteSize()).key());
        long stalls = count(endpoint, "laneStalls");
        pause(receiver);
        until(() -> {
            sink.put(filler, 0);
            return endpoint.pendingBytes() >= 2 * filler.byteSize() && count(endpoint, "laneStalls") > stalls;
        });
        return IntStream.range(0, 3)
                .mapToObj(index -> endpoint.send(pattern(MEDIUM, index), TAG))
                .toList();
    }

    /** Receives and checks what {@link #fillLane} sent. */
    void receiveQueuedSends(int count) {
        MemorySegment buffer = blank(MEDIUM);
        for (int index = 0; index < count; index++) {
            succeed(receiver.receive(buffer, TAG));
            assertBytes(buffer, pattern(MEDIUM, index));
        }
    }
}
