package dev.weft.internal.transport.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Config;
import dev.weft.internal.config.Settings;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.RemoteLaneConformance;
import dev.weft.internal.transport.system.SystemFabric;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** The lane contract on a link that loses one packet in twenty, in each direction. */
class GuestLossyLaneSuite extends RemoteLaneConformance {
    private int end;

    @BeforeAll
    static void startLosingPackets() {
        Guest.lose(5);
    }

    @AfterAll
    static void stopLosingPackets() {
        assertThat(Guest.losses()).isPositive();
        Guest.lose(0);
    }

    @Override
    protected Fabric.Factory newFactory() {
        return new SystemFabric(Settings.of(Guest.atEnd(++end, Config.defaults().with("UCX_TLS", transportName()))));
    }

    @Override
    protected String transportName() {
        return VerbsTransport.NAME;
    }
}
