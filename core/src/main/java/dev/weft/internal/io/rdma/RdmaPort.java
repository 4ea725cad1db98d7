package dev.weft.internal.io.rdma;

/**
 * A usable port of a device.
 *
 * @param readsStarted how many reads and atomics one queue pair may have under way
 * @param readsServed how many of its peer's it serves at once
 */
public record RdmaPort(
        String device,
        int number,
        DeviceAddress address,
        int gidIndex,
        int readsStarted,
        int readsServed,
        boolean hasAtomics) {
    /** Returns the name that {@code UCX_NET_DEVICES} uses. */
    public String name() {
        return device + ":" + number;
    }
}
