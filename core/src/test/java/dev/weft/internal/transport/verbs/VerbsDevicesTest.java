package dev.weft.internal.transport.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Config;
import dev.weft.internal.config.Settings;
import org.junit.jupiter.api.Test;

class VerbsDevicesTest {
    @Test
    void tooLowALockedMemoryLimitMakesAPortUnusable() {
        SimulatedRdma network = new SimulatedRdma();
        network.pinLimit = 64 * 1024;
        VerbsDevices devices = new VerbsDevices(Settings.of(Config.defaults()), network);
        assertThat(devices.report().getFirst().problem()).hasValue("cannot pin 6340608 bytes");
        assertThat(devices.domains()).isEmpty();
        assertThat(network.faults()).isEmpty();
    }
}
