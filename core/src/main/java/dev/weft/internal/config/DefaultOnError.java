package dev.weft.internal.config;

import java.util.List;

/** The syntax of a setting whose invalid value does not stop native UCX. Such a value counts as the default. */
record DefaultOnError<T>(Syntax<T> syntax, String defaultText) implements Syntax<T> {
    @Override
    public T parse(String text, List<String> warnings) {
        try {
            return syntax.parse(text, warnings);
        } catch (IllegalArgumentException invalid) {
            warnings.add(invalid.getMessage() + " It counts as " + defaultText + ". Expected " + describe() + ".");
            return syntax.parse(defaultText, warnings);
        }
    }

    @Override
    public String describe() {
        return syntax.describe();
    }
}
