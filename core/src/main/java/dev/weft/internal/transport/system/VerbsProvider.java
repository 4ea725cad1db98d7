package dev.weft.internal.transport.system;

import dev.weft.Device;
import dev.weft.internal.config.Settings;
import dev.weft.internal.memory.MemoryDomain;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.transport.verbs.VerbsDevices;
import java.util.List;

/** InfiniBand and RoCE. */
final class VerbsProvider implements Provider {
    private final VerbsDevices devices;

    VerbsProvider(Settings settings) {
        devices = new VerbsDevices(settings);
    }

    @Override
    public String name() {
        return VerbsDevices.TRANSPORT;
    }

    @Override
    public List<Device> discover() {
        return devices.report();
    }

    @Override
    public List<MemoryDomain> domains() {
        return devices.domains();
    }

    @Override
    public Transport open(Environment environment) {
        return devices.open(environment.epoll(), environment.tcp().connectionManager(), environment.host());
    }
}
