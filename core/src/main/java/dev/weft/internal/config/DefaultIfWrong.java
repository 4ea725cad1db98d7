package dev.weft.internal.config;

import java.util.List;

/** The syntax of a setting with which native UCX starts whatever it says. A wrong value counts as the default. */
record DefaultIfWrong<T>(Syntax<T> syntax, String defaultText) implements Syntax<T> {
    @Override
    public T parse(String text, List<String> warnings) {
        try {
            return syntax.parse(text, warnings);
        } catch (IllegalArgumentException wrong) {
            warnings.add(wrong.getMessage() + " It counts as " + defaultText + ". Expected " + describe() + ".");
            return syntax.parse(defaultText, warnings);
        }
    }

    @Override
    public String describe() {
        return syntax.describe();
    }
}
