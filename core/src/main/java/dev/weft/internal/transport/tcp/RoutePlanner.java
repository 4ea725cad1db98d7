package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.os.Interfaces;
import dev.weft.internal.transport.PeerAddress;
import dev.weft.internal.transport.TransportAddress;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Chooses which of one peer's addresses to dial, and in what order. */
final class RoutePlanner {
    /** How promising an address is, best first. */
    enum Nearness {
        LOOPBACK,
        SAME_SUBNET,
        ROUTED
    }

    /** @param source the local address to dial from, or null for the kernel's choice */
    record Plan(InetSocketAddress target, @Nullable InetAddress source, Nearness nearness) {}

    /** The kernel's routing table. */
    interface Routing {
        /** Returns the local address that reaches a target, or null if none does. */
        @Nullable
        InetAddress sourceFor(InetSocketAddress target);
    }

    private final NetworkDevices devices;
    private final Routing routing;
    private final List<String> refusals = new ArrayList<>();

    RoutePlanner(NetworkDevices devices, Routing routing) {
        this.devices = devices;
        this.routing = routing;
    }

    /** @throws WeftException if there is no way, with the reason for each address */
    List<Plan> plan(PeerAddress peer) {
        List<TcpEntry> entries = decode(peer);
        boolean elsewhere = isElsewhere(entries);
        List<Plan> plans = new ArrayList<>();
        for (TcpEntry entry : entries) {
            String refusal = consider(entry, elsewhere, plans);
            if (refusal != null) {
                refusals.add(Failures.describe(entry.address()) + ": " + refusal);
            }
        }
        if (plans.isEmpty()) {
            String detail = refusals.isEmpty() ? "the peer's address has no tcp entry" : String.join(", ", refusals);
            throw new WeftException(Status.UNREACHABLE.withDetail(detail));
        }
        plans.sort(Comparator.comparing(Plan::nearness));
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

    /** A loopback entry settles it. Without one, a neighbour is a peer that has only addresses of ours. */
    private boolean isElsewhere(List<TcpEntry> entries) {
        boolean foreign = false;
        for (TcpEntry entry : entries) {
            HostIdentity owner = entry.owner();
            if (owner != null) {
                return !owner.isOurs();
            }
            foreign |= devices.owner(entry.address().getAddress()) == null;
        }
        return foreign;
    }

    /** Adds a plan for the entry, or returns why not. */
    private @Nullable String consider(TcpEntry entry, boolean elsewhere, List<Plan> plans) {
        InetSocketAddress target = entry.address();
        InetAddress host = target.getAddress();
        NetworkDevices.Card own = devices.owner(host);
        if (elsewhere && entry.owner() != null) {
            return "it is the loopback of another host or network namespace";
        }
        if (elsewhere && own != null) {
            return "the peer is elsewhere, but here that is the address of " + own.name();
        }
        InetAddress source = entry.owner() != null ? host : routing.sourceFor(target);
        if (source == null) {
            return "there is no route to it";
        }
        String objection = devices.whyExcluded(source);
        InetAddress neighbour = neighbourOf(host);
        if (objection == null) {
            Nearness nearness = neighbour != null ? Nearness.SAME_SUBNET : Nearness.ROUTED;
            plans.add(new Plan(target, null, entry.owner() != null ? Nearness.LOOPBACK : nearness));
        } else if (neighbour != null && devices.whyExcluded(neighbour) == null) {
            plans.add(new Plan(target, neighbour, Nearness.SAME_SUBNET));
            return null;
        }
        return objection;
    }

    /** Returns the address of a usable interface on the same subnet as a host. */
    private @Nullable InetAddress neighbourOf(InetAddress host) {
        for (NetworkDevices.Card card : devices.cards()) {
            for (Interfaces.Subnet subnet : card.source().subnets()) {
                if (card.published() != null && subnet.contains(host)) {
                    return subnet.address();
                }
            }
        }
        return null;
    }
}
