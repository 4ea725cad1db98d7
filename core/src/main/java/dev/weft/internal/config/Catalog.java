package dev.weft.internal.config;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The registry of all settings. It resolves each accepted spelling of a key to the full name. */
public final class Catalog {
    static final List<SettingGroup> GROUPS =
            List.of(Keys.GROUP, SecurityKeys.GROUP, TcpKeys.GROUP, MailboxKeys.GROUP, VerbsKeys.GROUP);

    private static final List<String> PREFIXES = List.of("UCX_", "WEFT_");
    private static final Map<String, Setting<?>> BY_NAME = new LinkedHashMap<>();

    static {
        for (SettingGroup group : GROUPS) {
            for (Setting<?> setting : group.settings()) {
                BY_NAME.put(setting.name(), setting);
            }
        }
    }

    private Catalog() {}

    /** Lists the settings in the order of their declarations. */
    public static List<Setting<?>> settings() {
        return List.copyOf(BY_NAME.values());
    }

    /** Returns the setting with exactly this name, or null if Weft has none. */
    static @Nullable Setting<?> find(String name) {
        return BY_NAME.get(name);
    }

    /** Returns the full name of the setting, Weft's or native UCX's, that a key stands for; or null if none. */
    static @Nullable String resolve(String key) {
        for (String name : candidateNames(key)) {
            if (BY_NAME.containsKey(name)) {
                return name;
            }
        }
        // Native keys come second, because one of their prefixes may also match the short name of a Weft setting.
        for (String name : candidateNames(key)) {
            if (NativeKeys.contains(name)) {
                return name;
            }
        }
        return null;
    }

    /** Returns the name that an unknown key was probably meant to be, or null if none is close. */
    static @Nullable String nearest(String key) {
        List<String> names = new ArrayList<>(BY_NAME.keySet());
        names.addAll(NativeKeys.names());
        // Compare without prefixes, so that a wrong prefix is forgiven and a shared one does not count as similarity.
        List<String> stems = names.stream().map(Catalog::stem).toList();
        String stem = stem(canonical(key));
        String nearest = stems.stream()
                .filter(candidate -> candidate.equals(stem) || candidate.equals("TCP_" + stem))
                .findFirst()
                .orElseGet(() -> Spelling.nearest(stem, stems));
        return nearest == null ? null : names.get(stems.indexOf(nearest));
    }

    static boolean hasPrefix(String key) {
        String name = canonical(key);
        return stem(name).length() < name.length();
    }

    private static List<String> candidateNames(String key) {
        String name = canonical(key);
        return hasPrefix(name) ? List.of(name) : List.of(PREFIXES.get(0) + name, PREFIXES.get(1) + name);
    }

    private static String canonical(String key) {
        return key.strip().toUpperCase(Locale.ROOT).replace('.', '_').replace('-', '_');
    }

    private static String stem(String name) {
        for (String prefix : PREFIXES) {
            if (name.startsWith(prefix)) {
                return name.substring(prefix.length());
            }
        }
        return name;
    }
}
