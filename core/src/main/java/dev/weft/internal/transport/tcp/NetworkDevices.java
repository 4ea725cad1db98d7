package dev.weft.internal.transport.tcp;

import dev.weft.Device;
import dev.weft.WeftException;
import dev.weft.internal.config.Keys;
import dev.weft.internal.config.Settings;
import dev.weft.internal.config.TcpKeys;
import dev.weft.internal.io.Host;
import dev.weft.internal.io.HostInterface;
import dev.weft.internal.transport.DeviceReport;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The host's network interfaces, as the settings judge them. One context's workers share it, from any thread. */
public final class NetworkDevices {
    /**
     * One interface.
     *
     * @param published the address that workers listen on, or null if there is none
     * @param problem why it is not used
     */
    record Candidate(HostInterface source, @Nullable InetAddress published, Optional<String> problem) {
        String name() {
            return source.name();
        }

        boolean has(InetAddress address) {
            for (HostInterface.Subnet subnet : source.subnets()) {
                if (subnet.address().equals(address)) {
                    return true;
                }
            }
            return source.loopback() && address.isLoopbackAddress();
        }
    }

    final Settings settings;
    final Host host;
    private @Nullable List<Candidate> candidates;

    /** Lists the interfaces on first use. */
    public NetworkDevices(Settings settings, Host host) {
        this.settings = settings;
        this.host = host;
    }

    /** Lists every interface, usable or not. */
    public List<Device> report() {
        List<Device> devices = new ArrayList<>();
        try {
            for (Candidate candidate : candidates()) {
                devices.add(new DeviceReport(TcpStack.NAME, candidate.name(), candidate.problem()));
            }
        } catch (WeftException failure) {
            devices.add(
                    DeviceReport.unusable(TcpStack.NAME, "any", failure.status().detail()));
        }
        return devices;
    }

    /** Returns the interfaces as they were last seen, with loopback last. */
    synchronized List<Candidate> candidates() {
        return candidates == null ? refresh() : candidates;
    }

    /** Returns the interface that has this address, as last seen. */
    @Nullable
    Candidate owner(InetAddress local) {
        for (Candidate candidate : candidates()) {
            if (candidate.has(local)) {
                return candidate;
            }
        }
        return null;
    }

    /** Returns why the settings forbid data from this local address, or null. Being a bridge is no such reason. */
    @Nullable
    String whyExcluded(InetAddress local) {
        String excluded = settings.whyExcluded(TcpStack.NAME);
        if (excluded != null) {
            return excluded;
        }
        if (!settings.get(TcpKeys.AF_PRIO).contains(familyName(local))) {
            return familyName(local) + " is excluded by " + settings.describe(TcpKeys.AF_PRIO);
        }
        Candidate candidate = owner(local);
        if (candidate == null) {
            refresh();
            candidate = owner(local);
        }
        String name = candidate == null ? local.getHostAddress() : candidate.name();
        return settings.allowsNetworkDevice(name)
                ? null
                : name + " is excluded by " + settings.describe(Keys.NET_DEVICES);
    }

    private synchronized List<Candidate> refresh() {
        List<Candidate> others = new ArrayList<>();
        List<Candidate> loopback = new ArrayList<>();
        for (HostInterface source : host.interfaces()) {
            String problem = problem(source);
            Candidate candidate = new Candidate(
                    source, problem == null ? preferredAddress(source) : null, Optional.ofNullable(problem));
            (source.loopback() ? loopback : others).add(candidate);
        }
        others.addAll(loopback);
        candidates = List.copyOf(others);
        return candidates;
    }

    /**
     * Leaves out IPv6 link-local addresses: an entry cannot say which link is meant, so only control connections use
     * them.
     */
    private @Nullable InetAddress preferredAddress(HostInterface source) {
        for (String family : settings.get(TcpKeys.AF_PRIO)) {
            for (HostInterface.Subnet subnet : source.subnets()) {
                InetAddress address = subnet.address();
                if (familyName(address).equals(family) && !needsScope(address)) {
                    return address;
                }
            }
        }
        return null;
    }

    private @Nullable String problem(HostInterface source) {
        String name = source.name();
        if (!settings.allowsNetworkDevice(name)) {
            return "excluded by " + settings.describe(Keys.NET_DEVICES);
        }
        if (!source.running()) {
            return "it is down or has no carrier; bring it up with ip link set " + name + " up";
        }
        if (source.subnets().isEmpty()) {
            return "it has no IP address; give it one with ip address add";
        }
        if (!hasPermittedFamily(source)) {
            return "it has no address of a family in " + settings.describe(TcpKeys.AF_PRIO);
        }
        boolean wanted = settings.get(TcpKeys.BRIDGE_ENABLE)
                || settings.get(Keys.NET_DEVICES).names(name);
        if (!wanted && host.isBridge(name)) {
            return "it is a bridge; name it in " + Keys.NET_DEVICES + " or set " + TcpKeys.BRIDGE_ENABLE + "=y";
        }
        return null;
    }

    private boolean hasPermittedFamily(HostInterface source) {
        for (HostInterface.Subnet subnet : source.subnets()) {
            if (settings.get(TcpKeys.AF_PRIO).contains(familyName(subnet.address()))) {
                return true;
            }
        }
        return false;
    }

    private static boolean needsScope(InetAddress address) {
        return address instanceof Inet6Address && address.isLinkLocalAddress();
    }

    private static String familyName(InetAddress address) {
        return address instanceof Inet6Address ? "inet6" : "inet";
    }
}
