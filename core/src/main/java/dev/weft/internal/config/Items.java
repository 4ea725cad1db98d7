package dev.weft.internal.config;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.StringTokenizer;

/**
 * A list in UCX's syntax: {@code all}, or names between commas, or {@code ^} and the names to leave out.
 *
 * @param inverted whether everything but the names is meant; {@code all} leaves out nothing
 */
record Items(boolean inverted, List<String> names) {
    private static final String ALL_STANDS_ALONE = "The word 'all' must stand alone.";

    /** A misplaced word or sign is part of a name to native UCX, so it stays in the list and matches nothing. */
    static Items parse(String text, List<String> warnings) {
        boolean inverted = text.startsWith("^");
        List<String> names = split(text.substring(inverted ? 1 : 0));
        if (!names.isEmpty() && names.getFirst().equalsIgnoreCase("all")) {
            if (names.size() > 1) {
                throw new IllegalArgumentException(ALL_STANDS_ALONE);
            }
            if (inverted) {
                warnings.add("^all counts as all.");
            }
            return new Items(true, List.of());
        }
        for (String name : names) {
            if (name.equalsIgnoreCase("all")) {
                warnings.add(ALL_STANDS_ALONE);
            } else if (name.startsWith("^")) {
                warnings.add("A ^ may only come first, and then excludes the whole list.");
            } else if (name.indexOf(' ') >= 0 || name.indexOf(';') >= 0) {
                warnings.add("Names must be separated by commas.");
            }
        }
        return new Items(inverted, names);
    }

    /** Splits at commas, and drops spaces around items and empty items. */
    static List<String> split(String text) {
        List<String> items = new ArrayList<>();
        for (StringTokenizer tokens = new StringTokenizer(text, ","); tokens.hasMoreTokens(); ) {
            String item = tokens.nextToken().strip();
            if (!item.isEmpty()) {
                items.add(item);
            }
        }
        return List.copyOf(items);
    }

    /** Returns the word if it is among the choices, and otherwise complains, with the nearest choice. */
    static String oneOf(String word, Collection<String> choices) {
        if (!choices.contains(word)) {
            throw new IllegalArgumentException(unknown(word, choices));
        }
        return word;
    }

    static String unknown(String word, Collection<String> choices) {
        return "There is no '" + word + "'." + Spelling.hint(Spelling.nearest(word, choices));
    }
}
