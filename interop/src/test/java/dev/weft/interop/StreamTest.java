package dev.weft.interop;

import static dev.weft.interop.Cases.Group.ALL;
import static dev.weft.interop.Cases.Group.SOME;
import static dev.weft.interop.Fixture.outcome;
import static dev.weft.interop.peer.Answer.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ByteStream;
import dev.weft.Status;
import dev.weft.interop.Fixture.EndpointPair;
import dev.weft.interop.peer.Answer;
import dev.weft.interop.peer.Payload;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Random;

class StreamTest {
    @Cases(ALL)
    void U12_sendsOfEverySize(Setup setup) {
        Fixture.run(setup, fixture -> exchange(fixture, fixture.connect(), Sizes.EDGES));
    }

    @Cases(SOME)
    void U12_theBoundariesBetweenSendsVanish(Setup setup) {
        Fixture.run(setup, fixture -> {
            EndpointPair pair = fixture.connect();
            ByteStream stream = pair.ours().stream();
            Random random = new Random(2);
            Payload payload = Payload.of(500_000);

            Answer theirReceive = pair.theirs().receiveStream(payload);
            for (MemorySegment rest = payload.bytes(); rest.byteSize() > 0; ) {
                rest = rest.asSlice(
                        stream.send(piece(rest, random)).await(TIMEOUT).length());
            }
            theirReceive.assertGot(payload);

            Answer theirSend = pair.theirs().sendStream(payload);
            MemorySegment buffer = payload.newBuffer();
            for (MemorySegment rest = buffer; rest.byteSize() > 0; ) {
                rest = rest.asSlice(
                        stream.receive(piece(rest, random)).await(TIMEOUT).length());
            }
            payload.assertIn(buffer);
            theirSend.assertOk();
        });
    }

    @Cases(SOME)
    void finishingIsUnsupportedAndLeavesTheStreamOpen(Setup setup) {
        Fixture.run(setup, fixture -> {
            EndpointPair pair = fixture.connect();
            assertThat(outcome(pair.ours().stream().finish())).isEqualTo(Status.UNSUPPORTED);
            fixture.assertPaired(pair);
        });
    }

    static void exchange(Fixture fixture, EndpointPair pair, List<Long> sizes) {
        for (long size : sizes) {
            if (size > 0) {
                fixture.stream(pair, Payload.of(size), Payload.of(size));
            }
        }
    }

    private static MemorySegment piece(MemorySegment rest, Random random) {
        return rest.asSlice(0, Math.min(rest.byteSize(), 1L + random.nextInt(1 << random.nextInt(17))));
    }
}
