package dev.weft.internal.transport.system;

import dev.weft.Device;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.transport.tcp.Network;
import dev.weft.internal.transport.tcp.NetworkDevices;
import java.util.List;

/** TCP, on the network that every worker has for its switchboard. */
final class TcpProvider implements Provider {
    private final NetworkDevices interfaces;

    TcpProvider(NetworkDevices interfaces) {
        this.interfaces = interfaces;
    }

    @Override
    public String name() {
        return Network.NAME;
    }

    @Override
    public List<Device> discover() {
        return interfaces.report();
    }

    @Override
    public Transport open(Site site) {
        return site.network().transport();
    }
}
