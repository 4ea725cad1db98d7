package dev.weft.interop;

import static dev.weft.interop.Cases.Group.ALL;
import static dev.weft.interop.Cases.Group.SOME;
import static dev.weft.interop.Fixture.assertReceived;
import static dev.weft.interop.Fixture.outcome;
import static dev.weft.interop.peer.Answer.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Request;
import dev.weft.SegmentList;
import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.interop.Fixture.EndpointPair;
import dev.weft.interop.peer.Answer;
import dev.weft.interop.peer.Payload;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

class TaggedTest {
    private static final long TAG = 0xFEDC_BA98_7654_3210L;
    private static final long OTHER_TAG = 7;

    @Cases(ALL)
    void U2_expectedAndUnexpectedMessagesOfEverySize(Setup setup) {
        Fixture.run(setup, fixture -> {
            EndpointPair pair = fixture.connect();
            expected(fixture, pair, Sizes.EDGES);
            unexpected(fixture, pair, Sizes.EDGES);
        });
    }

    @Cases(SOME)
    void eitherProtocolWorksAtEverySize(Setup setup) {
        for (String threshold : List.of("0", "inf")) {
            Fixture.run(setup.withBoth("UCX_RNDV_THRESH", threshold), fixture -> {
                EndpointPair pair = fixture.connect();
                expected(fixture, pair, Sizes.EDGES);
                unexpected(fixture, pair, Sizes.FEW);
                synchronous(fixture, pair, Sizes.FEW);
                truncated(fixture, pair);
            });
        }
    }

    @Cases(ALL)
    void U6_aSynchronousSendCompletesOnlyAfterItsMatch(Setup setup) {
        Fixture.run(setup, fixture -> synchronous(fixture, fixture.connect(), Sizes.EDGES));
    }

    @Cases(SOME)
    void U4_truncationConsumesTheMessageAndTheSenderSucceeds(Setup setup) {
        Fixture.run(setup, fixture -> truncated(fixture, fixture.connect()));
    }

    @Cases(SOME)
    void U1_U3_aBurstMatchesInSendOrderAcrossProtocols(Setup setup) {
        Fixture.run(setup, fixture -> {
            EndpointPair pair = fixture.connect();
            Random random = new Random(1);
            List<Payload> burst = Stream.generate(() -> Payload.of(random.nextInt(1 << random.nextInt(20))))
                    .limit(100)
                    .toList();
            List<Request> ourSends = burst.stream()
                    .map(payload -> pair.ours().send(payload.bytes(), payload.seed()))
                    .toList();
            List<Answer> theirSends = burst.stream()
                    .map(payload -> pair.theirs().send(payload, payload.seed()))
                    .toList();
            Request request = fixture.worker.newRequest();
            for (Payload payload : burst) {
                Answer theirs = fixture.peer.receive(payload, 0, Worker.MASK_ANY, false);
                MemorySegment buffer = payload.newBuffer();
                fixture.worker.receive(buffer, 0, buffer.byteSize(), 0, Worker.MASK_ANY, request);
                assertReceived(request, payload, buffer);
                assertThat(request.tag()).isEqualTo(payload.seed());
                assertThat(theirs.assertGot(payload).number(2)).isEqualTo(payload.seed());
            }
            ourSends.forEach(send -> send.await(TIMEOUT));
            theirSends.forEach(Answer::assertOk);
        });
    }

    @Cases(SOME)
    void bothSidesGatherAndScatter(Setup setup) {
        Fixture.run(setup, fixture -> {
            EndpointPair pair = fixture.connect();
            Request request = fixture.worker.newRequest();
            for (long size : Sizes.FEW) {
                Payload out = Payload.of(size);
                pair.ours().send(halves(out.bytes()), TAG, request);
                fixture.peer.receive(out, TAG, Worker.MASK_EXACT, true).assertGot(out);
                request.await(TIMEOUT);

                Payload in = Payload.of(size);
                MemorySegment buffer = in.newBuffer();
                fixture.worker.receive(halves(buffer), TAG, Worker.MASK_EXACT, request);
                pair.theirs().send(in, TAG, true).assertOk();
                assertReceived(request, in, buffer);
            }
        });
    }

    static void expected(Fixture fixture, EndpointPair pair, List<Long> sizes) {
        for (long size : sizes) {
            Payload out = Payload.of(size);
            Answer theirs = fixture.peer.receive(out, TAG);
            Payload in = Payload.of(size);
            MemorySegment buffer = in.newBuffer();
            Request ours = fixture.worker.receive(buffer, TAG);

            // Commands start in order, so this answer also shows that their receive is posted.
            pair.theirs().send(in, TAG).assertOk();
            pair.ours().send(out.bytes(), TAG).await(TIMEOUT);
            assertReceived(ours, in, buffer);
            assertThat(theirs.assertGot(out).number(2)).isEqualTo(TAG);
        }
    }

    static void unexpected(Fixture fixture, EndpointPair pair, List<Long> sizes) {
        for (long size : sizes) {
            Payload out = Payload.of(size);
            Payload in = Payload.of(size);
            Request ourSend = pair.ours().send(out.bytes(), TAG);
            Answer theirSend = pair.theirs().send(in, TAG);
            assertBothWait(fixture, size);
            finish(fixture, out, in, ourSend, theirSend);
        }
    }

    static void synchronous(Fixture fixture, EndpointPair pair, List<Long> sizes) {
        for (long size : sizes) {
            Payload out = Payload.of(size);
            Payload in = Payload.of(size);
            Request ourSend = pair.ours().sendSync(out.bytes(), TAG);
            Answer theirSend = pair.theirs().sendSync(in, TAG);
            assertBothWait(fixture, size);
            // An acknowledgement that was sent too early would arrive before these.
            fixture.deliver(pair.ours(), Payload.of(1), OTHER_TAG);
            fixture.deliver(pair.theirs(), Payload.of(1), OTHER_TAG);
            assertThat(ourSend.isDone()).isFalse();
            assertThat(theirSend.isDone()).isFalse();
            finish(fixture, out, in, ourSend, theirSend);
        }
    }

    private static void truncated(Fixture fixture, EndpointPair pair) {
        for (long size : Sizes.FEW.subList(1, Sizes.FEW.size())) {
            Request ourSend = pair.ours().send(Payload.of(size).bytes(), TAG);
            assertThat(fixture.peer.receive(Payload.of(size - 1), TAG).status()).isEqualTo(Status.TRUNCATED);
            ourSend.await(TIMEOUT);

            Payload untouched = Payload.of(size);
            MemorySegment buffer = untouched.bytes();
            Answer theirSend = pair.theirs().send(Payload.of(size), TAG);
            assertThat(outcome(fixture.worker.receive(buffer.asSlice(0, size - 1), TAG)))
                    .isEqualTo(Status.TRUNCATED);
            assertThat(buffer.asSlice(size - 1).mismatch(untouched.bytes().asSlice(size - 1)))
                    .isEqualTo(-1);
            theirSend.assertOk();

            expected(fixture, pair, List.of(size));
        }
    }

    private static void assertBothWait(Fixture fixture, long size) {
        assertThat(fixture.awaitMessage(TAG)).isEqualTo(size);
        assertThat(fixture.peer.awaitMessage(TAG)).isEqualTo(size);
    }

    private static void finish(Fixture fixture, Payload out, Payload in, Request ourSend, Answer theirSend) {
        Answer theirs = fixture.peer.receive(out, TAG);
        fixture.receive(in, TAG);
        theirs.assertGot(out);
        ourSend.await(TIMEOUT);
        theirSend.assertOk();
    }

    private static SegmentList halves(MemorySegment whole) {
        long half = whole.byteSize() / 2;
        return new SegmentList().add(whole, 0, half).add(whole, half, whole.byteSize() - half);
    }
}
