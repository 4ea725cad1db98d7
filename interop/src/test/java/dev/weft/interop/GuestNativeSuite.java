package dev.weft.interop;

import static dev.weft.interop.Session.outcome;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.ActiveOptions;
import dev.weft.Atomic;
import dev.weft.Endpoint;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.interop.Session.Link;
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

    /** Enough to need a grant twice. */
    private static final int BURST = 1100;

    @ParameterizedTest
    @EnumSource
    void everyProtocolWorksInBothDirections(Setup.Way way) {
        run(setup(Release.UCX_1_22, way), session -> {
            Link link = connect(session, "rc_verbs");
            TaggedTest.expected(session, link, SIZES);
            ActiveMessageTest.exchange(session, link, SIZES, 8, ActiveOptions.REPLY);
            RemoteMemoryTest.exchange(session, link, SIZES);
            assertThat(outcome(link.ours().close())).isEqualTo(Status.OK);
        });
    }

    @Test
    void bothWindowsAreRenewed() {
        run(setup(Release.UCX_1_22, Setup.Way.WEFT_FIRST), session -> {
            Link link = connect(session, "rc_verbs");
            Payload word = Payload.of(8);
            for (int count = 0; count < BURST; count++) {
                link.ours().send(word.bytes(), count);
            }
            session.peer.receive(word, BURST - 1).assertGot(word);
            for (int count = 0; count < BURST; count++) {
                link.theirs().send(word, count);
            }
            session.receive(word, BURST - 1);
        });
    }

    @Test
    void theDevicesReachEachOthersMemory() {
        run(setup(Release.UCX_1_22, Setup.Way.NATIVE_LISTENS), session -> {
            Link link = connect(session, "rc_verbs");
            Payload payload = Payload.of(150_003);
            Region ours = session.context.allocate(payload.length(), Access.ALL);
            ours.memory().copyFrom(payload.bytes());
            link.theirs().unpack(ours.key());
            // No progress here, so only the device can serve these.
            session.peer.get(ours.address(), payload).awaitWithoutProgress().assertGot(payload);
            Request send = link.ours().send(ours.memory(), 5);
            session.worker.progress();
            session.peer.receive(payload, 5).awaitWithoutProgress().assertGot(payload);
            assertThat(outcome(send)).isEqualTo(Status.OK);

            session.peer.put(ours.address(), Payload.of(100));
            session.peer.start("fence");
            session.peer.get(ours.address(), Payload.of(0));
            link.theirs().flush().assertOk();

            RemoteRegion theirs = RemoteMemoryTest.open(session, link, Payload.of(8));
            theirs.update(Atomic.SWAP_64, 0, 40);
            theirs.update(Atomic.ADD_64, 0, 2);
            Request fetch = theirs.compareAndSwap64(0, 42, 0);
            assertThat(outcome(fetch)).isEqualTo(Status.OK);
            assertThat(fetch.value()).isEqualTo(42);
        });
    }

    @Test
    void E4_requestsThatCrossMakeOneConnection() {
        run(setup(Release.UCX_1_22, Setup.Way.WEFT_FIRST), session -> {
            Endpoint ours = session.worker.connect(session.peer.address(), session.setup.options());
            Link link = new Link(ours, session.peer.connect(session.worker.address(), session.setup.peerMode()));
            session.assertPaired(link);
            assertThat(ours.lanes()).containsExactly("rc_verbs");
            session.peer.kill();
            assertThat(session.awaitEnd(ours)).isEqualTo(Status.CONNECTION_RESET);
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"WEFT_FIRST", "WEFT_LISTENS"})
    void aPeerWithoutTheDeviceUsesTcp(Setup.Way way) {
        run(setup(Release.UCX_1_22, way).withNative("UCX_TLS", "tcp"), session -> connect(session, "tcp"));
    }

    @ParameterizedTest
    @EnumSource(names = {"NATIVE_FIRST", "NATIVE_LISTENS"})
    void theOldestReleaseConnectsToo(Setup.Way way) {
        run(setup(Release.UCX_1_13, way), session -> {
            Link link = connect(session, "rc_verbs");
            TaggedTest.expected(session, link, SIZES);
        });
    }

    private static Link connect(Session session, String lane) {
        Link link = session.connectFully();
        assertThat(link.ours().lanes()).as("%s", link.ours().rejectedLanes()).containsExactly(lane);
        return link;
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

    private static void run(Setup setup, Consumer<Session> script) {
        InetAddress host = guestAddress();
        Session.run(setup, new Session.Network(host, host, List.of()), script);
    }

    /** Reads it from the guest's own interface, so that a run anywhere else cannot dial it. */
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
