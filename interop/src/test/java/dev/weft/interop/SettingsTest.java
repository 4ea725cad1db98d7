package dev.weft.interop;

import static dev.weft.interop.Cases.Group.ALL;
import static dev.weft.interop.Cases.Group.BY_LISTENER;
import static dev.weft.interop.Cases.Group.SOME;

import dev.weft.ActiveOptions;
import dev.weft.interop.Session.Link;
import dev.weft.interop.peer.Answer;
import dev.weft.interop.peer.Release;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Settings that change what native UCX puts on the wire. */
class SettingsTest {
    @Cases(ALL)
    void nativeWithItsDefaultTransports(Setup setup) {
        Session.run(setup.withNative("UCX_TLS", null), SettingsTest::tour);
    }

    @Cases(SOME)
    void addressVersionTwo(Setup setup) {
        Session.run(setup.withNative("UCX_TLS", null).withNative("UCX_ADDRESS_VERSION", "v2"), SettingsTest::tour);
    }

    @Cases(SOME)
    void addressesWithWorkerNames(Setup setup) {
        Session.run(setup.withNative("UCX_ADDRESS_DEBUG_INFO", "y"), Session::connectFully);
    }

    /** The newer protocols are the default in 1.22, whose older ones have no put or get, but not in 1.13. */
    @Cases(SOME)
    void theOtherGenerationOfProtocols(Setup setup) {
        if (setup.release() == Release.UCX_1_22) {
            Session.run(setup.withNative("UCX_PROTO_ENABLE", "n"), session -> messages(session, session.connect()));
        } else {
            Session.run(setup.withNative("UCX_PROTO_ENABLE", "y"), SettingsTest::tour);
        }
    }

    @Cases(BY_LISTENER)
    void onlyTheListenersDevice(Setup setup) {
        Session.run(setup.withBoth("UCX_CM_USE_ALL_DEVICES", "n"), SettingsTest::tour);
    }

    @Cases(SOME)
    void largerSegmentsOnBothSides(Setup setup) {
        Session.run(
                setup.withBoth("UCX_TCP_TX_SEG_SIZE", "512k").withBoth("UCX_TCP_RX_SEG_SIZE", "512k"),
                SettingsTest::tour);
    }

    /** Native 1.13 does not offer the loopback device for IPv6; {@link NamespaceTest} covers it on others. */
    static Stream<Setup> newerRelease() {
        return Setup.all().filter(setup -> setup.release() == Release.UCX_1_22);
    }

    @Tag("extended")
    @ParameterizedTest
    @MethodSource("newerRelease")
    void loopbackWithIpv6(Setup setup) {
        Session.run(setup.withBoth("UCX_TCP_AF_PRIO", "inet6"), Session.Network.loopback("::1"), SettingsTest::tour);
    }

    /** Connects, uses each protocol in both directions, and closes. */
    static void tour(Session session) {
        Link link = session.connect();
        messages(session, link);
        RemoteMemoryTest.exchange(session, link, Sizes.FEW);
        link.ours().close().await(Answer.PATIENCE);
    }

    private static void messages(Session session, Link link) {
        TaggedTest.expected(session, link, Sizes.FEW);
        TaggedTest.unexpected(session, link, Sizes.FEW);
        TaggedTest.synchronous(session, link, Sizes.FEW);
        ActiveMessageTest.exchange(session, link, Sizes.FEW, 8, ActiveOptions.REPLY);
        StreamTest.exchange(session, link, Sizes.FEW);
    }
}
