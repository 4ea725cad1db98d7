package dev.weft.internal.transport;

class MailboxLaneTest extends RemoteLaneConformance {

    @Override
    protected Fabric.Factory newFactory() {
        return Fabrics.only("mailbox");
    }

    @Override
    protected String transportName() {
        return "mailbox";
    }
}
