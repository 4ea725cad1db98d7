package dev.weft.uct;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.testing.Commands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs libuct's verbs drivers in a guest with software RoCE. The output is in target/guest-*.log. */
@Tag("extended")
@Timeout(value = 16, unit = TimeUnit.MINUTES)
class GuestTest {
    private static final String DEVICE_SUITE = "DeviceSuite";

    /** Each of its tests takes about a second for each driver. */
    private static final String SELECTION = DEVICE_SUITE + " DriverFaultSuite CloseTest SleepTest";

    /** Pinning libuct's usual pools would take most of each test's time. Some tests have the device do atomics. */
    private static final String[] VARIABLES = {
        "UCX_NET_DEVICES=lo,rxe0:1",
        "UCX_ATOMIC_MODE=device",
        "UCX_IB_RX_QUEUE_LEN=256",
        "UCX_IB_TX_QUEUE_LEN=128",
        "UCX_IB_RX_BUFS_GROW=256",
        "UCX_IB_TX_BUFS_GROW=128"
    };

    @Test
    void aSelectionPassesOnBothDrivers() throws IOException {
        assertThat(run("selection", "rc_verbs,uct/ud_verbs", Suites.named(SELECTION)))
                .contains("uct/rc_verbs", "uct/ud_verbs")
                .as("libuct's word that a direct get could not be cancelled")
                .containsPattern("destroying txqp .*get_zcopy");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rc_verbs", "ud_verbs"})
    @EnabledIfSystemProperty(named = "weft.full", matches = "true")
    void theSuitesPass(String driver) throws IOException {
        List<String> classes = Suites.conformance();
        if (driver.equals("rc_verbs")) {
            classes.addAll(Suites.named(DEVICE_SUITE));
        }
        run(driver, driver, classes);
    }

    private static String run(String name, String drivers, List<String> classes) throws IOException {
        List<String> command = new ArrayList<>(List.of("env", "WITH_RDMA_TIMEOUT=900", "../bin/with-rdma"));
        List<String> options = List.of(Release.QUICK_START, "-Dweft.oneWay=true");
        command.addAll(Release.UCX_1_22.suites(drivers, options, classes, VARIABLES));
        String output = Commands.run(command);
        Files.writeString(Path.of("target", "guest-" + name + ".log"), output);
        DriversTest.assertPassed(output);
        return output;
    }
}
