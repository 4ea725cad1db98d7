package dev.weft.internal.transport;

import dev.weft.internal.memory.MemoryDomain;
import java.nio.charset.StandardCharsets;

/**
 * One transport's entry in a worker's address.
 *
 * @param checksum of the transport's name, from {@link #checksum(String)}
 * @param device at most 30 bytes; connection messages leave it out
 * @param port UCX's "interface address", at most 61 bytes
 * @param domain the {@linkplain MemoryDomain#index() index} of the device's memory domain
 * @param traits what native UCX is told about an entry of ours; 0 in a peer's
 */
@SuppressWarnings("ArrayRecordComponent")
public record TransportAddress(int checksum, byte[] device, byte[] port, int domain, int traits) {
    /** Native UCX has this transport too, and is to prefer it to TCP. */
    public static final int NATIVE = 1;

    /** Its lanes are {@link PairedLane}s. */
    public static final int PAIRED = 2;

    /**
     * Native UCX may read registered memory with it. It is never told that it may write, because its fence after a write
     * reads with a key that only its own drivers can make.
     */
    public static final int READABLE = 4;

    private static final int TCP = checksum("tcp");

    /** Makes the entry of a transport that registers no memory. */
    public TransportAddress(int checksum, byte[] device, byte[] port) {
        this(checksum, device, port, checksum == TCP ? 0 : 1, 0);
    }

    public boolean has(int trait) {
        return (traits & trait) != 0;
    }

    public TransportAddress without(int trait) {
        return new TransportAddress(checksum, device, port, domain, traits & ~trait);
    }

    /** Returns the CRC-16/X-25 by which UCX names a transport. */
    public static int checksum(String name) {
        int sum = 0xFFFF;
        for (byte letter : name.getBytes(StandardCharsets.US_ASCII)) {
            sum ^= letter;
            for (int bit = 0; bit < Byte.SIZE; bit++) {
                sum = (sum >>> 1) ^ ((sum & 1) == 0 ? 0 : 0x8408);
            }
        }
        return sum ^ 0xFFFF;
    }
}
