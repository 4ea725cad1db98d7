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
    static Items parse(String text) {
        if (text.equalsIgnoreCase("all")) {
            return new Items(true, List.of());
        }
        boolean inverted = text.startsWith("^");
        List<String> names = split(text.substring(inverted ? 1 : 0));
        for (String name : names) {
            if (name.equalsIgnoreCase("all")) {
                throw new IllegalArgumentException("The word 'all' must stand alone.");
            }
            if (name.startsWith("^")) {
                throw new IllegalArgumentException("A ^ may only come first, and then excludes the whole list.");
            }
            if (name.indexOf(' ') >= 0 || name.indexOf(';') >= 0) {
                throw new IllegalArgumentException("Names must be separated by commas.");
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
            throw new IllegalArgumentException(
                    "There is no '" + word + "'." + Spelling.hint(Spelling.nearest(word, choices)));
        }
        return word;
    }
}
