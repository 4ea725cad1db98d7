package dev.weft.uct;

import dev.weft.Device;
import dev.weft.WeftException;
import dev.weft.internal.config.Settings;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.memory.MemoryDomain;
import dev.weft.internal.transport.ConnectionManager;
import dev.weft.internal.transport.DeviceReport;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.transport.system.Plugin;
import dev.weft.uct.binding.Domain;
import dev.weft.uct.binding.Library;
import dev.weft.uct.binding.Resource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds libuct's devices for one context, and opens them for its workers. */
public final class UctPlugin implements Plugin {
    private final List<String> failures = new ArrayList<>();
    private final Map<Domain, UctDomain> domains = new HashMap<>();
    private @Nullable List<Resource> resources;

    @Override
    public List<Device> discover(Settings settings, String driver) {
        String name = PREFIX + driver;
        List<Device> devices = new ArrayList<>();
        try {
            for (Resource resource : resourcesOf(driver)) {
                devices.add(
                        isAllowed(settings, resource)
                                ? DeviceReport.usable(name, resource.device())
                                : DeviceReport.unusable(name, resource.device(), "excluded by UCX_NET_DEVICES"));
            }
        } catch (WeftException noLibrary) {
            return List.of(
                    DeviceReport.unusable(name, NO_DEVICE, noLibrary.status().detail()));
        }
        return devices.isEmpty() ? List.of(DeviceReport.unusable(name, NO_DEVICE, absence(driver))) : devices;
    }

    @Override
    public List<MemoryDomain> domains(Settings settings, String driver) {
        return allowed(settings, driver).stream()
                .<MemoryDomain>map(resource -> assignDomains(settings).get(resource.domain()))
                .filter(Objects::nonNull)
                .toList();
    }

    @Override
    public Transport open(
            Settings settings,
            String driver,
            Fabric.Host host,
            EpollEventLoop loop,
            ConnectionManager connectionManager) {
        TransportContext context = new TransportContext(PREFIX + driver, settings, host, loop, assignDomains(settings));
        return new UctTransport(context, allowed(settings, driver), connectionManager);
    }

    /** Gives each device an index, while there are any. Workers serve the regions for the others. */
    private synchronized Map<Domain, UctDomain> assignDomains(Settings settings) {
        for (Resource resource : resources()) {
            int index = UctDomain.FIRST_FREE_INDEX + domains.size();
            if (resource.domain().isDevice() && isAllowed(settings, resource) && index < MemoryDomain.INDEX_LIMIT) {
                domains.computeIfAbsent(resource.domain(), domain -> new UctDomain(domain, index, settings.log()));
            }
        }
        return Map.copyOf(domains);
    }

    private List<Resource> allowed(Settings settings, String driver) {
        return resourcesOf(driver).stream()
                .filter(resource -> isAllowed(settings, resource))
                .toList();
    }

    private static boolean isAllowed(Settings settings, Resource resource) {
        return !resource.isNetwork() || settings.allowsNetworkDevice(resource.device());
    }

    private List<Resource> resourcesOf(String driver) {
        return resources().stream()
                .filter(resource -> resource.transport().equals(driver))
                .toList();
    }

    private synchronized List<Resource> resources() {
        if (resources == null) {
            resources = Resource.discover(
                    Library.load(),
                    (domain, failure) ->
                            failures.add(domain + " (" + failure.status().detail() + ")"));
        }
        return resources;
    }

    private String absence(String driver) {
        String present =
                resources().stream().map(Resource::transport).distinct().collect(Collectors.joining(", "));
        return "libuct finds no device for " + driver + " on this host, only for " + present
                + (failures.isEmpty() ? "" : "; it could not open " + String.join(", ", failures));
    }
}
