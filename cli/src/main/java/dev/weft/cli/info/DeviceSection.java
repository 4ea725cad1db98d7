package dev.weft.cli.info;

import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Device;
import java.io.PrintWriter;
import java.util.List;

/** Every transport and device, and for each that is not in use the reason and the remedy. */
final class DeviceSection implements Section {
    private static final String ROW = "# %-10s %-16s %s%n";

    private final List<Device> devices;

    DeviceSection(Config config) {
        try (Context context = Context.open(config)) {
            devices = context.devices();
        }
    }

    @Override
    public String name() {
        return "devices";
    }

    @Override
    public Object data() {
        return devices.stream()
                .map(device -> Json.object(
                        "transport", device.transport(),
                        "device", device.name(),
                        "available", device.problem().isEmpty(),
                        "problem", device.problem()))
                .toList();
    }

    @Override
    public void print(PrintWriter out) {
        out.printf(ROW, "Transport", "Device", "State");
        for (Device device : devices) {
            String state =
                    device.problem().map(problem -> "unavailable: " + problem).orElse("available");
            out.printf(ROW, device.transport(), device.name(), state);
        }
    }
}
