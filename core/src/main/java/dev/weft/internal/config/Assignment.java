package dev.weft.internal.config;

import org.jspecify.annotations.Nullable;

/** A key and value as somebody wrote them, not yet checked, and the ways to complain of them. */
record Assignment(String key, String value, String origin) {
    String unknownKey() {
        String written = value.isEmpty() ? key : key + "=" + value;
        return Log.escape("Unknown setting " + written + " (" + origin + ")." + Spelling.hint(Catalog.nearest(key)));
    }

    String wrongValue(Setting<?> setting, @Nullable String cause) {
        String complaint = value.isBlank() ? "It is empty." : cause;
        return Log.escape("Invalid setting " + setting + "=" + value + " (" + origin + "). " + complaint + " Expected "
                + setting.syntax() + ".");
    }
}
