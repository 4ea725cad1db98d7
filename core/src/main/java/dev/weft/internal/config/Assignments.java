package dev.weft.internal.config;

import dev.weft.Config;
import dev.weft.TlsOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The validated values that were set explicitly, and the origin of each. Immutable. */
public final class Assignments {
    public static final Assignments NONE = new Assignments(Map.of(), Map.of(), null);

    /** Reaches into a {@link Config}, whose public methods hide the secret. */
    private static final AtomicReference<@Nullable Function<Config, Assignments>> ACCESS = new AtomicReference<>();

    private final Map<String, String> values;
    private final Map<String, String> origins;
    private final @Nullable TlsOptions tls;

    private Assignments(Map<String, String> values, Map<String, String> origins, @Nullable TlsOptions tls) {
        this.values = values;
        this.origins = origins;
        this.tls = tls;
    }

    /** {@link Config} calls it as that class is initialized. */
    public static void exposeThrough(Function<Config, Assignments> access) {
        ACCESS.compareAndSet(null, access);
    }

    static Assignments of(Config config) {
        return Objects.requireNonNull(ACCESS.get()).apply(config);
    }

    public Assignments withTls(TlsOptions options) {
        return new Assignments(values, origins, options);
    }

    public Assignments with(String key, String value) {
        return with(new Assignment(Objects.requireNonNull(key, "key"), Objects.requireNonNull(value, "value"), "code"));
    }

    public Assignments withFile(Path file) throws IOException {
        Assignments result = this;
        List<String> problems = new ArrayList<>();
        List<Assignment> lines = ConfigFile.read(file, problems);
        if (!problems.isEmpty()) {
            throw new IllegalArgumentException(problems.getFirst());
        }
        for (Assignment line : lines) {
            result = result.with(line);
        }
        return result;
    }

    Assignments with(Assignment assignment) {
        String name = Catalog.resolve(assignment.key());
        if (name == null) {
            throw new IllegalArgumentException(assignment.unknownKeyMessage());
        }
        String value = assignment.value().strip();
        Setting<?> setting = Catalog.find(name);
        if (setting != null) {

            try {
                // The warnings are logged when a context opens, since a later value may yet replace this one.
                setting.parse(value, new ArrayList<>());
            } catch (IllegalArgumentException invalid) {
                throw new IllegalArgumentException(assignment.invalidValueMessage(setting, invalid.getMessage()));
            }
        }
        Map<String, String> newValues = new TreeMap<>(values);
        Map<String, String> newOrigins = new HashMap<>(origins);
        newValues.put(name, value);
        newOrigins.put(name, assignment.origin());
        return new Assignments(Collections.unmodifiableMap(newValues), newOrigins, tls);
    }

    /** Returns the values by full name, in alphabetical order, with the secret hidden. */
    public Map<String, String> values() {

        Map<String, String> shown = new TreeMap<>(values);
        for (Setting<?> setting : List.of(SecurityKeys.SECRET, SecurityKeys.SECRET_FILE)) {
            shown.computeIfPresent(setting.name(), Assignment::shown);
        }
        return Collections.unmodifiableMap(shown);
    }

    /** Returns the text to parse, which for the secret must not be shown. */
    String textOf(Setting<?> setting) {
        return values.getOrDefault(setting.name(), setting.defaultText());
    }

    @Nullable
    TlsOptions tls() {
        return tls;
    }

    public boolean isSecured() {
        return tls != null
                || !textOf(SecurityKeys.SECRET).equals(SecurityKeys.NONE)
                || !textOf(SecurityKeys.SECRET_FILE).equals(SecurityKeys.NONE);
    }

    public boolean hasSameValuesAs(Assignments other) {
        return values.equals(other.values) && Objects.equals(tls, other.tls);
    }

    /** Returns the value given for a key in any spelling, or else its default. */
    public String valueOf(String key) {
        String name = Catalog.resolve(key);
        if (name == null) {
            throw new IllegalArgumentException(new Assignment(key, "", "code").unknownKeyMessage());
        }
        String value = values.get(name);
        if (value != null) {
            return Assignment.shown(name, value);
        }
        Setting<?> setting = Catalog.find(name);
        if (setting == null) {
            throw new IllegalArgumentException(name + " was not given, and has no default: only native UCX uses it.");
        }
        return setting.defaultText();
    }

    public String originOf(String name) {
        return origins.getOrDefault(name, "default");
    }
}
