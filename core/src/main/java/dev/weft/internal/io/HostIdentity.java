package dev.weft.internal.io;

/**
 * Says whose loopback interface an address means, in the form that native UCX publishes.
 *
 * @param host names one boot of one machine; its top bit is set if {@code namespace} is in use
 * @param namespace names the network namespace, or is 0 for the machine's first
 */
public record HostIdentity(long host, int namespace) {
    /** That of a process which cannot read {@code /proc}. Wire-up finds out if a peer is on another host. */
    public static final HostIdentity UNKNOWN = new HostIdentity(0, 0);

    public boolean isKnown() {
        return !isSameAs(UNKNOWN);
    }

    /** Compares without a record's {@code equals}, whose first call adds milliseconds to the first connection. */
    public boolean isSameAs(HostIdentity other) {
        return host == other.host && namespace == other.namespace;
    }
}
