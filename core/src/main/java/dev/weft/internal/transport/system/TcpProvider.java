package dev.weft.internal.transport.system;

import dev.weft.Device;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.transport.tcp.NetworkDevices;
import dev.weft.internal.transport.tcp.TcpStack;
import java.util.List;

/** TCP, on the stack that every worker has for its connection manager. */
final class TcpProvider implements Provider {
    private final NetworkDevices interfaces;

    TcpProvider(NetworkDevices interfaces) {
        this.interfaces = interfaces;
    }

    @Override
    public String name() {
        return TcpStack.NAME;
    }

    @Override
    public List<Device> discover() {
        return interfaces.report();
    }

    @Override
    public Transport open(Environment environment) {
        return environment.tcp().transport();
    }
}
