package dev.weft.internal.transport.system;

import dev.weft.Device;
import dev.weft.internal.foreign.NativeAccess;
import dev.weft.internal.transport.DeviceReport;
import dev.weft.internal.transport.Transport;
import java.util.List;

/** Says why the portable path lacks a transport. */
record UnavailableProvider(String name, String device) implements Provider {
    @Override
    public List<Device> discover() {
        return List.of(DeviceReport.unusable(name, device, NativeAccess.whyUnavailable()));
    }

    @Override
    public Transport open(Environment environment) {
        throw new IllegalStateException(name + " has no usable device");
    }
}
