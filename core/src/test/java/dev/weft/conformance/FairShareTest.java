package dev.weft.conformance;

import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.pattern;
import static dev.weft.testing.Payloads.word;
import static dev.weft.testing.Payloads.wordIn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.Atomic;
import dev.weft.Endpoint;
import dev.weft.Listener;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** How a peer that floods, is idle or disconnects affects other peers, and its own later messages. */
class FairShareTest extends ConnectedRig {
    private static final String SMALL_BUDGET = "WEFT_RECEIVE_BUDGET=1m";
    private static final long UNMATCHED_TAG = 0xBAD;

    /** More messages than the small budget could hold even as rendezvous headers (RTS). */
    private static final int FLOOD = 5000;

    @Conformance(settings = SMALL_BUDGET, by = Setup.Way.LISTENER)
    void whatDepartedPeersLeftStaysReceivableAndBlocksNobody() {
        long completed = 0;
        for (int visit = 0; visit < 10; visit++) {
            Pair pair = connect(sender, receiver);
            List<Request> sends = flood(pair.client());
            pair.client().abort();
            pair.server().abort();
            completed += sends.stream().filter(send -> send.status().isOk()).count();
        }
        assertThat(count(receiver, "unexpectedMessages")).isEqualTo(completed);

        Endpoint healthy = connect(sender, receiver).client();
        for (int exchange = 0; exchange < 100; exchange++) {
            Request header = receiver.receive(word(0), 2);
            succeed(healthy.send(pattern(4096, 1), 1));
            succeed(healthy.send(word(1), 2), header);
            succeed(receiver.receive(blank(4096), 1));
        }
        for (; completed > 0; completed--) {
            succeed(receiver.receive(word(0), UNMATCHED_TAG));
        }
    }

    @Conformance(settings = SMALL_BUDGET, by = Setup.Way.LISTENER)
    void aPeerThatConnectedDuringAShortageSendsEagerlyOnceItIsOver() {
        List<Request> flooded = new ArrayList<>();
        for (int flooder = 0; flooder < 4; flooder++) {
            flooded.addAll(flood(connect(sender, receiver).client()));
        }
        Endpoint late = connect(sender, receiver).client();
        flooded.forEach(_ -> succeed(receiver.receive(word(0), UNMATCHED_TAG)));
        until(() -> count(receiver, "promisedBytes") == 0);
        succeed(late.send(pattern(MEDIUM, 1), TAG));
    }

    @Conformance(settings = SMALL_BUDGET)
    void everyKindOfOperationGetsPastAFloodOfMessages() {
        flood(out);
        assertEverythingButStreamsGetsThrough();
        MemorySegment bytes = pattern(MEDIUM, 1);
        MemorySegment buffer = blank(MEDIUM);
        succeed(out.stream().send(bytes), back.stream().receiveFully(buffer), out.flush());
        assertBytes(buffer, bytes);
    }

    @Conformance(settings = SMALL_BUDGET)
    void messagesGetPastAnUnreadStreamAndAFlushDoesNot() {
        MemorySegment bytes = pattern(2 << 20, 1);
        List<Request> behind =
                List.of(out.stream().send(bytes), out.flush(), out.stream().finish());
        assertEverythingButStreamsGetsThrough();
        assertThat(behind).noneMatch(Request::isDone);
        MemorySegment buffer = blank(bytes.byteSize());
        succeed(back.stream().receiveFully(buffer));
        succeed(behind);
        assertBytes(buffer, bytes);
        expect(back.stream().receive(buffer), Status.END_OF_STREAM);
    }

    private void assertEverythingButStreamsGetsThrough() {
        for (int length : List.of(0, SMALL, LARGE)) {
            MemorySegment message = pattern(length, 1);
            MemorySegment buffer = blank(length);
            succeed(receiver.receive(buffer, TAG), out.sendSync(message, TAG));
            assertBytes(buffer, message);
        }
        Request probed = out.send(word(7), TAG);
        awaitArrival(TAG);
        MemorySegment buffer = word(0);
        succeed(receiver.claim(TAG, Worker.MASK_EXACT).receive(buffer), probed);
        assertThat(wordIn(buffer)).isEqualTo(7);

        List<Request> fetches = new ArrayList<>();
        receiver.onActiveMessage(1, message -> fetches.add(message.receive(blank(LARGE))));
        EACH_PROTOCOL.forEach(length -> succeed(out.sendActive(1, MemorySegment.NULL, pattern(length, 1))));
        until(() -> fetches.size() == EACH_PROTOCOL.size());
        succeed(fetches);

        RemoteRegion counter = reach(receiverContext.register(word(0), Access.ALL));
        for (long expected = 0; expected < 200; expected++) {
            assertThat(succeed(counter.fetch(Atomic.ADD_64, 0, 1)).value()).isEqualTo(expected);
        }
    }

    @Conformance(settings = SMALL_BUDGET, by = Setup.Way.LISTENER)
    void aLoopOverManyProbesFindsTheLastOfThem() {
        flood(out);
        out.send(word(1), 199);
        Request found = receiver.newRequest();
        until(() -> LongStream.range(0, 200).anyMatch(tag -> receiver.probe(tag, Worker.MASK_EXACT, found)));
        assertThat(found.tag()).isEqualTo(199);
    }

    @Conformance(settings = SMALL_BUDGET)
    void aWithheldSendIsCancelledAtOnceAndNeverReceived() {
        flood(out);
        Request cancelled = out.send(word(1), TAG);
        awaitArrival(TAG);
        MemorySegment buffer = word(0);
        Request receive = receiver.receive(buffer, TAG);
        cancelled.cancel();
        assertThat(cancelled.status()).isEqualTo(Status.CANCELLED);
        succeed(out.send(word(2), TAG), receive);
        assertThat(wordIn(buffer)).isEqualTo(2);
    }

    /** With one sender, which message each receive gets does not depend on when either was started. */
    @Conformance(settings = "WEFT_RECEIVE_BUDGET=64k", by = Setup.Way.LISTENER)
    void messagesMatchInOrderWhileTheirSenderIsHeldBackAndReleased_U3() {
        Random random = new Random(13);
        List<Long> tags = random.longs(1500, 0, 64).boxed().toList();
        List<Integer> unmatched =
                new ArrayList<>(IntStream.range(0, tags.size()).boxed().toList());
        List<Request> requests = new ArrayList<>();
        Map<MemorySegment, Integer> expected = new LinkedHashMap<>();
        int sent = 0;
        while (!unmatched.isEmpty()) {
            for (int burst = random.nextInt(20) == 0 ? 200 : 0; burst > 0 && sent < tags.size(); burst--, sent++) {
                requests.add(out.send(word(sent), tags.get(sent)));
            }
            long tag = tags.get(unmatched.get(random.nextInt(unmatched.size())));
            long mask = List.of(Worker.MASK_EXACT, 0x3FL, 0x38L, 0x07L, 0L).get(random.nextInt(5));
            Integer earliest = unmatched.stream()
                    .filter(index -> ((tags.get(index) ^ tag) & mask) == 0)
                    .findFirst()
                    .orElseThrow();
            unmatched.removeIf(earliest::equals);
            MemorySegment buffer = word(-1);
            expected.put(buffer, earliest);
            if (earliest < sent && random.nextInt(10) == 0) {
                until(() -> receiver.probe(tag, mask, receiver.newRequest()));
                requests.add(receiver.claim(tag, mask).receive(buffer));
            } else {
                requests.add(receive(buffer, tag, mask));
            }
            if (earliest < sent && random.nextInt(4) == 0) {
                succeed(requests.getLast());
            }
            progress();
        }
        for (; sent < tags.size(); sent++) {
            requests.add(out.send(word(sent), tags.get(sent)));
        }
        succeed(requests);
        expected.forEach((buffer, index) -> assertThat(wordIn(buffer)).isEqualTo((long) index));
        assertThat(count(out, "sentRendezvous")).isPositive();
    }

    @Conformance(apart = true, by = Setup.Way.LISTENER)
    void creditComesBackFromAFrozenPeerWhichThenGoesOn() {
        MemorySegment bytes = pattern(1 << 20, 1);
        MemorySegment buffer = blank(bytes.byteSize());
        until(() -> {
            succeed(out.stream().send(bytes), back.stream().receiveFully(buffer));
            return count(receiver, "promisedBytes") > 0;
        });
        pause(sender);
        until(() -> count(receiver, "promisedBytes") == 0);
        resume(sender);
        buffer.fill((byte) 0);
        succeed(out.stream().send(bytes), back.stream().receiveFully(buffer));
        assertBytes(buffer, bytes);
    }

    @Conformance(settings = SMALL_BUDGET, by = Setup.Way.LISTENER)
    void idlePeersTakeNothingFromTheShareOfANewOne() {
        for (int idle = 0; idle < 80; idle++) {
            connect(sender, receiver);
        }
        assertThat(count(receiver, "promisedBytes")).isZero();
        flood(connect(sender, receiver).client());
        assertThat(count(receiver, "heldBytes")).isGreaterThan((1 << 20) / 3);
    }

    @Conformance(apart = true, by = Setup.Way.LISTENER)
    void theUnreadBytesOfAnEndpointThatNobodyCanReachAreFreed() {
        Endpoint client;
        try (Listener listener = receiver.listen(setup.anyPort(), receiver::accept)) {
            client = own(sender.connect(listener.address()));
            succeed(client.stream().send(word(1)), client.flush());
        }
        until(() -> count(receiver, "heldBytes") > 0);
        client.abort();
        until(() -> count(receiver, "endpoints") == 1);
        until(() -> {
            System.gc();
            return count(receiver, "heldBytes") == 0;
        });
    }

    /** Sends until the sender is held back. The flush overtakes the sends that are withheld. */
    private List<Request> flood(Endpoint endpoint) {
        MemorySegment message = word(0);
        List<Request> sends = IntStream.range(0, FLOOD)
                .mapToObj(_ -> endpoint.send(message, UNMATCHED_TAG))
                .toList();
        succeed(endpoint.flush());
        // A flush does not prove that the peer has read anything, but an answered access does.
        succeed(endpoint.remoteRegion(servedRegion(8).key()).get(word(0), 0));
        assertThat(sends.getLast().isDone()).isFalse();
        return sends;
    }
}
