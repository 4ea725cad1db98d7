package dev.weft.internal.transport;

import java.nio.charset.StandardCharsets;

/**
 * One transport's entry in a worker's address.
 *
 * @param checksum of the transport's name, from {@link #checksum(String)}
 * @param device at most 30 bytes; connection messages leave it out
 * @param port UCX's "interface address", at most 61 bytes
 */
@SuppressWarnings("ArrayRecordComponent")
public record TransportAddress(int checksum, byte[] device, byte[] port) {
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
