package dev.weft.internal.transport.verbs;

import dev.weft.internal.io.rdma.RdmaPort;

/**
 * A port on which a queue pair has been made.
 *
 * @param domain the memory domain of its device
 * @param inlineLength how many inline bytes the device lets a queue pair ask for
 * @param mostReceives how many receive buffers a worker may have on it
 */
record UsablePort(RdmaPort port, VerbsDomain domain, int inlineLength, int mostReceives) {
    boolean isActive() {
        return domain.device.isActive(port);
    }
}
