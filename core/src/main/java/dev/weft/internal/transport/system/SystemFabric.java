package dev.weft.internal.transport.system;

import dev.weft.Device;
import dev.weft.WeftException;
import dev.weft.internal.config.Settings;
import dev.weft.internal.foreign.NativeAccess;
import dev.weft.internal.io.ChannelFactory;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.io.Host;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.io.linux.LinuxChannelFactory;
import dev.weft.internal.io.linux.LinuxHost;
import dev.weft.internal.io.nio.JdkHost;
import dev.weft.internal.io.nio.NioChannelFactory;
import dev.weft.internal.io.nio.NioEventLoop;
import dev.weft.internal.memory.MemoryDomain;
import dev.weft.internal.transport.DeviceReport;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.transport.mailbox.MailboxTransport;
import dev.weft.internal.transport.tcp.NetworkDevices;
import dev.weft.internal.transport.tcp.TcpStack;
import dev.weft.internal.transport.verbs.VerbsDevices;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Makes each worker's event loop, connection manager and transports, from one discovery of the host's devices. */
public final class SystemFabric implements Fabric.Factory {
    private static final AtomicBoolean WARNED = new AtomicBoolean();

    private final Settings settings;
    private final Host system = NativeAccess.AVAILABLE ? LinuxHost.INSTANCE : JdkHost.INSTANCE;
    private final NetworkDevices interfaces;
    private final List<Provider> providers = new ArrayList<>();
    private final List<Device> devices;

    /** Discovers the devices, and warns of each device that the settings name and it lacks. */
    public SystemFabric(Settings settings) {
        this.settings = settings;
        interfaces = new NetworkDevices(settings, system);
        providers.add(new SelfProvider());
        providers.addAll(NativeAccess.AVAILABLE ? linuxProviders(settings) : unavailableProviders(settings));
        providers.add(new TcpProvider(interfaces));
        List<Device> found = new ArrayList<>();
        List<String> networkNames = new ArrayList<>();
        for (Provider provider : providers) {
            String excluded = settings.whyExcluded(provider.name());
            for (Device device : provider.discover()) {
                found.add(
                        excluded == null ? device : DeviceReport.unusable(device.transport(), device.name(), excluded));
                if (!device.name().equals(SelfProvider.DEVICE) && !device.name().equals(Plugin.NO_DEVICE)) {
                    networkNames.add(device.name());
                }
            }
        }
        devices = List.copyOf(found);
        settings.warnOfMissingNetworkDevices(networkNames);
        if (NativeAccess.isDenied() && !WARNED.getAndSet(true)) {
            settings.log()
                    .warn("Weft uses only TCP, through java.nio. It has no shared memory, which is over ten times as"
                            + " fast within a host, and no RDMA, because " + NativeAccess.whyUnavailable() + ".");
        }
    }

    private static List<Provider> linuxProviders(Settings settings) {
        List<Provider> found = new ArrayList<>(List.of(new MailboxProvider(settings), new VerbsProvider(settings)));
        found.addAll(PluginProvider.named(settings));
        return found;
    }

    private static List<Provider> unavailableProviders(Settings settings) {
        List<Provider> found = new ArrayList<>(List.of(
                new UnavailableProvider(MailboxTransport.NAME, SelfProvider.DEVICE),
                new UnavailableProvider(VerbsDevices.TRANSPORT, Plugin.NO_DEVICE)));
        for (String driver : settings.namedUctTransports()) {
            found.add(new UnavailableProvider(Plugin.PREFIX + driver, Plugin.NO_DEVICE));
        }
        return found;
    }

    @Override
    public long newSeed() {
        return system.randomLong();
    }

    @Override
    public List<Device> devices() {
        return devices;
    }

    @Override
    public List<MemoryDomain> domains() {
        Set<MemoryDomain> domains = new LinkedHashSet<>();
        for (Provider provider : providers) {
            if (whyUnusable(provider.name()) == null) {
                domains.addAll(provider.domains());
            }
        }
        return List.copyOf(domains);
    }

    @Override
    public Fabric open(Fabric.Host host) {
        Provider.Environment environment = newEnvironment(host);
        List<Transport> transports = new ArrayList<>();
        Map<String, String> unavailable = new LinkedHashMap<>();
        for (Provider provider : providers) {
            String whyUnusable = whyUnusable(provider.name());
            if (whyUnusable != null) {
                unavailable.put(provider.name(), whyUnusable);
                continue;
            }
            try {
                transports.add(provider.open(environment));
            } catch (WeftException failure) {
                unavailable.put(provider.name(), failure.status().detail());
            }
        }
        return new Fabric(
                environment.loop(),
                List.copyOf(transports),
                Collections.unmodifiableMap(unavailable),
                environment.tcp().connectionManager());
    }

    private Provider.Environment newEnvironment(Fabric.Host host) {
        EventLoop loop;
        ChannelFactory channels;
        if (NativeAccess.AVAILABLE) {
            EpollEventLoop epoll = new EpollEventLoop();
            loop = epoll;
            channels = new LinuxChannelFactory(epoll);
        } else {
            NioEventLoop nio = new NioEventLoop();
            loop = nio;
            channels = new NioChannelFactory(nio);
        }
        return new Provider.Environment(host, loop, new TcpStack(interfaces, loop, channels, host));
    }

    /** Returns why no worker can use a transport, or null. */
    private @Nullable String whyUnusable(String transport) {
        String excluded = settings.whyExcluded(transport);
        if (excluded != null) {
            return excluded;
        }
        List<String> problems = new ArrayList<>();
        for (Device device : devices) {
            if (device.transport().equals(transport)) {
                if (device.problem().isEmpty()) {
                    return null;
                }
                String subject = device.name().equals(Plugin.NO_DEVICE) ? "" : device.name() + ": ";
                problems.add(subject + device.problem().get());
            }
        }
        return problems.isEmpty() ? "there is no device" : String.join(", ", problems);
    }
}
