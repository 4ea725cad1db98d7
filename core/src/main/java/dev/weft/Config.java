package dev.weft;

import dev.weft.internal.config.Assignments;
import dev.weft.internal.config.Catalog;
import dev.weft.internal.config.ConfigSources;
import dev.weft.internal.config.Setting;
import dev.weft.internal.config.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a {@link Context}, with UCX's names and syntax. Immutable, and always valid.
 *
 * {@snippet :
 * Config config = Config.fromEnvironment().with("UCX_TLS", "tcp").with("WEFT_RECEIVE_BUDGET", "64m");
 * }
 *
 * <p>A key may be written in any case, with dots for underscores, and without its {@code UCX_} or {@code WEFT_}. Keys
 * that only native UCX knows are accepted, and have no effect on Weft's own transports. Any value that native UCX
 * tolerates at start-up is accepted too. If Weft has to adjust such a value, opening a context logs a warning.
 *
 * <p>No method reveals the value of {@code WEFT_SECRET}: each gives {@code (hidden)} in its place.
 */
public final class Config {
    private static final Config DEFAULTS = new Config(Assignments.NONE);

    static {
        Assignments.exposeThrough(config -> config.assignments);
    }

    private final Assignments assignments;

    /** One setting with its value and help text. Immutable. */
    public static final class Entry {
        private final Setting<?> setting;
        private final String value;
        private final String origin;

        private Entry(Setting<?> setting, String value, String origin) {
            this.setting = setting;
            this.value = value;
            this.origin = origin;
        }

        /** Returns the full key, such as {@code UCX_TLS}. */
        public String name() {
            return setting.name();
        }

        /** Returns the value as it was written, or else the default. */
        public String value() {
            return value;
        }

        /**
         * Returns where the value came from: {@code default}, {@code environment}, {@code system property},
         * {@code code}, or a file and line.
         */
        public String origin() {
            return origin;
        }

        /** Returns the value that applies if none is given. */
        public String defaultValue() {
            return setting.defaultText();
        }

        /** Says which values are valid. */
        public String syntax() {
            return setting.syntax();
        }

        /** Says what the setting does. */
        public String description() {
            return setting.description();
        }

        @Override
        public String toString() {
            return name() + "=" + value;
        }
    }

    private Config(Assignments assignments) {
        this.assignments = assignments;
    }

    /** Returns the built-in defaults, whatever the environment says. */
    public static Config defaults() {
        return DEFAULTS;
    }

    /**
     * Reads the settings from this process's environment, and logs a warning for each unknown key and for each line of
     * a file that is malformed or ambiguous. Later sources win:
     *
     * <ol>
     *   <li>{@code ucx.conf} in {@code /etc/ucx}, {@code $HOME}, {@code $UCX_CONFIG_DIR} and the working directory;
     *   <li>environment variables;
     *   <li>system properties, such as {@code -DUCX_TLS=tcp} or {@code -Ducx.tls=tcp}.
     * </ol>
     *
     * <p>The file in the working directory cannot set the security settings. If it belongs to a user other than this one
     * or root, it is ignored.
     *
     * @throws IllegalArgumentException if a value is invalid, and no later source overrides it; or if a key looks like a
     *     misspelling of {@code WEFT_SECRET} or {@code WEFT_SECRET_FILE}, or a line that sets one is malformed
     */
    public static Config fromEnvironment() {
        List<String> warnings = new ArrayList<>();
        List<String> refusals = new ArrayList<>();
        Config config = new Config(ConfigSources.ofThisProcess().read(warnings, refusals));
        refusals.forEach(Settings::warnAlways);
        if (!warnings.isEmpty()) {
            Settings.warnOfUnused(config, warnings);
        }
        return config;
    }

    /**
     * Returns a copy with one setting changed.
     *
     * @throws IllegalArgumentException if the key is unknown or the value is invalid; the message suggests the closest
     *     valid one
     */
    public Config with(String key, String value) {
        return new Config(assignments.with(key, value));
    }

    /**
     * Returns a copy changed by the {@code KEY=value} lines of a file in the format of {@code ucx.conf}.
     *
     * @throws IllegalArgumentException if a line is malformed or ambiguous, or holds an unknown key or an invalid value
     */
    public Config withFile(Path file) throws IOException {
        return new Config(assignments.withFile(file));
    }

    /** Returns a copy that secures every connection with certificates. They take the place of any secret. */
    public Config withTls(TlsOptions options) {
        return new Config(assignments.withTls(Objects.requireNonNull(options, "options")));
    }

    /** Tells whether every peer must authenticate: by {@code WEFT_SECRET}, {@code WEFT_SECRET_FILE} or {@link #withTls}. */
    public boolean isSecured() {
        return assignments.isSecured();
    }

    /**
     * Returns a setting's value as it was written, or else its default.
     *
     * @throws IllegalArgumentException if the key is unknown, or if only native UCX uses it and it was not set
     */
    public String get(String key) {
        return assignments.valueOf(key);
    }

    /** Returns the values that were set explicitly, by full key. It includes keys that only native UCX uses. */
    public Map<String, String> given() {
        return assignments.values();
    }

    /** Lists every setting that has an effect on Weft. */
    public List<Entry> entries() {
        List<Entry> entries = new ArrayList<>();
        for (Setting<?> setting : Catalog.settings()) {
            String name = setting.name();
            entries.add(new Entry(setting, get(name), assignments.originOf(name)));
        }
        return List.copyOf(entries);
    }

    /** Two configs are equal if they were given the same text for the same keys, from whatever source, and the same {@link TlsOptions} object. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Config config && assignments.hasSameValuesAs(config.assignments);
    }

    @Override
    public int hashCode() {
        return given().keySet().hashCode();
    }

    @Override
    public String toString() {
        return "Config" + given();
    }
}
