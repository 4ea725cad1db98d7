package dev.weft.uct;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.os.Interfaces;
import dev.weft.internal.transport.ConnectionManager;
import dev.weft.internal.transport.PairedLane;
import dev.weft.internal.transport.PairedLaneFactory;
import dev.weft.internal.transport.PeerAddress;
import dev.weft.internal.transport.Route;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.transport.TransportAddress;
import dev.weft.internal.transport.outofband.OutOfBandConnector;
import dev.weft.uct.binding.Resource;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One of libuct's transports, on all its allowed devices. Lanes to Weft peers are paired on a lifeline, which also tells
 * of a peer's death, as few drivers do for an idle endpoint.
 */
final class UctTransport implements Transport, PairedLaneFactory {
    private static final String OUT_OF_REACH = "libuct says that no device here reaches the peer's";

    /** See {@link TransportAddress#port()}. */
    private static final int LONGEST_PORT = 61;

    private final Site site;
    private final Adapter[] adapters;
    private final OutOfBandConnector lifelines;
    private final @Nullable NativePeers natives;

    /**
     * Opens the devices.
     *
     * @throws WeftException if none can be opened
     */
    UctTransport(Site site, List<Resource> resources, ConnectionManager connectionManager) {
        this.site = site;
        adapters = open(site, resources);
        lifelines = new OutOfBandConnector(
                site.name(), this, site.settings(), connectionManager, site.poller(), site.host());
        natives = NativePeers.canUse(adapters[0].port) ? new NativePeers(adapters[0].port) : null;
    }

    @Override
    public String name() {
        return site.name();
    }

    @Override
    public List<TransportAddress> addresses() {
        List<TransportAddress> addresses = new ArrayList<>(lifelines.addresses());
        addresses.removeIf(address -> address.port().length > LONGEST_PORT);
        if (addresses.isEmpty()) {
            throw new WeftException(
                    Status.LIMIT_EXCEEDED.withDetail("its device's address is too long for a worker's address"));
        }
        if (natives != null) {
            addresses.add(natives.address());
        }
        return addresses;
    }

    @Override
    public List<Route> routes(PeerAddress peer) {
        if (peer.weft()) {
            return lifelines.routes(peer);
        } else if (natives == null) {
            throw new WeftException(Status.UNREACHABLE.withDetail("the peer is native UCX"));
        }
        return List.of(natives.route(peer));
    }

    @Override
    public boolean acceptsNativePeers() {
        return natives != null;
    }

    @Override
    public int progress() {
        int work = natives == null ? 0 : natives.progress();
        for (Adapter adapter : adapters) {
            work += adapter.port.progress();
        }
        return work;
    }

    @Override
    public boolean arm() {
        for (Adapter adapter : adapters) {
            if (!adapter.port.arm()) {
                return false;
            }
        }
        return natives == null || natives.arm();
    }

    @Override
    public void close() {
        lifelines.close();
        if (natives != null) {
            natives.close();
        }
        for (Adapter adapter : adapters) {
            adapter.close();
        }
    }

    @Override
    public List<TransportAddress> entries() {
        return Arrays.stream(adapters).map(adapter -> adapter.port.entry(0)).toList();
    }

    @Override
    public @Nullable InetAddress host(TransportAddress own) {
        for (Adapter adapter : adapters) {
            if (Arrays.equals(adapter.port.driver.deviceAddress(), own.device())) {
                Resource resource = adapter.port.resource;
                return resource.isNetwork() ? addressOf(resource.device()) : InetAddress.getLoopbackAddress();
            }
        }
        return null;
    }

    @Override
    public @Nullable String whyUnreachable(TransportAddress peer) {
        return adapterFor(peer) == null ? OUT_OF_REACH : null;
    }

    @Override
    public PairedLane pair(TransportAddress peer) {
        Adapter adapter = adapterFor(peer);
        if (adapter == null) {
            throw new WeftException(Status.UNREACHABLE.withDetail(OUT_OF_REACH));
        }
        return new PeerLane(adapter);
    }

    private @Nullable Adapter adapterFor(TransportAddress peer) {
        for (Adapter adapter : adapters) {
            if (adapter.port.reaches(peer)) {
                return adapter;
            }
        }
        return null;
    }

    /** Returns the address of a device that is also a network interface. */
    private static @Nullable InetAddress addressOf(String device) {
        return Interfaces.list().stream()
                .filter(candidate -> candidate.name().equals(device))
                .flatMap(candidate -> candidate.subnets().stream())
                .map(Interfaces.Subnet::address)
                .filter(address -> !address.isLinkLocalAddress())
                .findFirst()
                .orElse(null);
    }

    private static Adapter[] open(Site site, List<Resource> resources) {
        List<Adapter> opened = new ArrayList<>();
        List<String> problems = new ArrayList<>();
        for (Resource resource : resources) {
            try {
                opened.add(new Adapter(site, resource));
            } catch (WeftException unusable) {
                problems.add(resource.device() + ": " + unusable.status().detail());
            }
        }
        if (opened.isEmpty()) {
            throw new WeftException(Status.NO_DEVICE.withDetail(String.join(", ", problems)));
        }
        problems.forEach(problem -> site.settings().log().warnOnce(problem, site.name() + " cannot use " + problem));
        return opened.toArray(new Adapter[0]);
    }
}
