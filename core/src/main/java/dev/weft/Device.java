package dev.weft;

import dev.weft.internal.transport.DeviceReport;
import java.util.Optional;

/** A transport and one of its devices, whether or not the context can use them. Immutable. */
public sealed interface Device permits DeviceReport {
    /** Returns the transport's name, such as {@code tcp}. */
    String transport();

    /** Returns the device's name, such as {@code eth0}. */
    String name();

    /** Returns why the device is not in use and how to enable it, or an empty value if it is in use. */
    Optional<String> problem();
}
