package dev.weft.internal.transport.verbs;

import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Fabrics;
import dev.weft.internal.transport.RemoteLaneConformance;

class GuestLaneSuite extends RemoteLaneConformance {
    @Override
    protected Fabric.Factory newFactory() {
        return Fabrics.only(transportName(), "UCX_NET_DEVICES", "rxe0:1");
    }

    @Override
    protected String transportName() {
        return VerbsTransport.NAME;
    }
}
