package dev.weft.internal.config;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.StringTokenizer;

/**
 * A list in UCX's syntax: {@code all}, or names between commas, or {@code ^} and the names to leave out.
 *
 * @param inverted whether the names are excluded; {@code all} is an inverted list with no names
 */
record NameList(boolean inverted, List<String> names) {
    private static final String ALL_STANDS_ALONE = "The word 'all' must stand alone.";

    /**
     * Native UCX treats a misplaced {@code all} or {@code ^} as a name, so it stays in the list and matches nothing.
     */
    static NameList parse(String text, List<String> warnings) {
        boolean inverted = text.startsWith("^");
        List<String> names = split(text.substring(inverted ? 1 : 0));
        if (!names.isEmpty() && names.getFirst().equalsIgnoreCase("all")) {
            if (names.size() > 1) {
                throw new IllegalArgumentException(ALL_STANDS_ALONE);
            }
            if (inverted) {
                warnings.add("^all counts as all.");
            }
            return new NameList(true, List.of());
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
        return new NameList(inverted, names);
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

    /** Returns the word if it is among the choices, and otherwise throws with the closest choice as a hint. */
    static String oneOf(String word, Collection<String> choices) {
        if (!choices.contains(word)) {
            throw new IllegalArgumentException(unknownMessage(word, choices));
        }
        return word;
    }

    static String unknownMessage(String word, Collection<String> choices) {
        return "There is no '" + word + "'." + Spelling.hint(Spelling.nearest(word, choices));
    }
}
