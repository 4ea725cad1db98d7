package dev.weft.internal.io.rdma;

import java.util.List;
import java.util.function.BiConsumer;

/**
 * A host's RDMA devices. Here and in the interfaces that it leads to, a method that makes or connects something throws
 * {@link dev.weft.WeftException} with the reason if it cannot.
 */
public interface RdmaDriver {
    /** Returns the ports that may be used, and reports the name and problem of each other one. */
    List<RdmaPort> discover(BiConsumer<String, String> problems);

    /** Returns how many bytes an unprivileged process may pin. */
    long lockedMemoryLimit();

    RdmaDevice open(String device);
}
