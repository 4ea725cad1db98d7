package dev.weft.internal.transport.tcp;

import dev.weft.Device;
import dev.weft.WeftException;
import dev.weft.internal.config.Keys;
import dev.weft.internal.config.Settings;
import dev.weft.internal.config.TcpKeys;
import dev.weft.internal.os.Interfaces;
import dev.weft.internal.transport.DeviceReport;
import java.io.File;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The host's network interfaces, as the settings judge them. One context's workers share it, from any thread. */
public final class NetworkDevices {
    /**
     * One interface.
     *
     * @param published the address that workers listen on, or null if there is none
     * @param problem why it is not used
     */
    record Card(Interfaces.Interface source, @Nullable InetAddress published, Optional<String> problem) {
        String name() {
            return source.name();
        }

        boolean has(InetAddress address) {
            for (Interfaces.Subnet subnet : source.subnets()) {
                if (subnet.address().equals(address)) {
                    return true;
                }
            }
            return source.loopback() && address.isLoopbackAddress();
        }
    }

    private final Settings settings;
    private final Supplier<List<Interfaces.Interface>> lister;
    private @Nullable List<Card> cards;

    /** Looks at nothing yet. */
    public NetworkDevices(Settings settings) {
        this(settings, Interfaces::list);
    }

    NetworkDevices(Settings settings, Supplier<List<Interfaces.Interface>> lister) {
        this.settings = settings;
        this.lister = lister;
    }

    /** Lists every interface, usable or not. */
    public List<Device> report() {
        List<Device> devices = new ArrayList<>();
        try {
            for (Card card : cards()) {
                devices.add(new DeviceReport(Network.NAME, card.name(), card.problem()));
            }
        } catch (WeftException failure) {
            devices.add(
                    DeviceReport.unusable(Network.NAME, "any", failure.status().detail()));
        }
        return devices;
    }

    /** Returns the interfaces as they were last seen, with loopback last. */
    synchronized List<Card> cards() {
        return cards == null ? refresh() : cards;
    }

    /** Returns the interface that has this address, as last seen. */
    @Nullable
    Card owner(InetAddress local) {
        for (Card card : cards()) {
            if (card.has(local)) {
                return card;
            }
        }
        return null;
    }

    /** Returns why the settings forbid data from this local address, or null. A bridge that is on the way is fine. */
    @Nullable
    String whyExcluded(InetAddress local) {
        String excluded = settings.whyExcluded(Network.NAME);
        if (excluded != null) {
            return excluded;
        }
        if (!settings.get(TcpKeys.AF_PRIO).contains(familyName(local))) {
            return familyName(local) + " is excluded by " + settings.describe(TcpKeys.AF_PRIO);
        }
        Card card = owner(local);
        if (card == null) {
            refresh();
            card = owner(local);
        }
        String name = card == null ? local.getHostAddress() : card.name();
        return settings.allowsNetworkDevice(name)
                ? null
                : name + " is excluded by " + settings.describe(Keys.NET_DEVICES);
    }

    private synchronized List<Card> refresh() {
        List<Card> others = new ArrayList<>();
        List<Card> loopback = new ArrayList<>();
        for (Interfaces.Interface source : lister.get()) {
            String problem = problem(source);
            Card card =
                    new Card(source, problem == null ? preferredAddress(source) : null, Optional.ofNullable(problem));
            (source.loopback() ? loopback : others).add(card);
        }
        others.addAll(loopback);
        cards = List.copyOf(others);
        return cards;
    }

    /** Leaves out IPv6 link-local addresses: an entry cannot say which link is meant, so only calls use them. */
    private @Nullable InetAddress preferredAddress(Interfaces.Interface source) {
        for (String family : settings.get(TcpKeys.AF_PRIO)) {
            for (Interfaces.Subnet subnet : source.subnets()) {
                InetAddress address = subnet.address();
                if (familyName(address).equals(family) && !needsScope(address)) {
                    return address;
                }
            }
        }
        return null;
    }

    private @Nullable String problem(Interfaces.Interface source) {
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
        if (!wanted && new File("/sys/class/net/" + name, "bridge").exists()) {
            return "it is a bridge; name it in " + Keys.NET_DEVICES + " or set " + TcpKeys.BRIDGE_ENABLE + "=y";
        }
        return null;
    }

    private boolean hasPermittedFamily(Interfaces.Interface source) {
        for (Interfaces.Subnet subnet : source.subnets()) {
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
