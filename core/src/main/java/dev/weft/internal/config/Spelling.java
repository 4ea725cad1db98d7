package dev.weft.internal.config;

import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Suggests corrections for mistyped words. */
final class Spelling {
    private Spelling() {}

    /** Returns the first of the closest candidates, or null if more than about a third of the word would change. */
    static @Nullable String nearest(String word, Collection<String> candidates) {
        String nearest = null;
        int best = Math.min(word.length(), Math.max(1, word.length() / 3) + 1);
        for (String candidate : candidates) {
            if (Math.abs(word.length() - candidate.length()) < best) {
                int distance = distance(word, candidate);
                if (distance < best) {
                    best = distance;
                    nearest = candidate;
                }
            }
        }
        return nearest;
    }

    /** Returns a question to append to an error message, or an empty string if there is no suggestion. */
    static String hint(@Nullable String suggestion) {
        return suggestion == null ? "" : " Did you mean " + suggestion + "?";
    }

    /** Returns the edit distance, counting insertions, deletions, replacements and swaps of neighbours. */
    private static int distance(String from, String to) {
        int[][] edits = new int[from.length() + 1][to.length() + 1];
        for (int i = 0; i <= from.length(); i++) {
            for (int j = 0; j <= to.length(); j++) {
                if (i == 0 || j == 0) {
                    edits[i][j] = i + j;
                    continue;
                }
                int replaced = edits[i - 1][j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                edits[i][j] = Math.min(replaced, Math.min(edits[i - 1][j], edits[i][j - 1]) + 1);
                if (i > 1
                        && j > 1
                        && from.charAt(i - 1) == to.charAt(j - 2)
                        && from.charAt(i - 2) == to.charAt(j - 1)) {
                    edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
                }
            }
        }
        return edits[from.length()][to.length()];
    }
}
