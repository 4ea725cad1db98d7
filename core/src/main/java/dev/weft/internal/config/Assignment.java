package dev.weft.internal.config;

import org.jspecify.annotations.Nullable;

/** A key and a value as the user wrote them, not yet validated, with the error messages about them. */
record Assignment(String key, String value, String origin) {
    /** Returns a value as messages may quote it. Under a key that is unknown, it may be a secret too. */
    static String shown(String key, String value) {
        String name = Catalog.resolve(key);
        if (SecurityKeys.SECRET_FILE.name().equals(name)) {
            return SecretFile.shown(value);
        }
        if (name != null) {
            return name.equals(SecurityKeys.SECRET.name()) && !value.equals(SecurityKeys.NONE) ? Secrets.HIDDEN : value;
        }
        return SecurityKeys.mayMeanSecret(key) ? Secrets.HIDDEN : Secrets.mask(value);
    }

    String shownValue() {
        return shown(key, value);
    }

    @Override
    public String toString() {
        return Secrets.mask(key) + "=" + shownValue();
    }

    String unknownKeyMessage() {
        String written = value.isEmpty() ? Secrets.mask(key) : toString();
        return Log.escape("Unknown setting " + written + " (" + origin + ")." + Spelling.hint(Catalog.nearest(key)));
    }

    String invalidValueMessage(Setting<?> setting, @Nullable String cause) {
        String problem = value.isBlank() ? "It is empty." : cause;
        return Log.escape("Invalid setting " + setting + "=" + (value.isBlank() ? "" : shownValue()) + " (" + origin
                + "). " + problem + " Expected " + setting.syntax() + ".");
    }
}
