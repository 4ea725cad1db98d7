package dev.weft.internal.transport.system;

import dev.weft.Device;
import dev.weft.internal.transport.DeviceReport;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.transport.self.SelfTransport;
import java.util.List;

/** Lanes from a worker to itself. */
final class SelfProvider implements Provider {
    /** What UCX calls the device of every transport that needs no network. */
    static final String DEVICE = "memory";

    @Override
    public String name() {
        return SelfTransport.NAME;
    }

    @Override
    public List<Device> discover() {
        return List.of(DeviceReport.usable(name(), DEVICE));
    }

    @Override
    public Transport open(Environment environment) {
        return new SelfTransport(environment.host());
    }
}
