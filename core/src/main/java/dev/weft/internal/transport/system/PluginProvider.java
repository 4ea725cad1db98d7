package dev.weft.internal.transport.system;

import dev.weft.Device;
import dev.weft.internal.config.Keys;
import dev.weft.internal.config.Settings;
import dev.weft.internal.memory.MemoryDomain;
import dev.weft.internal.transport.DeviceReport;
import dev.weft.internal.transport.Transport;
import java.util.List;
import java.util.Objects;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** One of native UCX's drivers that {@code UCX_TLS} names. */
final class PluginProvider implements Provider {
    private static final String ABSENT = "it needs weft-uct on the module path or class path";

    private final Settings settings;
    private final @Nullable Plugin plugin;
    private final String driver;

    private PluginProvider(Settings settings, @Nullable Plugin plugin, String driver) {
        this.settings = settings;
        this.plugin = plugin;
        this.driver = driver;
    }

    static List<PluginProvider> named(Settings settings) {
        List<String> drivers = settings.namedUctTransports();
        if (drivers.isEmpty()) {
            return List.of();
        }
        Plugin plugin = ServiceLoader.load(Plugin.class, Plugin.class.getClassLoader())
                .findFirst()
                .orElse(null);
        return drivers.stream()
                .map(driver -> new PluginProvider(settings, plugin, driver))
                .toList();
    }

    @Override
    public String name() {
        return Plugin.PREFIX + driver;
    }

    /** Warns only of a driver that is spelled out, since an alias such as {@code rc} names more than any host has. */
    @Override
    public List<Device> discover() {
        List<Device> devices = plugin == null
                ? List.of(DeviceReport.unusable(name(), Plugin.NO_DEVICE, ABSENT))
                : plugin.discover(settings, driver);
        Device first = devices.getFirst();
        if (first.name().equals(Plugin.NO_DEVICE) && settings.describe(Keys.TLS).contains(name())) {
            settings.log().warn(name() + " cannot be used: " + first.problem().orElseThrow());
        }
        return devices;
    }

    @Override
    public List<MemoryDomain> domains() {
        return Objects.requireNonNull(plugin).domains(settings, driver);
    }

    @Override
    public Transport open(Environment environment) {
        return Objects.requireNonNull(plugin)
                .open(
                        settings,
                        driver,
                        environment.host(),
                        environment.epoll(),
                        environment.tcp().connectionManager());
    }
}
