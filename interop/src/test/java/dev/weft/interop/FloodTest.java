package dev.weft.interop;

import static dev.weft.interop.Cases.Group.SOME;
import static dev.weft.interop.Fixture.assertReceived;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.interop.Fixture.EndpointPair;
import dev.weft.interop.peer.Answer;
import dev.weft.interop.peer.Payload;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Native UCX has no flow control but TCP's, so a Weft worker over its budget has to stop reading. */
class FloodTest {
    private static final long TAG = 1;
    private static final Duration QUIET = Duration.ofMillis(200);

    @Cases(SOME)
    void aTaggedFloodIsHeldBackAndNothingIsLost(Setup setup) {
        Fixture.run(frugal(setup), fixture -> {
            EndpointPair pair = fixture.connect();
            List<Payload> flood = flood();
            List<Answer> sends = flood.stream()
                    .map(payload -> pair.theirs().send(payload, TAG))
                    .toList();
            assertHeldBack(fixture, sends);
            flood.forEach(payload -> fixture.receive(payload, TAG));
            sends.forEach(Answer::assertOk);
        });
    }

    @Cases(SOME)
    void aStreamFloodIsHeldBackAndNothingIsLost(Setup setup) {
        Fixture.run(frugal(setup), fixture -> {
            EndpointPair pair = fixture.connect();
            List<Payload> flood = flood();
            List<Answer> sends = flood.stream().map(pair.theirs()::sendStream).toList();
            assertHeldBack(fixture, sends);
            for (Payload payload : flood) {
                MemorySegment buffer = payload.newBuffer();
                assertReceived(pair.ours().stream().receiveFully(buffer), payload, buffer);
            }
            sends.forEach(Answer::assertOk);
        });
    }

    /** The frame that completes the connection can be behind the flood, and so unread. */
    static Stream<Setup> nativeSendsFirst() {
        return Setup.all()
                .filter(setup -> setup.peerMode()
                        && (setup.way() == Setup.Way.WEFT_LISTENS || setup.way() == Setup.Way.NATIVE_FIRST));
    }

    @Tag("extended")
    @ParameterizedTest
    @MethodSource("nativeSendsFirst")
    void aConnectionDoesNotTimeOutWhileItIsHeldBack(Setup setup) {
        Duration timeout = Duration.ofSeconds(3);
        Fixture.run(frugal(setup).withWeft("WEFT_CONNECT_TIMEOUT", timeout.toSeconds() + "s"), fixture -> {
            EndpointPair pair = fixture.startConnecting();
            List<Payload> flood = flood();
            flood.forEach(payload -> pair.theirs().send(payload, TAG));
            fixture.peer.start("version").awaitWithoutProgress();
            assertThat(fixture.worker.await(() -> pair.ours().status().code() < 0, timeout.plus(QUIET)))
                    .as("the endpoint has failed")
                    .isFalse();
            flood.forEach(payload -> fixture.receive(payload, TAG));
            fixture.assertPaired(pair);
        });
    }

    /** The sockets are kept small, so that the kernel cannot hold the flood either. */
    private static Setup frugal(Setup setup) {
        return setup.withWeft("WEFT_RECEIVE_BUDGET", "1m")
                .withNative("UCX_RNDV_THRESH", "inf")
                .withBoth("UCX_TCP_SNDBUF", "256k")
                .withBoth("UCX_TCP_RCVBUF", "256k");
    }

    /** About 10 MB, in short and fragmented messages. */
    private static List<Payload> flood() {
        return IntStream.range(0, 1000)
                .mapToObj(index -> Payload.of(index % 10 == 0 ? 90_000 : 1 + index))
                .toList();
    }

    private static void assertHeldBack(Fixture fixture, List<Answer> sends) {
        fixture.peer.awaitStarted();
        sends.getFirst().assertOk();
        for (long done = -1, now; (now = sends.stream().filter(Answer::isDone).count()) != done; done = now) {
            fixture.worker.await(() -> false, QUIET);
        }
        assertThat(sends.get(sends.size() / 2).isDone())
                .as("half of the flood was taken in")
                .isFalse();
    }
}
