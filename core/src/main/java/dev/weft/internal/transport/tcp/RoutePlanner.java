package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.HostIdentity;
import dev.weft.internal.io.HostInterface;
import dev.weft.internal.transport.PeerAddress;
import dev.weft.internal.transport.TransportAddress;
import dev.weft.internal.util.SocketAddresses;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Chooses which of one peer's addresses to connect to, and in what order. */
final class RoutePlanner {
    /** How promising an address is, best first. */
    enum Distance {
        LOOPBACK,
        SAME_SUBNET,
        ROUTED
    }

    /** @param source the local address to connect from, or null for the system's choice */
    record Plan(InetSocketAddress target, @Nullable InetAddress source, Distance distance) {}

    private final NetworkDevices devices;

    private final List<String> refusals = new ArrayList<>();

    RoutePlanner(NetworkDevices devices) {
        this.devices = devices;
    }

    /** @throws WeftException if no address is usable, with the reason for each address */
    List<Plan> plan(PeerAddress peer) {
        List<TcpEntry> entries = decode(peer);
        boolean elsewhere = isElsewhere(entries);
        List<Plan> plans = new ArrayList<>();
        for (TcpEntry entry : entries) {
            String refusal = consider(entry, elsewhere, plans);
            if (refusal != null) {
                refusals.add(SocketAddresses.describe(entry.address()) + ": " + refusal);
            }
        }
        if (plans.isEmpty()) {
            String detail = refusals.isEmpty() ? "the peer's address has no tcp entry" : String.join(", ", refusals);
            throw new WeftException(Status.UNREACHABLE.withDetail(detail));
        }
        plans.sort(Comparator.comparing(Plan::distance));
        return plans;
    }

    private List<TcpEntry> decode(PeerAddress peer) {
        List<TcpEntry> entries = new ArrayList<>();
        for (TransportAddress address : peer.addresses()) {
            if (address.checksum() == TcpEntry.CHECKSUM) {
                TcpEntry entry = TcpEntry.decode(address.device(), TcpEntry.port(address.port()));
                if (entry == null) {
                    refusals.add("an entry is damaged");
                } else {
                    entries.add(entry);
                }
            }
        }
        return entries;
    }

    /** Tells whether the peer is on another host. Its loopback entry may say so, or else an address that is not ours. */
    private boolean isElsewhere(List<TcpEntry> entries) {
        boolean foreign = false;
        for (TcpEntry entry : entries) {
            HostIdentity owner = entry.owner();
            if (owner != null && owner.isKnown() && devices.host.identity().isKnown()) {
                return !owner.isSameAs(devices.host.identity());
            }
            foreign |= devices.owner(entry.address().getAddress()) == null;
        }
        return foreign;
    }

    /** Adds a plan for the entry, or returns why not. */
    private @Nullable String consider(TcpEntry entry, boolean elsewhere, List<Plan> plans) {
        InetSocketAddress target = entry.address();
        InetAddress host = target.getAddress();
        NetworkDevices.Candidate own = devices.owner(host);
        if (elsewhere && entry.owner() != null) {
            return "it is the loopback of another host or network namespace";
        }
        if (elsewhere && own != null) {
            return "the peer is elsewhere, but here that is the address of " + own.name();
        }
        InetAddress source = entry.owner() != null ? host : devices.host.sourceFor(target);
        if (source == null) {
            return "there is no route to it";
        }
        String objection = devices.whyExcluded(source);
        InetAddress onSubnet = localAddressOnSubnetOf(host);
        if (objection == null) {
            Distance distance = onSubnet != null ? Distance.SAME_SUBNET : Distance.ROUTED;
            plans.add(new Plan(target, null, entry.owner() != null ? Distance.LOOPBACK : distance));
        } else if (onSubnet != null && devices.whyExcluded(onSubnet) == null) {
            plans.add(new Plan(target, onSubnet, Distance.SAME_SUBNET));
            return null;
        }
        return objection;
    }

    /** Returns the address of a usable interface on the same subnet as a host. */
    private @Nullable InetAddress localAddressOnSubnetOf(InetAddress host) {
        for (NetworkDevices.Candidate candidate : devices.candidates()) {
            for (HostInterface.Subnet subnet : candidate.source().subnets()) {
                if (candidate.published() != null && subnet.contains(host)) {
                    return subnet.address();
                }
            }
        }
        return null;
    }
}
