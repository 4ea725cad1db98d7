package dev.weft.internal.transport.verbs;

import dev.weft.Config;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.RemoteLaneConformance;

class SimulatedLaneTest extends RemoteLaneConformance {
    private final SimulatedRdma network = new SimulatedRdma();

    @Override
    protected Fabric.Factory newFactory() {
        return network.newHost(Config.defaults().with("UCX_TLS", transportName()));
    }

    @Override
    protected String transportName() {
        return SimulatedRdma.TRANSPORT;
    }
}
