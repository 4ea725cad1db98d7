package dev.weft.internal.transport;

class TcpLaneTest extends RemoteLaneConformance {

    @Override
    protected Fabric.Factory newFactory() {
        return Fabrics.only("tcp", "UCX_TCP_AF_PRIO", "inet");
    }

    @Override
    protected String transportName() {
        return "tcp";
    }
}
