package dev.weft.internal.io.linux;

import dev.weft.internal.io.Host;
import dev.weft.internal.io.HostIdentity;
import dev.weft.internal.io.HostInterface;
import dev.weft.internal.os.Descriptors;
import dev.weft.internal.os.Entropy;
import dev.weft.internal.os.InetSockets;
import dev.weft.internal.os.Interfaces;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** This process's host and network namespace. */
public final class LinuxHost implements Host {
    public static final Host INSTANCE = new LinuxHost();

    /** The inode number of the network namespace that the kernel starts with. */
    private static final long FIRST_NAMESPACE = 0xF0000080L;

    /** Reads {@code /proc} on first use. */
    private static final class Own {
        static final HostIdentity IDENTITY = readIdentity();
    }

    private LinuxHost() {}

    @Override
    public List<HostInterface> interfaces() {
        List<HostInterface> interfaces = new ArrayList<>();
        for (Interfaces.Interface found : Interfaces.list()) {
            List<HostInterface.Subnet> subnets = new ArrayList<>();
            for (Interfaces.Subnet subnet : found.subnets()) {
                subnets.add(new HostInterface.Subnet(subnet.address(), subnet.prefixLength()));
            }
            interfaces.add(new HostInterface(found.name(), found.running(), found.loopback(), subnets));
        }
        return interfaces;
    }

    @Override
    public boolean isBridge(String interfaceName) {
        return new File("/sys/class/net/" + interfaceName, "bridge").exists();
    }

    @Override
    public @Nullable InetAddress sourceFor(InetSocketAddress target) {
        return InetSockets.sourceFor(target);
    }

    @Override
    public HostIdentity identity() {
        return Own.IDENTITY;
    }

    @Override
    public long socketLimit() {
        return Descriptors.limit();
    }

    @Override
    public long randomLong() {
        return Entropy.nextLong();
    }

    /** Computes an identity exactly as native UCX does, from the boot id and a network namespace's inode number. */
    public static HostIdentity identityOf(String bootId, long namespace) {
        String digits = bootId.replace("-", "");
        long low = group(digits, 0, 8) | group(digits, 8, 12) << 32 | group(digits, 12, 16) << 48;
        long high = group(digits, 16, 20) | Long.reverseBytes(group(digits, 20, 32));
        long host = (low ^ high) & Long.MAX_VALUE;
        return namespace == FIRST_NAMESPACE
                ? new HostIdentity(host, 0)
                : new HostIdentity(host | Long.MIN_VALUE, (int) namespace);
    }

    private static long group(String digits, int from, int to) {
        return HexFormat.fromHexDigitsToLong(digits, from, to);
    }

    private static HostIdentity readIdentity() {
        try (InputStream bootId = new FileInputStream("/proc/sys/kernel/random/boot_id")) {
            String link = Files.readSymbolicLink(Path.of("/proc/self/ns/net")).toString();
            long namespace = Long.parseLong(link, link.indexOf('[') + 1, link.indexOf(']'), 10);
            return identityOf(new String(bootId.readAllBytes(), StandardCharsets.US_ASCII), namespace);
        } catch (IOException | IllegalArgumentException | IndexOutOfBoundsException noProc) {
            return HostIdentity.UNKNOWN;
        }
    }
}
