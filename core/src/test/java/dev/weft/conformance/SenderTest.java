package dev.weft.conformance;

import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.pattern;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.TaggedMessage;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** A tagged message names its sender, and an endpoint receives from its peer alone. */
class SenderTest extends ConnectedRig {
    private Pair secondPeer() {
        return connect(newWorker(newContext()), receiver);
    }

    @Conformance
    void aReceiveAProbeAndAClaimNameTheSender() {
        for (int length : EACH_PROTOCOL) {
            Request early = receiver.receive(blank(length), TAG);
            assertThat(early.endpoint()).isNull();
            succeed(out.send(blank(length), TAG), early);
            assertThat(early.endpoint()).isSameAs(back);

            Request send = out.send(blank(length), TAG);
            Request probed = receiver.newRequest();
            until(() -> receiver.probe(TAG, Worker.MASK_EXACT, probed));
            TaggedMessage claimed = receiver.claim(TAG, Worker.MASK_EXACT);
            Request late = claimed.receive(blank(length));
            succeed(send, late);
            assertThat(List.of(probed.endpoint(), claimed.endpoint(), late.endpoint()))
                    .containsOnly(back);
        }
    }

    @Conformance
    void aReusedRequestForgetsItsEarlierSender() {
        Request request = receive(blank(8), TAG, Worker.MASK_EXACT);
        succeed(out.send(blank(8), TAG), request);

        receiver.receive(blank(8), 0, 8, TAG, Worker.MASK_EXACT, request);
        request.cancel();

        assertThat(request.endpoint()).isNull();
    }

    @Conformance(apart = true)
    void aReceiverThatIsBehindKeepsTheOrderWhileAnotherPeerIsAwaited() {
        Pair other = secondPeer();
        Request awaited = other.server().receive(blank(8), TAG);
        succeed(other.client().send(blank(8), TAG + 2), other.client().flush());
        SplittableRandom random = new SplittableRandom(2);
        for (int round = 0; round < 50; round++) {
            List<Request> receives = new ArrayList<>(List.of(back.receive(blank(20), TAG)));
            for (int length = 1; length <= 20; length++) {
                out.send(blank(length), TAG);
            }
            succeed(receives.getFirst());
            while (receives.size() < 20) {
                boolean fromAny = random.nextInt(5) == 0;
                receives.add(fromAny ? receiver.receive(blank(20), TAG) : back.receive(blank(20), TAG));
                if (random.nextInt(3) == 0) {
                    succeed(receives.getLast());
                }
            }
            for (int index = 0; index < 20; index++) {
                assertThat(succeed(receives.get(index)).length()).isEqualTo(index + 1);
            }
        }
        assertThat(awaited.isDone()).isFalse();
    }

    @Conformance(apart = true)
    void eachMessageGoesToTheEarliestReceiveThatMayTakeIt() {
        Pair other = secondPeer();
        List<Pair> peers = List.of(new Pair(out, back), other);
        SplittableRandom random = new SplittableRandom(1);
        record Entry(Endpoint peer, long tag, long mask, int number, Request request) {}
        List<Entry> posted = new ArrayList<>();
        List<Entry> unexpected = new ArrayList<>();
        for (int step = 1; step <= 300; step++) {
            Pair peer = peers.get(random.nextInt(2));
            boolean sends = random.nextBoolean();
            long tag = random.nextInt(4);
            long mask = sends || random.nextBoolean() ? Worker.MASK_EXACT : random.nextInt(3);
            Endpoint from = sends || random.nextInt(4) > 0 ? peer.server() : null;
            Request request = receiver.newRequest();
            if (sends) {
                long before = count(receiver, "messagesReceived");
                peer.client().send(blank(step), tag);
                until(() -> count(receiver, "messagesReceived") > before);
            } else if (from == null) {
                receiver.receive(blank(300), 0, 300, tag, mask, request);
            } else {
                from.receive(blank(300), 0, 300, tag, mask, request);
            }
            Entry added = new Entry(from, tag, mask, step, request);
            List<Entry> candidates = sends ? posted : unexpected;
            Entry match = candidates.stream()
                    .filter(entry -> ((entry.tag ^ tag) & entry.mask & mask) == 0
                            && (from == null || entry.peer == null || entry.peer == from))
                    .findFirst()
                    .orElse(null);
            if (match == null) {
                (sends ? unexpected : posted).add(added);
            } else {
                candidates.remove(match);
                Entry message = sends ? added : match;
                Request done = succeed((sends ? match : added).request);
                assertThat(List.of(done.length(), done.endpoint()))
                        .as("step %d", step)
                        .containsExactly((long) message.number, message.peer);
            }
        }
        assertThat(posted).noneMatch(entry -> entry.request.isDone());
        posted.forEach(entry -> entry.request.cancel());
    }

    @Conformance(apart = true)
    void aReceiveFromAPeerFailsWithItAndWhatItLeftCanBeTakenOrDiscarded() {
        Pair other = secondPeer();
        Request first = back.receive(blank(8), 1);
        Request second = back.receive(blank(8), 2);
        Request unaffected = other.server().receive(blank(8), 1);
        succeed(
                out.send(pattern(SMALL, 1), TAG),
                out.send(blank(8), 3),
                out.send(blank(8), 4),
                other.client().send(blank(8), 3));
        until(() -> count(receiver, "unexpectedMessages") == 4);

        close(sender);

        expect(first, Status.CONNECTION_RESET);
        assertThat(expect(second, Status.CONNECTION_RESET).endpoint()).isSameAs(back);
        MemorySegment buffer = blank(SMALL);
        succeed(back.receive(buffer, TAG));
        assertBytes(buffer, pattern(SMALL, 1));
        assertThat(back.receive(buffer, TAG).status()).isEqualTo(Status.CONNECTION_RESET);
        assertThat(back.discardMessages()).isEqualTo(2);
        assertThat(back.claim(0, Worker.MASK_ANY)).isNull();
        assertThat(other.server().probe(3, Worker.MASK_EXACT, receiver.newRequest()))
                .isTrue();
        succeed(other.client().send(blank(8), 1), unaffected);
    }

    @Conformance
    void aGracefulCloseAtEitherEndEndsTheReceivesThatWait() {
        Request there = back.receive(blank(8), TAG);
        Request here = out.receive(blank(8), TAG);

        succeed(out.close());

        expect(here, Status.CANCELLED);
        expect(there, Status.CLOSED_BY_PEER);
        assertThat(back.receive(blank(8), TAG).status()).isEqualTo(Status.CLOSED_BY_PEER);
    }

    @Conformance(apart = true, settings = "WEFT_RECEIVE_BUDGET=256k")
    void aMessageThatItsSenderWithholdsIsFoundDespiteAnotherPeersMatch() {
        Pair other = secondPeer();
        other.client().send(blank(8), 1);
        other.client().send(blank(8), 2);
        until(() -> count(receiver, "unexpectedMessages") == 2);
        Request wrongPeer = other.server().receive(blank(SMALL), 3);
        for (int index = 0; index < 300; index++) {
            out.send(blank(1000), TAG);
        }
        for (int tag = 1; tag <= 3; tag++) {
            out.send(blank(SMALL), tag);
        }

        assertThat(succeed(back.receive(blank(SMALL), 1)).length()).isEqualTo(SMALL);
        Request found = receiver.newRequest();
        until(() -> back.probe(2, Worker.MASK_EXACT, found));
        assertThat(found.length()).isEqualTo(SMALL);
        succeed(back.receive(blank(SMALL), 3));
        assertThat(wrongPeer.isDone()).isFalse();
    }

    @Conformance(apart = true)
    void anotherPeersMessageDoesNotKeepAReceiveFromWaitingAgain() {
        Pair other = secondPeer();
        Request expired = out.send(blank(LARGE), TAG);
        awaitArrival(TAG);
        pause(sender);
        Request receive = back.receive(blank(LARGE), TAG);
        succeed(other.client().send(blank(8), TAG), other.server().receive(blank(8), TAG));

        expired.cancel();
        resume(sender);
        out.send(blank(SMALL), TAG);

        assertThat(succeed(receive).length()).isEqualTo(SMALL);
    }

    @Conformance
    void theWorkerSaysWhichStreamsHaveData() {
        succeed(out.stream().send(blank(10)));
        until(() -> back.stream().available() == 10);
        assertThat(List.of(receiver.pollStream(), receiver.pollStream())).containsOnly(back);

        succeed(back.stream().receiveFully(blank(10)));
        assertThat(receiver.pollStream()).isNull();

        succeed(out.stream().finish());
        until(() -> receiver.pollStream() == back);
        assertThat(receiver.pollStream()).isNull();
        expect(back.stream().receive(blank(1)), Status.END_OF_STREAM);
    }
}
