package dev.weft.bench.measure;

/**
 * How fast a cache line crosses between the two processors. A hypervisor moves a virtual machine's processors every few
 * seconds, between cores that share a cache and cores that do not, and each library reacts differently.
 */
public enum HostState {
    FAST,
    SLOW;

    public static final int THRESHOLD_NANOS = 100;

    static HostState of(double crossingNanos) {
        return crossingNanos < THRESHOLD_NANOS ? FAST : SLOW;
    }
}
