package dev.weft.internal.transport.tcp;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;

/**
 * Says whose loopback interface an address means, exactly as native UCX computes it.
 *
 * @param host from the kernel's boot id, with the top bit set if there is a namespace
 * @param namespace the inode number of the network namespace, or 0 for the host's first
 */
record HostIdentity(long host, int namespace) {
    private static final long FIRST_NAMESPACE = 0xF0000080L;

    /** This process's identity. */
    static final HostIdentity OURS = read();

    static HostIdentity of(String bootId, long namespace) {
        String digits = bootId.replace("-", "");
        long low = group(digits, 0, 8) | group(digits, 8, 12) << 32 | group(digits, 12, 16) << 48;
        long high = group(digits, 16, 20) | Long.reverseBytes(group(digits, 20, 32));
        long host = (low ^ high) & Long.MAX_VALUE;
        return namespace == FIRST_NAMESPACE
                ? new HostIdentity(host, 0)
                : new HostIdentity(host | Long.MIN_VALUE, (int) namespace);
    }

    boolean isOurs() {
        return host == OURS.host && namespace == OURS.namespace;
    }

    private static long group(String digits, int from, int to) {
        return HexFormat.fromHexDigitsToLong(digits, from, to);
    }

    private static HostIdentity read() {
        try (InputStream bootId = new FileInputStream("/proc/sys/kernel/random/boot_id")) {
            String link = Files.readSymbolicLink(Path.of("/proc/self/ns/net")).toString();
            long namespace = Long.parseLong(link, link.indexOf('[') + 1, link.indexOf(']'), 10);
            return of(new String(bootId.readAllBytes(), StandardCharsets.US_ASCII), namespace);
        } catch (IOException | IllegalArgumentException | IndexOutOfBoundsException noProc) {
            // Processes that cannot tell take each other for neighbours; wire-up finds out if they are not.
            return new HostIdentity(0, 0);
        }
    }
}
