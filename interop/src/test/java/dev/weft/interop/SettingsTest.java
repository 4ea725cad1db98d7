package dev.weft.interop;

import static dev.weft.interop.Cases.Group.ALL;
import static dev.weft.interop.Cases.Group.BY_LISTENER;
import static dev.weft.interop.Cases.Group.SOME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.ActiveOptions;
import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.internal.foreign.NativeAccess;
import dev.weft.interop.Fixture.EndpointPair;
import dev.weft.interop.peer.Answer;
import dev.weft.interop.peer.Programs;
import dev.weft.interop.peer.Release;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings that change what native UCX puts on the wire, and values that it starts with. */
class SettingsTest {
    @Cases(ALL)
    void nativeWithItsDefaultTransports(Setup setup) {
        Fixture.run(setup.withNative("UCX_TLS", null), SettingsTest::exerciseEveryProtocol);
    }

    @Cases(SOME)
    void addressVersionTwo(Setup setup) {
        Fixture.run(
                setup.withNative("UCX_TLS", null).withNative("UCX_ADDRESS_VERSION", "v2"),
                SettingsTest::exerciseEveryProtocol);
    }

    @Cases(SOME)
    void addressesWithWorkerNames(Setup setup) {
        Fixture.run(setup.withNative("UCX_ADDRESS_DEBUG_INFO", "y"), Fixture::connectFully);
    }

    /** The newer protocols are the default in 1.22, whose older ones have no put or get, but not in 1.13. */
    @Cases(SOME)
    void theOtherGenerationOfProtocols(Setup setup) {
        if (setup.release() == Release.UCX_1_22) {
            Fixture.run(setup.withNative("UCX_PROTO_ENABLE", "n"), fixture -> messages(fixture, fixture.connect()));
        } else {
            Fixture.run(setup.withNative("UCX_PROTO_ENABLE", "y"), SettingsTest::exerciseEveryProtocol);
        }
    }

    @Cases(BY_LISTENER)
    void onlyTheListenersDevice(Setup setup) {
        Fixture.run(setup.withBoth("UCX_CM_USE_ALL_DEVICES", "n"), SettingsTest::exerciseEveryProtocol);
    }

    @Cases(SOME)
    void largerSegmentsOnBothSides(Setup setup) {
        Fixture.run(
                setup.withBoth("UCX_TCP_TX_SEG_SIZE", "512k").withBoth("UCX_TCP_RX_SEG_SIZE", "512k"),
                SettingsTest::exerciseEveryProtocol);
    }

    /** Native UCX overruns its buffer if it is sent a longer frame than it has been set up for. */
    @Cases(SOME)
    void smallerSegmentsOnBothSides(Setup setup) {
        Fixture.run(
                setup.withBoth("UCX_TCP_TX_SEG_SIZE", "2k").withBoth("UCX_TCP_RX_SEG_SIZE", "2k"),
                SettingsTest::exerciseEveryProtocol);
    }

    @Cases(SOME)
    void onlyASmallerReceiveSegmentOnBothSides(Setup setup) {
        Fixture.run(setup.withBoth("UCX_TCP_RX_SEG_SIZE", "8k"), SettingsTest::exerciseEveryProtocol);
    }

    @Cases(SOME)
    void aHeaderThatNoSegmentHoldsFailsOnlyItsSend(Setup setup) {
        Fixture.run(setup.withBoth("UCX_TCP_TX_SEG_SIZE", "2k").withBoth("UCX_TCP_RX_SEG_SIZE", "2k"), fixture -> {
            EndpointPair pair = fixture.connect();
            Request send = pair.ours().sendActive(1, MemorySegment.ofArray(new byte[4000]), MemorySegment.NULL);
            assertThat(Fixture.outcome(send)).isEqualTo(Status.LIMIT_EXCEEDED);
            messages(fixture, pair);
        });
    }

    @Tag("extended")
    @ParameterizedTest
    @ValueSource(
            strings = {
                "UCX_PROTO_INFO=*tag*",
                "UCX_LOG_LEVEL=warning",
                "UCX_MM_SEG_SIZE=2M",
                "UCX_RNDV_THRESH=-1",
                "UCX_ZCOPY_THRESH=+8kbytes",
                "UCX_TLS=tcp,nonesuch",
                "UCX_TLS=tcp,^sm,all",
                "UCX_NET_DEVICES=lo,eth[3-1]",
                "UCX_SHM_DEVICES=cma",
                "UCX_TCP_AF_PRIO=inet,inet7",
                "UCX_TCP_SNDBUF=inf",
                "UCX_TCP_KEEPIDLE=1e4msec",
                "UCX_TCP_KEEPCNT=1000",
                "UCX_RC_TIMEOUT=0",
                "UCX_RC_RETRY_COUNT=inf"
            })
    void whatNativeStartsWithStartsWeft(String assignment) {
        assertThat(ucxInfo(assignment, "-w -u t")).contains("UCP worker");
        String[] parts = assignment.split("=", 2);
        assertStarts(Config.defaults().with("UCX_NET_DEVICES", "lo").with(parts[0], parts[1]));
    }

    @Tag("extended")
    @Test
    void nativesListOfAllItsSettingsIsAFileOfSettings(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("ucx.conf"), ucxInfo("UCX_NET_DEVICES=lo", "-cfa"));
        Config config = Config.defaults().withFile(file);

        assertThat(config.given()).containsEntry("UCX_TCP_TX_SEG_SIZE", "8K").containsEntry("UCX_NET_DEVICES", "lo");
        assertStarts(config);
    }

    /** Runs native 1.22's tool with one setting, where loopback is the only interface. */
    private static String ucxInfo(String assignment, String options) {
        String tool = Release.UCX_1_22.prefix().resolve("bin/ucx_info").toString();
        String script = "ip link set lo up && exec env \"$1\" \"$2\" " + options;
        return Programs.run(List.of("unshare", "--map-root-user", "--net", "sh", "-c", script, "sh", assignment, tool));
    }

    private static void assertStarts(Config config) {
        try (Context context = Context.open(config)) {
            assertThat(context.newWorker().address().toBytes()).isNotEmpty();
        }
    }

    /** Native 1.13 does not offer the loopback device for IPv6; {@link NamespaceTest} covers it on others. */
    static Stream<Setup> newerRelease() {
        return Setup.all().filter(setup -> setup.release() == Release.UCX_1_22);
    }

    @Tag("extended")
    @ParameterizedTest
    @MethodSource("newerRelease")
    void loopbackWithIpv6(Setup setup) {
        assumeTrue(NativeAccess.AVAILABLE, "on the portable path, native UCX cannot be reached over loopback");
        Fixture.run(
                setup.withBoth("UCX_TCP_AF_PRIO", "inet6"),
                Fixture.Network.loopback("::1"),
                SettingsTest::exerciseEveryProtocol);
    }

    /** Connects, uses each protocol in both directions, and closes. */
    static void exerciseEveryProtocol(Fixture fixture) {
        EndpointPair pair = fixture.connect();
        messages(fixture, pair);
        RemoteMemoryTest.exchange(fixture, pair, Sizes.FEW);
        pair.ours().close().await(Answer.TIMEOUT);
    }

    private static void messages(Fixture fixture, EndpointPair pair) {
        TaggedTest.expected(fixture, pair, Sizes.FEW);
        TaggedTest.unexpected(fixture, pair, Sizes.FEW);
        TaggedTest.synchronous(fixture, pair, Sizes.FEW);
        ActiveMessageTest.exchange(fixture, pair, Sizes.FEW, 8, ActiveOptions.REPLY);
        StreamTest.exchange(fixture, pair, Sizes.FEW);
    }
}
