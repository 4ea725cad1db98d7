package dev.weft.internal.transport;

class SelfLaneTest extends LaneConformance {

    @Override
    protected Fabric.Factory newFactory() {
        return Fabrics.only("self");
    }

    @Override
    protected String transportName() {
        return "self";
    }
}
