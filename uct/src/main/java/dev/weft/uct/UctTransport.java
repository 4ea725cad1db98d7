package dev.weft.uct;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.HostInterface;
import dev.weft.internal.io.linux.LinuxHost;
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
 * One of libuct's transports, on all its allowed devices. Lanes to Weft peers are paired on an out-of-band connection.
 * That also reveals a peer's death, which few drivers notice on an idle endpoint.
 */
final class UctTransport implements Transport, PairedLaneFactory {
    private static final String UNREACHABLE = "libuct says that no device here reaches the peer's";

    /** The longest interface address that a worker's address can hold. */
    private static final int LONGEST_PORT = 61;

    private final TransportContext context;
    private final DeviceLanes[] devices;
    private final OutOfBandConnector outOfBand;
    private final @Nullable NativePeers natives;

    /**
     * Opens the devices.
     *
     * @throws WeftException if none can be opened
     */
    UctTransport(TransportContext context, List<Resource> resources, ConnectionManager connectionManager) {
        this.context = context;
        devices = open(context, resources);
        outOfBand = new OutOfBandConnector(
                context.name(), this, context.settings(), connectionManager, context.loop(), context.host());
        // Native peers cannot authenticate. With no interface on offer they fail at once, instead of sending into a
        // void.
        boolean servesNatives =
                !context.settings().config().isSecured() && NativePeers.canUse(devices[0].workerInterface);
        natives = servesNatives ? new NativePeers(devices[0].workerInterface) : null;
    }

    @Override
    public String name() {
        return context.name();
    }

    @Override
    public List<TransportAddress> addresses() {
        List<TransportAddress> addresses = new ArrayList<>(outOfBand.addresses());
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
            return outOfBand.routes(peer);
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
        for (DeviceLanes device : devices) {
            work += device.workerInterface.progress();
        }
        return work;
    }

    @Override
    public boolean arm() {
        for (DeviceLanes device : devices) {
            if (!device.workerInterface.arm()) {
                return false;
            }
        }
        return natives == null || natives.arm();
    }

    @Override
    public void close() {
        outOfBand.close();
        if (natives != null) {
            natives.close();
        }
        for (DeviceLanes device : devices) {
            device.close();
        }
    }

    @Override
    public List<TransportAddress> entries() {
        return Arrays.stream(devices)
                .map(device -> device.workerInterface.entry(0))
                .toList();
    }

    @Override
    public @Nullable InetAddress host(TransportAddress own) {
        for (DeviceLanes device : devices) {
            if (Arrays.equals(device.workerInterface.driver.deviceAddress(), own.device())) {
                Resource resource = device.workerInterface.resource;
                return resource.isNetwork() ? addressOf(resource.device()) : InetAddress.getLoopbackAddress();
            }
        }
        return null;
    }

    @Override
    public @Nullable String whyUnreachable(TransportAddress peer) {
        return deviceFor(peer, ANY_DEVICE) == null ? UNREACHABLE : null;
    }

    @Override
    public PairedLane pair(TransportAddress peer, byte[] ownDevice) {
        DeviceLanes device = deviceFor(peer, ownDevice);
        if (device == null) {
            throw new WeftException(Status.UNREACHABLE.withDetail(UNREACHABLE));
        }
        return new WeftLane(device);
    }

    private @Nullable DeviceLanes deviceFor(TransportAddress peer, byte[] ownDevice) {
        for (DeviceLanes device : devices) {
            boolean wanted = ownDevice.length == 0
                    || Arrays.equals(device.workerInterface.entry(0).device(), ownDevice);
            if (wanted && device.workerInterface.reaches(peer)) {
                return device;
            }
        }
        return null;
    }

    /** Returns the address of a device that is also a network interface. */
    private static @Nullable InetAddress addressOf(String name) {
        return LinuxHost.INSTANCE.interfaces().stream()
                .filter(candidate -> candidate.name().equals(name))
                .flatMap(candidate -> candidate.subnets().stream())
                .map(HostInterface.Subnet::address)
                .filter(address -> !address.isLinkLocalAddress())
                .findFirst()
                .orElse(null);
    }

    private static DeviceLanes[] open(TransportContext context, List<Resource> resources) {
        List<DeviceLanes> opened = new ArrayList<>();
        List<String> problems = new ArrayList<>();
        for (Resource resource : resources) {
            try {
                opened.add(new DeviceLanes(context, resource));
            } catch (WeftException unusable) {
                problems.add(resource.device() + ": " + unusable.status().detail());
            }
        }
        if (opened.isEmpty()) {
            throw new WeftException(Status.NO_DEVICE.withDetail(String.join(", ", problems)));
        }
        problems.forEach(
                problem -> context.settings().log().warnOnce(problem, context.name() + " cannot use " + problem));
        return opened.toArray(new DeviceLanes[0]);
    }
}
