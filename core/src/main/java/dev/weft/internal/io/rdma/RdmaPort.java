package dev.weft.internal.io.rdma;

/**
 * A usable port of a device, and how the settings have its packets travel.
 *
 * @param global whether all its packets have a global route header
 */
public record RdmaPort(
        String device,
        int number,
        PortAttributes attributes,
        DeviceAddress address,
        int gidIndex,
        int partitionIndex,
        int trafficClass,
        boolean global) {
    /** Returns the name that {@code UCX_NET_DEVICES} uses. */
    public String name() {
        return device + ":" + number;
    }

    public boolean hasAtomics() {
        return attributes.atomics() != PortAttributes.Atomics.NONE;
    }

    public boolean hasSharedQueue() {
        return attributes.sharedReceives() > 0;
    }
}
