package dev.weft.internal.io.rdma;

import java.net.InetAddress;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A host's RDMA devices. Here and in the interfaces that it leads to, a method that makes or connects something throws
 * {@link dev.weft.WeftException} with the reason if it cannot.
 */
public interface RdmaDriver {
    /** Returns the ports that may be used, and reports the name and problem of each other one. */
    List<RdmaPort> discover(BiConsumer<String, String> problems);

    /** Returns how many bytes an unprivileged process may pin. */
    long lockedMemoryLimit();

    /** Returns the IP address at which peers find a port's host, or null if any of the host's will do. */
    default @Nullable InetAddress hostOf(DeviceAddress port) {
        return port.host();
    }

    /** Tells whether a port's link is up now. */
    boolean isActive(RdmaPort port);

    /** Tells whether this host's processor takes a device's writes faster if they may pass each other. */
    boolean prefersRelaxedOrdering();

    RdmaDevice open(String device);
}
