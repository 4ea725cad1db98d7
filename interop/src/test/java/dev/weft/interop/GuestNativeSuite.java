package dev.weft.interop;

import static dev.weft.interop.Fixture.outcome;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.ActiveOptions;
import dev.weft.Atomic;
import dev.weft.Endpoint;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.interop.Fixture.EndpointPair;
import dev.weft.interop.peer.Payload;
import dev.weft.interop.peer.Release;
import java.io.UncheckedIOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Weft against native UCX over {@code rc_verbs}. {@link RdmaGuestTest} runs it, in the guest that has the device. */
class GuestNativeSuite {
    /** Inline, a whole frame and just over, and rendezvous. */
    private static final List<Long> SIZES = List.of(0L, 9L, 8246L, 8248L, 150_003L);

    /** Enough messages to need a flow-control grant twice. */
    private static final int BURST = 1100;

    @ParameterizedTest
    @EnumSource
    void everyProtocolWorksInBothDirections(Setup.Way way) {
        run(setup(Release.UCX_1_22, way), fixture -> {
            EndpointPair pair = connect(fixture, "rc_verbs");
            TaggedTest.expected(fixture, pair, SIZES);
            ActiveMessageTest.exchange(fixture, pair, SIZES, 8, ActiveOptions.REPLY);
            RemoteMemoryTest.exchange(fixture, pair, SIZES);
            assertThat(outcome(pair.ours().close())).isEqualTo(Status.OK);
        });
    }

    /** Native UCX then tries rdmacm before TCP to connect, and may wire up over ud_verbs. */
    @ParameterizedTest
    @EnumSource
    void nativeUcxMayKeepItsDefaultSettings(Setup.Way way) {
        Map<String, String> ours = Map.of("UCX_ATOMIC_MODE", "device");
        run(new Setup(Release.UCX_1_22, way, way.byListener(), Map.of(), ours), fixture -> {
            EndpointPair pair = connect(fixture, "rc_verbs");
            TaggedTest.expected(fixture, pair, SIZES);
            assertThat(outcome(pair.ours().close())).isEqualTo(Status.OK);
        });
    }

    @Test
    void bothWindowsAreRenewed() {
        run(setup(Release.UCX_1_22, Setup.Way.WEFT_FIRST), fixture -> {
            EndpointPair pair = connect(fixture, "rc_verbs");
            Payload word = Payload.of(8);
            for (int count = 0; count < BURST; count++) {
                pair.ours().send(word.bytes(), count);
            }
            fixture.peer.receive(word, BURST - 1).assertGot(word);
            for (int count = 0; count < BURST; count++) {
                pair.theirs().send(word, count);
            }
            fixture.receive(word, BURST - 1);
        });
    }

    @Test
    void theDevicesReachEachOthersMemory() {
        run(setup(Release.UCX_1_22, Setup.Way.NATIVE_LISTENS), fixture -> {
            EndpointPair pair = connect(fixture, "rc_verbs");
            Payload payload = Payload.of(150_003);
            Region ours = fixture.context.allocate(payload.length(), Access.ALL);
            ours.memory().copyFrom(payload.bytes());
            pair.theirs().unpack(ours.key());
            // No progress here, so only the device can serve these.
            fixture.peer.get(ours.address(), payload).awaitWithoutProgress().assertGot(payload);
            Request send = pair.ours().send(ours.memory(), 5);
            fixture.worker.progress();
            fixture.peer.receive(payload, 5).awaitWithoutProgress().assertGot(payload);
            assertThat(outcome(send)).isEqualTo(Status.OK);

            // Native UCX reads Weft's flush word only if a write is still under way at the fence.
            for (int count = 0; count < 20; count++) {
                fixture.peer.put(ours.address(), payload);
                fixture.peer.start("fence");
            }
            fixture.peer.get(ours.address(), Payload.of(0));
            pair.theirs().flush().assertOk();

            RemoteRegion theirs = RemoteMemoryTest.open(fixture, pair, Payload.of(8));
            theirs.update(Atomic.SWAP_64, 0, 40);
            theirs.update(Atomic.ADD_64, 0, 2);
            Request fetch = theirs.compareAndSwap64(0, 42, 0);
            assertThat(outcome(fetch)).isEqualTo(Status.OK);
            assertThat(fetch.value()).isEqualTo(42);
        });
    }

    @Test
    void E4_requestsThatCrossMakeOneConnection() {
        run(setup(Release.UCX_1_22, Setup.Way.WEFT_FIRST), fixture -> {
            Endpoint ours = fixture.worker.connect(fixture.peer.address(), fixture.setup.options());
            EndpointPair pair =
                    new EndpointPair(ours, fixture.peer.connect(fixture.worker.address(), fixture.setup.peerMode()));
            fixture.assertPaired(pair);
            assertThat(ours.lanes()).containsExactly("rc_verbs");
            fixture.peer.kill();
            assertThat(fixture.awaitEnd(ours)).isEqualTo(Status.CONNECTION_RESET);
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"WEFT_FIRST", "WEFT_LISTENS"})
    void aPeerWithoutTheDeviceUsesTcp(Setup.Way way) {
        run(setup(Release.UCX_1_22, way).withNative("UCX_TLS", "tcp"), fixture -> connect(fixture, "tcp"));
    }

    @ParameterizedTest
    @EnumSource(names = {"NATIVE_FIRST", "NATIVE_LISTENS"})
    void theOldestReleaseConnectsToo(Setup.Way way) {
        run(setup(Release.UCX_1_13, way), fixture -> {
            EndpointPair pair = connect(fixture, "rc_verbs");
            TaggedTest.expected(fixture, pair, SIZES);
        });
    }

    private static EndpointPair connect(Fixture fixture, String lane) {
        EndpointPair pair = fixture.connectFully();
        assertThat(pair.ours().lanes()).as("%s", pair.ours().rejectedLanes()).containsExactly(lane);
        return pair;
    }

    private static Setup setup(Release release, Setup.Way way) {
        Map<String, String> both = Map.of("UCX_TLS", "rc_verbs,tcp", "UCX_NET_DEVICES", "rxe0:1,rdma0");
        boolean peerMode = way == Setup.Way.WEFT_LISTENS || way == Setup.Way.WEFT_FIRST;
        // The backslash keeps native UCX from adding ud_verbs for the wire-up.
        return new Setup(release, way, peerMode, both, both)
                .withNative("UCX_TLS", "\\rc_verbs,tcp")
                .withNative("UCX_SOCKADDR_TLS_PRIORITY", "tcp")
                .withNative("UCX_RC_VERBS_RX_QUEUE_LEN", "256");
    }

    private static void run(Setup setup, Consumer<Fixture> script) {
        InetAddress host = guestAddress();
        Fixture.run(setup, new Fixture.Network(host, host, List.of()), script);
    }

    /** Reads it from the guest's own interface, so that a run anywhere else fails before it connects. */
    private static InetAddress guestAddress() {
        try {
            return NetworkInterface.getByName("rdma0")
                    .inetAddresses()
                    .filter(Inet4Address.class::isInstance)
                    .findFirst()
                    .orElseThrow();
        } catch (SocketException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
