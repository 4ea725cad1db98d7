package dev.weft;

import dev.weft.internal.transport.DeviceReport;
import java.util.Optional;

/** One way of reaching peers from this process, usable or not. Immutable. */
public sealed interface Device permits DeviceReport {
    /** Returns the transport's name, such as {@code tcp}. */
    String transport();

    /** Returns the device's name, such as {@code eth0}. */
    String name();

    /** Returns why it is not in use and what would change that, or nothing if it is in use. */
    Optional<String> problem();
}
