package dev.weft.internal.transport.verbs;

import dev.weft.Config;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.RemoteLaneConformance;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.FieldSource;

@ParameterizedClass
@FieldSource("dev.weft.internal.transport.verbs.Adapter#USABLE")
class SimulatedLaneTest extends RemoteLaneConformance {
    private final SimulatedRdma network;

    SimulatedLaneTest(Adapter adapter) {
        network = new SimulatedRdma(adapter);
    }

    @Override
    protected Fabric.Factory newFactory() {
        return network.newHost(Config.defaults().with("UCX_TLS", transportName()));
    }

    @Override
    protected String transportName() {
        return SimulatedRdma.TRANSPORT;
    }
}
