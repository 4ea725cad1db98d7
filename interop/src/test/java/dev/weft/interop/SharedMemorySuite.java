package dev.weft.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ActiveOptions;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.interop.Session.Link;
import dev.weft.interop.peer.Answer;
import dev.weft.interop.peer.NativePeer;
import dev.weft.interop.peer.Payload;
import dev.weft.interop.peer.Release;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Weft on libuct against native UCX, with no transport but shared memory. {@link SharedMemoryTest} runs it. */
class SharedMemorySuite {
    static Stream<Setup> setups() {
        Release release = Release.valueOf(System.getProperty("weft.interop.release"));
        return Stream.of("posix", "sysv")
                .flatMap(driver -> Stream.of(Setup.Way.WEFT_FIRST, Setup.Way.NATIVE_FIRST)
                        .map(way -> new Setup(
                                release, way, false, Map.of("UCX_TLS", driver), Map.of("UCX_TLS", "uct/" + driver))));
    }

    @ParameterizedTest
    @MethodSource("setups")
    void taggedAndActiveMessagesOfEverySize(Setup setup) {
        Session.run(setup, session -> {
            Link link = session.connectFully();
            assertThat(link.ours().lanes()).containsExactly(setup.settings().get("UCX_TLS"));
            TaggedTest.expected(session, link, Sizes.EDGES);
            TaggedTest.unexpected(session, link, Sizes.FEW);
            TaggedTest.synchronous(session, link, Sizes.FEW);
            ActiveMessageTest.exchange(session, link, Sizes.FEW, 0, ActiveOptions.NO_REPLY);
            ActiveMessageTest.exchange(session, link, Sizes.FEW, 8, ActiveOptions.REPLY.withEager());
        });
    }

    @ParameterizedTest
    @MethodSource("setups")
    void peersThatShareTheLaneAreToldApartAndDieAlone(Setup setup) {
        Session.run(setup, session -> {
            Link first = session.connectFully();
            Request unmatched;
            Link second;
            try (NativePeer other =
                    NativePeer.launch(setup.release(), List.of(), setup.nativeSettings(), session.worker)) {
                second = new Link(
                        session.worker.connect(other.address()), other.connect(session.worker.address(), false));
                for (long size : Sizes.FEW) {
                    Payload one = Payload.of(size + 1);
                    Payload two = Payload.of(size + 2);
                    Answer sentOne = first.theirs().sendStream(one);
                    Answer sentTwo = second.theirs().sendStream(two);
                    receiveStream(second, two);
                    receiveStream(first, one);
                    sentOne.assertOk();
                    sentTwo.assertOk();
                    session.deliver(second.theirs(), two, 2);
                }
                unmatched = second.ours().sendSync(Payload.of(8).bytes(), 3);
            }
            assertThat(Session.outcome(unmatched)).isIn(Status.CONNECTION_RESET, Status.PEER_TIMED_OUT);
            TaggedTest.expected(session, first, Sizes.FEW);
        });
    }

    private static void receiveStream(Link link, Payload payload) {
        MemorySegment room = payload.room();
        Session.assertReceived(link.ours().stream().receiveFully(room), payload, room);
    }
}
