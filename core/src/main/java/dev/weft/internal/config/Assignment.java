package dev.weft.internal.config;

import org.jspecify.annotations.Nullable;

/** A key and a value as the user wrote them, not yet validated, with the error messages about them. */
record Assignment(String key, String value, String origin) {
    String unknownKeyMessage() {
        String written = value.isEmpty() ? key : key + "=" + value;
        return Log.escape("Unknown setting " + written + " (" + origin + ")." + Spelling.hint(Catalog.nearest(key)));
    }

    String invalidValueMessage(Setting<?> setting, @Nullable String cause) {
        String problem = value.isBlank() ? "It is empty." : cause;
        return Log.escape("Invalid setting " + setting + "=" + value + " (" + origin + "). " + problem + " Expected "
                + setting.syntax() + ".");
    }
}
