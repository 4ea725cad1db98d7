package dev.weft.internal.transport;

class SmallMailboxLaneTest extends RemoteLaneConformance {

    @Override
    protected Fabric.Factory newFactory() {
        return Fabrics.only("mailbox", "UCX_MM_SEG_SIZE", "8256");
    }

    @Override
    protected String transportName() {
        return "mailbox";
    }
}
