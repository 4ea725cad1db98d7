package dev.weft.internal.io;

/**
 * Says whose loopback interface an address means, in the form that native UCX publishes.
 *
 * @param host names one boot of one machine; its top bit is set if {@code namespace} is in use
 * @param namespace names the network namespace, or is 0 for the machine's first
 */
public record HostIdentity(long host, int namespace) {
    /** Compares without a record's {@code equals}, whose first call adds milliseconds to the first connection. */
    public boolean isSameAs(HostIdentity other) {
        return host == other.host && namespace == other.namespace;
    }
}
