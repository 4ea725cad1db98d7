package dev.weft.interop;

import static dev.weft.interop.Cases.Group.ALL;
import static dev.weft.interop.Cases.Group.BY_LISTENER;
import static dev.weft.interop.Cases.Group.SOME;

import java.io.IOException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** Two hosts with two links between them, so that native UCX has several devices and lanes to choose from. */
class NamespaceTest {
    private static FarHost farHost;

    @BeforeAll
    static void joinTwoNamespaces() throws IOException {
        farHost = new FarHost();
    }

    @AfterAll
    static void removeSecondNamespace() {
        farHost.close();
    }

    @Cases(ALL)
    void defaultSettingsOnBothSides(Setup setup) {
        for (int link = 0; link < (setup.way().byListener() ? FarHost.LINKS : 1); link++) {
            Fixture.run(
                    setup.withNative("UCX_TLS", null), farHost.over(link, false), SettingsTest::exerciseEveryProtocol);
        }
    }

    @Cases(SOME)
    void nativeWantsSeveralRails(Setup setup) {
        Fixture.run(
                setup.withNative("UCX_MAX_RNDV_RAILS", "2").withNative("UCX_MAX_RMA_RAILS", "2"),
                farHost.over(0, false),
                SettingsTest::exerciseEveryProtocol);
    }

    /** Behind a listener Weft shows a native peer only one device, so the peer cannot choose a second rail. */
    @Cases(BY_LISTENER)
    void nativeWantsSeveralEagerRailsBehindAListener(Setup setup) {
        Fixture.run(
                setup.withNative("UCX_MAX_EAGER_RAILS", "2"),
                farHost.over(0, false),
                SettingsTest::exerciseEveryProtocol);
    }

    @Cases(SOME)
    void nativeMayUseOnlyTheSecondLink(Setup setup) {
        Fixture.run(
                setup.withNative("UCX_NET_DEVICES", "far1"),
                farHost.over(1, false),
                SettingsTest::exerciseEveryProtocol);
    }

    @Cases(SOME)
    void weftMayUseOnlyTheSecondLink(Setup setup) {
        Fixture.run(
                setup.withWeft("UCX_NET_DEVICES", "near1"),
                farHost.over(1, false),
                SettingsTest::exerciseEveryProtocol);
    }

    @Cases(BY_LISTENER)
    void onlyTheListenersDevice(Setup setup) {
        Fixture.run(
                setup.withBoth("UCX_CM_USE_ALL_DEVICES", "n"),
                farHost.over(1, false),
                SettingsTest::exerciseEveryProtocol);
    }

    @Cases(SOME)
    void ipv6(Setup setup) {
        Fixture.run(
                setup.withBoth("UCX_TCP_AF_PRIO", "inet6"), farHost.over(0, true), SettingsTest::exerciseEveryProtocol);
    }
}
