package dev.weft.interop;

import static dev.weft.interop.Cases.Group.ALL;
import static dev.weft.interop.Cases.Group.BY_ADDRESS;
import static dev.weft.interop.Cases.Group.EACH_MODE;
import static dev.weft.interop.Fixture.outcome;
import static dev.weft.interop.peer.Answer.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.ActiveOptions;
import dev.weft.Endpoint;
import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.internal.foreign.NativeAccess;
import dev.weft.interop.Fixture.EndpointPair;
import dev.weft.interop.peer.Answer;
import dev.weft.interop.peer.NativeEndpoint;
import dev.weft.interop.peer.Payload;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** Each side spreads its messages over both links between two hosts. */
class RailsTest {
    private static final long TAG = 3;
    private static final long BULK = (2 << 20) + 5;
    private static final String DROP_ALL = "pfifo limit 0";

    private static FarHost farHost;

    @BeforeAll
    static void joinTwoNamespaces() throws IOException {
        farHost = new FarHost();
    }

    @AfterAll
    static void removeSecondNamespace() {
        farHost.close();
    }

    @Cases(BY_ADDRESS)
    void nativeSpreadsEveryKindOfMessage(Setup setup) {
        Fixture.run(withRails(setup), farHost.over(0, false), fixture -> {
            EndpointPair pair = fixture.connect();
            TaggedTest.expected(fixture, pair, Sizes.FEW);
            TaggedTest.unexpected(fixture, pair, Sizes.FEW);
            TaggedTest.synchronous(fixture, pair, Sizes.FEW);
            ActiveMessageTest.exchange(fixture, pair, Sizes.FEW, 8, ActiveOptions.REPLY.withEager());
            ActiveMessageTest.exchange(fixture, pair, Sizes.FEW, 8, ActiveOptions.REPLY.withRendezvous());
            StreamTest.exchange(fixture, pair, Sizes.FEW);
            RemoteMemoryTest.exchange(fixture, pair, Sizes.FEW);
            pair.theirs().flush().assertOk();
            assertThat(pair.ours().statistics()).containsEntry("peerRails", 2L);
            pair.ours().close().await(TIMEOUT);
        });
    }

    /** The wire-up takes the second socket, so the first frame on the other is an answer that names no endpoint. */
    @Cases(EACH_MODE)
    void nativeOnlyAnswers(Setup setup) {
        Fixture.run(withRails(setup), farHost.over(0, false), fixture -> {
            Endpoint ours = fixture.worker.connect(fixture.peer.address(), setup.options());
            fixture.deliver(ours, Payload.of(BULK), TAG);
            assertThat(ours.statistics()).containsEntry("peerRails", 2L);
        });
    }

    /** Eager tagged messages need no wire-up, so neither socket ever says whose it is. */
    @Cases(EACH_MODE)
    void anAnonymousBurstArrivesInOrder(Setup setup) {
        Setup eager = withRails(setup).withNative("UCX_RNDV_THRESH", "inf");
        Fixture.run(eager, farHost.over(0, false), fixture -> {
            NativeEndpoint theirs = fixture.peer.connect(fixture.worker.address(), setup.peerMode());
            Random random = new Random(1);
            List<Payload> burst = Stream.generate(() -> Payload.of(random.nextInt(200_000)))
                    .limit(40)
                    .toList();
            List<Answer> sends =
                    burst.stream().map(payload -> theirs.send(payload, TAG)).toList();
            burst.forEach(payload -> fixture.receive(payload, TAG));
            sends.forEach(Answer::assertOk);
            theirs.close().assertOk();
            assertThat(fixture.worker.statistics()).containsEntry("heldBytes", 0L);
        });
    }

    @Cases(ALL)
    void weftStripesWhereItKnowsThePeersDevices(Setup setup) {
        Fixture.run(setup, farHost.over(0, false), fixture -> {
            EndpointPair pair = fixture.connectFully();
            if (setup.way() == Setup.Way.WEFT_LISTENS || (setup.way().byListener() && !setup.peerMode())) {
                assertOneLane(fixture, pair);
                return;
            }
            sendUntilStriped(fixture, pair);
            ActiveMessageTest.exchange(fixture, pair, List.of(BULK), 8, ActiveOptions.REPLY);
            Payload last = Payload.of(BULK);
            Answer received = fixture.peer.receive(last, TAG, Worker.MASK_EXACT, true);
            pair.ours().send(last.bytes(), TAG);
            pair.ours().close().await(TIMEOUT);
            received.assertGot(last);
        });
    }

    @Cases(EACH_MODE)
    void theSettingsKeepWeftToOneLink(Setup setup) {
        Setup limited = setup.peerMode()
                ? setup.withWeft("UCX_MAX_RNDV_RAILS", "1")
                : setup.withWeft("UCX_NET_DEVICES", "near0");
        Fixture.run(byAddress(limited), farHost.over(0, false), fixture -> assertOneLane(fixture, fixture.connect()));
    }

    @Cases(EACH_MODE)
    void dataThatALinkLosesFailsTheFlush(Setup setup) {
        assumeTrue(NativeAccess.AVAILABLE, "the JDK cannot limit how long the system retransmits");
        Fixture.run(byAddress(setup).withWeft("WEFT_PEER_TIMEOUT", "1s"), farHost.over(0, false), fixture -> {
            fixture.tolerate(".");
            EndpointPair pair = fixture.connect();
            sendUntilStriped(fixture, pair);
            pair.ours().flush().await(TIMEOUT);
            Runnable repair = farHost.shape(furtherLink(fixture), DROP_ALL);
            try {
                Payload lost = Payload.of(4 * BULK);
                Answer received = fixture.peer.receive(lost, TAG);
                outcome(pair.ours().send(lost.bytes(), TAG));
                assertThat(outcome(pair.ours().flush())).isEqualTo(Status.PEER_TIMED_OUT);
                assertThat(received.isDone() && received.status().isOk()).isFalse();
            } finally {
                repair.run();
            }
        });
    }

    /** Weft's first socket takes the first entry of the peer's address, whose IP address is in it as it is. */
    private static int furtherLink(Fixture fixture) {
        String address = HexFormat.of().formatHex(fixture.peer.address().toBytes());
        return address.indexOf(hexOf(0)) < address.indexOf(hexOf(1)) ? 1 : 0;
    }

    private static String hexOf(int link) {
        return HexFormat.of().formatHex(farHost.over(link, false).theirHost().getAddress());
    }

    private static void sendUntilStriped(Fixture fixture, EndpointPair pair) {
        for (int sent = 0; pair.ours().statistics().getOrDefault("lane1BytesSent", 0L) < BULK; sent++) {
            assertThat(sent)
                    .as("the messages before the second link has had its share")
                    .isLessThan(200);
            fixture.deliver(pair.ours(), Payload.of(BULK), TAG);
        }
        assertThat(pair.ours().lanes()).containsExactly("tcp", "tcp");
    }

    private static void assertOneLane(Fixture fixture, EndpointPair pair) {
        for (int sent = 0; sent < 5; sent++) {
            fixture.deliver(pair.ours(), Payload.of(BULK), TAG);
        }
        assertThat(pair.ours().lanes()).containsExactly("tcp");
        assertThat(pair.ours().statistics()).doesNotContainKey("lanesJoined");
    }

    private static Setup withRails(Setup setup) {
        return setup.withNative("UCX_MAX_EAGER_RAILS", "2");
    }

    private static Setup byAddress(Setup setup) {
        return new Setup(
                setup.release(), Setup.Way.WEFT_FIRST, setup.peerMode(), setup.nativeSettings(), setup.settings());
    }
}
