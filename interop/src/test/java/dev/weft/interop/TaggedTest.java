package dev.weft.interop;

import static dev.weft.interop.Cases.Group.ALL;
import static dev.weft.interop.Cases.Group.SOME;
import static dev.weft.interop.Session.assertReceived;
import static dev.weft.interop.Session.outcome;
import static dev.weft.interop.peer.Answer.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Request;
import dev.weft.SegmentList;
import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.interop.Session.Link;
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
        Session.run(setup, session -> {
            Link link = session.connect();
            expected(session, link, Sizes.EDGES);
            unexpected(session, link, Sizes.EDGES);
        });
    }

    @Cases(SOME)
    void eitherProtocolWorksAtEverySize(Setup setup) {
        for (String threshold : List.of("0", "inf")) {
            Session.run(setup.withBoth("UCX_RNDV_THRESH", threshold), session -> {
                Link link = session.connect();
                expected(session, link, Sizes.EDGES);
                unexpected(session, link, Sizes.FEW);
                synchronous(session, link, Sizes.FEW);
                truncated(session, link);
            });
        }
    }

    @Cases(ALL)
    void U6_aSynchronousSendCompletesOnlyAfterItsMatch(Setup setup) {
        Session.run(setup, session -> synchronous(session, session.connect(), Sizes.EDGES));
    }

    @Cases(SOME)
    void U4_truncationConsumesTheMessageAndTheSenderSucceeds(Setup setup) {
        Session.run(setup, session -> truncated(session, session.connect()));
    }

    @Cases(SOME)
    void U1_U3_aBurstMatchesInSendOrderAcrossProtocols(Setup setup) {
        Session.run(setup, session -> {
            Link link = session.connect();
            Random random = new Random(1);
            List<Payload> burst = Stream.generate(() -> Payload.of(random.nextInt(1 << random.nextInt(20))))
                    .limit(100)
                    .toList();
            List<Request> ourSends = burst.stream()
                    .map(payload -> link.ours().send(payload.bytes(), payload.seed()))
                    .toList();
            List<Answer> theirSends = burst.stream()
                    .map(payload -> link.theirs().send(payload, payload.seed()))
                    .toList();
            Request request = session.worker.newRequest();
            for (Payload payload : burst) {
                Answer theirs = session.peer.receive(payload, 0, Worker.MASK_ANY, false);
                MemorySegment room = payload.room();
                session.worker.receive(room, 0, room.byteSize(), 0, Worker.MASK_ANY, request);
                assertReceived(request, payload, room);
                assertThat(request.tag()).isEqualTo(payload.seed());
                assertThat(theirs.assertGot(payload).number(2)).isEqualTo(payload.seed());
            }
            ourSends.forEach(send -> send.await(PATIENCE));
            theirSends.forEach(Answer::assertOk);
        });
    }

    @Cases(SOME)
    void bothSidesGatherAndScatter(Setup setup) {
        Session.run(setup, session -> {
            Link link = session.connect();
            Request request = session.worker.newRequest();
            for (long size : Sizes.FEW) {
                Payload out = Payload.of(size);
                link.ours().send(halves(out.bytes()), TAG, request);
                session.peer.receive(out, TAG, Worker.MASK_EXACT, true).assertGot(out);
                request.await(PATIENCE);

                Payload in = Payload.of(size);
                MemorySegment room = in.room();
                session.worker.receive(halves(room), TAG, Worker.MASK_EXACT, request);
                link.theirs().send(in, TAG, true).assertOk();
                assertReceived(request, in, room);
            }
        });
    }

    static void expected(Session session, Link link, List<Long> sizes) {
        for (long size : sizes) {
            Payload out = Payload.of(size);
            Answer theirs = session.peer.receive(out, TAG);
            Payload in = Payload.of(size);
            MemorySegment room = in.room();
            Request ours = session.worker.receive(room, TAG);

            // Commands start in order, so this answer also shows that their receive is posted.
            link.theirs().send(in, TAG).assertOk();
            link.ours().send(out.bytes(), TAG).await(PATIENCE);
            assertReceived(ours, in, room);
            assertThat(theirs.assertGot(out).number(2)).isEqualTo(TAG);
        }
    }

    static void unexpected(Session session, Link link, List<Long> sizes) {
        for (long size : sizes) {
            Payload out = Payload.of(size);
            Payload in = Payload.of(size);
            Request ourSend = link.ours().send(out.bytes(), TAG);
            Answer theirSend = link.theirs().send(in, TAG);
            assertBothWait(session, size);
            finish(session, out, in, ourSend, theirSend);
        }
    }

    static void synchronous(Session session, Link link, List<Long> sizes) {
        for (long size : sizes) {
            Payload out = Payload.of(size);
            Payload in = Payload.of(size);
            Request ourSend = link.ours().sendSync(out.bytes(), TAG);
            Answer theirSend = link.theirs().sendSync(in, TAG);
            assertBothWait(session, size);
            // An acknowledgement that was sent too early would arrive before these.
            session.deliver(link.ours(), Payload.of(1), OTHER_TAG);
            session.deliver(link.theirs(), Payload.of(1), OTHER_TAG);
            assertThat(ourSend.isDone()).isFalse();
            assertThat(theirSend.isDone()).isFalse();
            finish(session, out, in, ourSend, theirSend);
        }
    }

    private static void truncated(Session session, Link link) {
        for (long size : Sizes.FEW.subList(1, Sizes.FEW.size())) {
            Request ourSend = link.ours().send(Payload.of(size).bytes(), TAG);
            assertThat(session.peer.receive(Payload.of(size - 1), TAG).status()).isEqualTo(Status.TRUNCATED);
            ourSend.await(PATIENCE);

            Payload untouched = Payload.of(size);
            MemorySegment room = untouched.bytes();
            Answer theirSend = link.theirs().send(Payload.of(size), TAG);
            assertThat(outcome(session.worker.receive(room.asSlice(0, size - 1), TAG)))
                    .isEqualTo(Status.TRUNCATED);
            assertThat(room.asSlice(size - 1).mismatch(untouched.bytes().asSlice(size - 1)))
                    .isEqualTo(-1);
            theirSend.assertOk();

            expected(session, link, List.of(size));
        }
    }

    private static void assertBothWait(Session session, long size) {
        assertThat(session.awaitMessage(TAG)).isEqualTo(size);
        assertThat(session.peer.awaitMessage(TAG)).isEqualTo(size);
    }

    private static void finish(Session session, Payload out, Payload in, Request ourSend, Answer theirSend) {
        Answer theirs = session.peer.receive(out, TAG);
        session.receive(in, TAG);
        theirs.assertGot(out);
        ourSend.await(PATIENCE);
        theirSend.assertOk();
    }

    private static SegmentList halves(MemorySegment whole) {
        long half = whole.byteSize() / 2;
        return new SegmentList().add(whole, 0, half).add(whole, half, whole.byteSize() - half);
    }
}
