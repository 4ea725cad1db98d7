package dev.weft.internal.io.nio;

import dev.weft.WeftException;
import dev.weft.internal.io.Host;
import dev.weft.internal.io.HostIdentity;
import dev.weft.internal.io.HostInterface;
import dev.weft.internal.util.SocketAddresses;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.channels.DatagramChannel;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** This process's host, as far as the JDK knows it. */
public final class JdkHost implements Host {
    public static final Host INSTANCE = new JdkHost();

    /** Each system has another name for it. With this one, the same settings work everywhere. */
    private static final String LOOPBACK = "lo";

    /** The JDK cannot ask. This is its limit on macOS, the lowest of the usual ones. */
    private static final long SOCKET_LIMIT = 10_240;

    private final SecureRandom random = new SecureRandom();

    private JdkHost() {}

    @Override
    public List<HostInterface> interfaces() {
        List<HostInterface> interfaces = new ArrayList<>();
        try {
            for (NetworkInterface found : NetworkInterface.networkInterfaces()
                    .sorted(Comparator.comparingInt(NetworkInterface::getIndex))
                    .toList()) {
                interfaces.add(new HostInterface(
                        found.isLoopback() ? LOOPBACK : found.getName(),
                        found.isUp(),
                        found.isLoopback(),
                        found.getInterfaceAddresses().stream()
                                .map(JdkHost::subnetOf)
                                .toList()));
            }
        } catch (SocketException refused) {
            throw new WeftException(NioErrors.status("cannot list the network interfaces", refused));
        }
        return interfaces;
    }

    /** The JDK gives every IPv6 address a scope, which only a link-local one needs. */
    private static HostInterface.Subnet subnetOf(InterfaceAddress found) {
        InetAddress address = found.getAddress();
        int scope = address instanceof Inet6Address scoped && address.isLinkLocalAddress() ? scoped.getScopeId() : 0;
        return new HostInterface.Subnet(
                SocketAddresses.address(address.getAddress(), scope), found.getNetworkPrefixLength());
    }

    @Override
    public @Nullable InetAddress sourceFor(InetSocketAddress target) {
        try (DatagramChannel probe = DatagramChannel.open(NioChannelFactory.familyOf(target))) {
            try {
                return probe.connect(target).socket().getLocalAddress();
            } catch (IOException noRoute) {
                return null;
            }
        } catch (UnsupportedOperationException noSuchFamily) {
            return null;
        } catch (IOException refused) {
            throw new WeftException(NioErrors.status("cannot look up a route", refused));
        }
    }

    @Override
    public HostIdentity identity() {
        return HostIdentity.UNKNOWN;
    }

    @Override
    public boolean canAcknowledgePromptly() {
        return false;
    }

    @Override
    public long socketLimit() {
        return SOCKET_LIMIT;
    }

    @Override
    public long randomLong() {
        return random.nextLong();
    }
}
