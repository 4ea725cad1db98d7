package dev.weft.internal.config;

import dev.weft.Config;
import dev.weft.TlsOptions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A {@link Config} in typed form, with its log. Any thread may use it. Read values once, off the data path. */
public final class Settings {
    private final Config config;
    private final Assignments assignments;
    private final Map<Setting<?>, Object> values = new HashMap<>();
    private final List<String> adjustments = new ArrayList<>();
    private final Log log;

    private Settings(Config config) {
        this.config = config;
        assignments = Assignments.of(config);
        for (Setting<?> setting : Catalog.settings()) {
            List<String> warnings = new ArrayList<>();
            values.put(setting, setting.parse(assignments.textOf(setting), warnings));
            if (!warnings.isEmpty()) {
                adjustments.add(describe(setting) + ": " + String.join(" ", new LinkedHashSet<>(warnings)));
            }
        }
        // Native UCX's default send size is small, so an environment may lower only the receive size. A native peer in
        // that environment has the lowered size too, and must not be sent more.
        if (!config.given().containsKey(TcpKeys.TX_SEG_SIZE.name())) {
            values.put(TcpKeys.TX_SEG_SIZE, Math.min(get(TcpKeys.TX_SEG_SIZE), get(TcpKeys.RX_SEG_SIZE)));
        }
        log = new Log(get(Keys.LOG_LEVEL));
    }

    /** Parses the values, and logs a warning for each that cannot apply as it is written. */
    public static Settings of(Config config) {
        Settings settings = new Settings(config);
        for (String adjustment : settings.adjustments) {
            settings.log.warn(adjustment);
        }
        return settings;
    }

    public Config config() {
        return config;
    }

    /** Returns the user's own way of securing connections, if there is one. */
    public @Nullable TlsOptions tls() {
        return assignments.tls();
    }

    public Log log() {
        return log;
    }

    @SuppressWarnings("unchecked") // Each value was parsed by the setting that is its key.
    public <T> T get(Setting<T> setting) {
        Object value = values.get(setting);
        if (value == null) {
            throw new IllegalArgumentException("The group of " + setting + " is missing from the catalog.");
        }
        return (T) value;
    }

    /** Returns {@code NAME=value} as the user wrote it, for a message that names a setting as the cause. */
    public String describe(Setting<?> setting) {
        return setting.name() + "=" + config.get(setting.name());
    }

    /** Tells whether a transport may be used: {@code self}, {@code mailbox}, {@code tcp}, {@code uct/NAME} and so on. */
    public boolean selects(String transport) {
        return excludingSetting(transport) == null;
    }

    /** Returns a message that names the setting which excludes a transport, or null if none does. */
    public @Nullable String whyExcluded(String transport) {
        Setting<?> excludingSetting = excludingSetting(transport);
        if (SecurityKeys.ALLOW_UNENCRYPTED.equals(excludingSetting)) {
            return "it would send in the clear, which a secured context allows only with " + excludingSetting + "="
                    + transport;
        }
        return excludingSetting == null ? null : "excluded by " + describe(excludingSetting);
    }

    /** Lists the drivers of native UCX that {@code UCX_TLS} asks for by name or alias, such as {@code dc_mlx5}. */
    public List<String> namedUctTransports() {
        return get(Keys.TLS).namedUctTransports();
    }

    public boolean allowsNetworkDevice(String name) {
        return get(Keys.NET_DEVICES).allows(name);
    }

    /** Warns of each device that {@code UCX_NET_DEVICES} asks for and that is not among those of any transport. */
    public void warnOfMissingNetworkDevices(Collection<String> present) {
        for (String missing : get(Keys.NET_DEVICES).missingFrom(present)) {
            String hint = TransportList.isName(missing)
                    ? " That is a transport, which UCX_TLS selects."
                    : Spelling.hint(Spelling.nearest(missing, present));
            log.warnOnce(
                    "device " + missing,
                    describe(Keys.NET_DEVICES) + ": there is no device '" + missing + "'." + hint + " The devices are "
                            + String.join(", ", present) + ".");
        }
    }

    /** Logs what was ignored while the environment was read, unless {@code UCX_WARN_UNUSED_ENV_VARS} is off. */
    public static void warnOfUnused(Config config, List<String> warnings) {
        Settings settings = new Settings(config);
        if (settings.get(Keys.WARN_UNUSED_ENV_VARS)) {
            warnings.stream().distinct().forEach(settings.log::warn);
        }
    }

    /** Logs a warning that no setting can silence, since a stray file could hold that setting too. */
    public static void warnAlways(String warning) {
        new Log(System.Logger.Level.WARNING).warn(warning);
    }

    private @Nullable Setting<?> excludingSetting(String transport) {
        if (!get(Keys.TLS).selects(transport)) {
            return Keys.TLS;
        }
        if (config.isSecured()
                && !SecurityKeys.SAFE_TRANSPORTS.contains(transport)
                && !get(SecurityKeys.ALLOW_UNENCRYPTED).contains(transport)) {
            return SecurityKeys.ALLOW_UNENCRYPTED;
        }
        Setting<DeviceList> devices = switch (transport) {
            case "mailbox" -> Keys.SHM_DEVICES;
            case "self" -> Keys.SELF_DEVICES;
            default -> null;
        };
        return devices == null || get(devices).allows(DeviceList.MEMORY) ? null : devices;
    }
}
