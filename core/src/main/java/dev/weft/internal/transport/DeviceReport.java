package dev.weft.internal.transport;

import dev.weft.Device;
import java.util.Optional;

/** A device as discovery found it. */
public record DeviceReport(String transport, String name, Optional<String> problem) implements Device {
    public static DeviceReport usable(String transport, String name) {
        return new DeviceReport(transport, name, Optional.empty());
    }

    public static DeviceReport unusable(String transport, String name, String problem) {
        return new DeviceReport(transport, name, Optional.of(problem));
    }
}
