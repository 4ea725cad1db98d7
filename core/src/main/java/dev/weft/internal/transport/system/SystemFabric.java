package dev.weft.internal.transport.system;

import dev.weft.Device;
import dev.weft.WeftException;
import dev.weft.internal.config.Settings;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.io.linux.LinuxChannelFactory;
import dev.weft.internal.io.linux.LinuxHost;
import dev.weft.internal.memory.MemoryDomain;
import dev.weft.internal.transport.DeviceReport;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.transport.tcp.NetworkDevices;
import dev.weft.internal.transport.tcp.TcpStack;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes each worker's event loop, connection manager and transports, from one discovery of the host's devices. */
public final class SystemFabric implements Fabric.Factory {
    private final Settings settings;
    private final NetworkDevices interfaces;
    private final List<Provider> providers = new ArrayList<>();
    private final List<Device> devices;

    /** Discovers the devices, and warns of each device that the settings name and it lacks. */
    public SystemFabric(Settings settings) {
        this.settings = settings;
        interfaces = new NetworkDevices(settings, LinuxHost.INSTANCE);
        providers.addAll(List.of(new SelfProvider(), new MailboxProvider(settings), new VerbsProvider(settings)));
        providers.addAll(PluginProvider.named(settings));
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
    }

    @Override
    public long newSeed() {
        return LinuxHost.INSTANCE.randomLong();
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
        EpollEventLoop loop = new EpollEventLoop();
        Provider.Environment environment = new Provider.Environment(
                host, loop, new TcpStack(interfaces, loop, new LinuxChannelFactory(loop), host));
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
                loop,
                List.copyOf(transports),
                Collections.unmodifiableMap(unavailable),
                environment.tcp().connectionManager());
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
