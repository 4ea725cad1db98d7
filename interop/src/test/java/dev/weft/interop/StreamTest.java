package dev.weft.interop;

import static dev.weft.interop.Cases.Group.ALL;
import static dev.weft.interop.Cases.Group.SOME;
import static dev.weft.interop.Session.outcome;
import static dev.weft.interop.peer.Answer.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ByteStream;
import dev.weft.Status;
import dev.weft.interop.Session.Link;
import dev.weft.interop.peer.Answer;
import dev.weft.interop.peer.Payload;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Random;

class StreamTest {
    @Cases(ALL)
    void U12_sendsOfEverySize(Setup setup) {
        Session.run(setup, session -> exchange(session, session.connect(), Sizes.EDGES));
    }

    @Cases(SOME)
    void U12_theBoundariesBetweenSendsVanish(Setup setup) {
        Session.run(setup, session -> {
            Link link = session.connect();
            ByteStream stream = link.ours().stream();
            Random random = new Random(2);
            Payload payload = Payload.of(500_000);

            Answer theirReceive = link.theirs().receiveStream(payload);
            for (MemorySegment rest = payload.bytes(); rest.byteSize() > 0; ) {
                rest = rest.asSlice(
                        stream.send(piece(rest, random)).await(PATIENCE).length());
            }
            theirReceive.assertGot(payload);

            Answer theirSend = link.theirs().sendStream(payload);
            MemorySegment room = payload.room();
            for (MemorySegment rest = room; rest.byteSize() > 0; ) {
                rest = rest.asSlice(
                        stream.receive(piece(rest, random)).await(PATIENCE).length());
            }
            payload.assertIn(room);
            theirSend.assertOk();
        });
    }

    @Cases(SOME)
    void finishingIsUnsupportedAndLeavesTheStreamOpen(Setup setup) {
        Session.run(setup, session -> {
            Link link = session.connect();
            assertThat(outcome(link.ours().stream().finish())).isEqualTo(Status.UNSUPPORTED);
            session.assertPaired(link);
        });
    }

    static void exchange(Session session, Link link, List<Long> sizes) {
        for (long size : sizes) {
            if (size > 0) {
                session.stream(link, Payload.of(size), Payload.of(size));
            }
        }
    }

    private static MemorySegment piece(MemorySegment rest, Random random) {
        return rest.asSlice(0, Math.min(rest.byteSize(), 1L + random.nextInt(1 << random.nextInt(17))));
    }
}
