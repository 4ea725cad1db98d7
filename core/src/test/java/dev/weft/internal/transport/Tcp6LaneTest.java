package dev.weft.internal.transport;

import org.junit.jupiter.api.Tag;

/** Needs IPv6 on loopback, which many containers lack. */
@Tag("extended")
class Tcp6LaneTest extends RemoteLaneConformance {

    @Override
    protected Fabric.Factory newFactory() {
        return Fabrics.only("tcp", "UCX_TCP_AF_PRIO", "inet6");
    }

    @Override
    protected String transportName() {
        return "tcp";
    }
}
