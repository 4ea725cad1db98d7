package dev.weft.internal.config;

import java.util.List;

/** The one declaration of a setting: parsing, help and the manual all come from it. */
public final class Setting<T> {
    /** What {@code auto} means in a size, time or count: the code that uses the setting picks the value. */
    public static final long AUTO = -1;

    /** What {@code inf} means in a size, time or count. */
    public static final long INFINITE = Long.MAX_VALUE;

    private final String name;
    private final String defaultText;
    private final Syntax<T> syntax;
    private final String description;

    Setting(String name, String defaultText, Syntax<T> syntax, String description) {
        this.name = name;
        this.defaultText = defaultText;
        this.syntax = syntax;
        this.description = description;
    }

    /** Returns the full name, such as {@code UCX_TLS}. */
    public String name() {
        return name;
    }

    public String defaultText() {
        return defaultText;
    }

    /** Describes the valid values, as a phrase that can follow "expected". */
    public String syntax() {
        return syntax.describe();
    }

    public String description() {
        return description;
    }

    T parse(String text, List<String> warnings) {
        return syntax.parse(text, warnings);
    }

    @Override
    public String toString() {
        return name;
    }
}
