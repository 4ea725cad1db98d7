package dev.weft.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ActiveOptions;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.interop.Fixture.EndpointPair;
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
        Fixture.run(setup, fixture -> {
            EndpointPair pair = fixture.connectFully();
            assertThat(pair.ours().lanes()).containsExactly(setup.settings().get("UCX_TLS"));
            TaggedTest.expected(fixture, pair, Sizes.EDGES);
            TaggedTest.unexpected(fixture, pair, Sizes.FEW);
            TaggedTest.synchronous(fixture, pair, Sizes.FEW);
            ActiveMessageTest.exchange(fixture, pair, Sizes.FEW, 0, ActiveOptions.NO_REPLY);
            ActiveMessageTest.exchange(fixture, pair, Sizes.FEW, 8, ActiveOptions.REPLY.withEager());
        });
    }

    @ParameterizedTest
    @MethodSource("setups")
    void peersThatShareTheLaneAreToldApartAndDieAlone(Setup setup) {
        Fixture.run(setup, fixture -> {
            EndpointPair first = fixture.connectFully();
            Request unmatched;
            EndpointPair second;
            try (NativePeer other =
                    NativePeer.launch(setup.release(), List.of(), setup.nativeSettings(), fixture.worker)) {
                second = new EndpointPair(
                        fixture.worker.connect(other.address()), other.connect(fixture.worker.address(), false));
                for (long size : Sizes.FEW) {
                    Payload one = Payload.of(size + 1);
                    Payload two = Payload.of(size + 2);
                    Answer sentOne = first.theirs().sendStream(one);
                    Answer sentTwo = second.theirs().sendStream(two);
                    receiveStream(second, two);
                    receiveStream(first, one);
                    sentOne.assertOk();
                    sentTwo.assertOk();
                    fixture.deliver(second.theirs(), two, 2);
                }
                unmatched = second.ours().sendSync(Payload.of(8).bytes(), 3);
            }
            assertThat(Fixture.outcome(unmatched)).isIn(Status.CONNECTION_RESET, Status.PEER_TIMED_OUT);
            TaggedTest.expected(fixture, first, Sizes.FEW);
        });
    }

    @ParameterizedTest
    @MethodSource("setups")
    void aSecuredWorkerRefusesNativePeersEvenOnAnAllowedDriver(Setup setup) {
        Setup allowed =
                setup.withWeft("WEFT_ALLOW_UNENCRYPTED", setup.settings().get("UCX_TLS"));
        SecurityTest.runSecured(allowed, fixture -> {
            if (setup.way() == Setup.Way.WEFT_FIRST) {
                SecurityTest.assertLearnsWhy(fixture, fixture.worker.connect(fixture.peer.address()));
            } else {
                fixture.tolerate("no active messages transport");
                Answer connected = fixture.peer.start("connect", fixture.worker.address(), false);
                assertThat(connected.status()).isEqualTo(Status.UNREACHABLE);
            }
        });
    }

    private static void receiveStream(EndpointPair pair, Payload payload) {
        MemorySegment buffer = payload.newBuffer();
        Fixture.assertReceived(pair.ours().stream().receiveFully(buffer), payload, buffer);
    }
}
