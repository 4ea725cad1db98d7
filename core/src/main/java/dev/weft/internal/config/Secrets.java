package dev.weft.internal.config;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The one or two secrets that are valid at a time. No message from here quotes one. */
public final class Secrets {
    /** What is shown in place of a secret. It is too short to be taken for one. */
    static final String HIDDEN = "(hidden)";

    // The fewest characters that can hold 128 bits, in base 64, 16 and 10.
    private static final int SHORTEST = 22;
    private static final int SHORTEST_HEXADECIMAL = 32;
    private static final int SHORTEST_DECIMAL = 39;

    private static final String ADVICE = " The command `weft secret` makes a good one.";
    private static final Pattern LONG_WORD = Pattern.compile("(?i)(?<![^\\s=,])(?!(ucx|weft)[_.])[^\\s=,]{16,}+");

    static final Syntax<Secrets> SYNTAX = new Syntax<>() {
        @Override
        public Secrets parse(String text, List<String> warnings) {
            return text.equals(SecurityKeys.NONE) ? new Secrets(List.of()) : Secrets.parse(text);
        }

        @Override
        public String describe() {
            return "none, at least " + SHORTEST
                    + " random ASCII characters, or two such secrets with a comma between them";
        }
    };

    private final List<String> values;

    private Secrets(List<String> values) {
        this.values = values;
    }

    /** Spaces and quotes do not count, since shells and editors keep or drop them as they please. */
    static Secrets parse(String text) {
        if (!text.matches("[\\p{Print}\\s]*+")) {
            throw new IllegalArgumentException("A secret must be ASCII text." + ADVICE);
        }
        List<String> items = NameList.split(text.replaceAll("[\"']", "").replaceAll("\\R", ","));
        if (items.isEmpty() || items.size() > 2) {
            throw new IllegalArgumentException("It has " + (items.isEmpty() ? "no" : items.size())
                    + " secrets, and must have one or two. A comma or a line break separates them.");
        }
        List<String> values = new ArrayList<>();
        for (String item : items) {
            String secret = item.replaceAll("\\s", "");
            // A heading or a note above a secret must not become a second secret.
            if (items.size() > 1 && !secret.equals(item)) {
                throw new IllegalArgumentException("A comma or a line break separates two secrets, and then neither"
                        + " may have spaces. In a file, a comment starts with #.");
            }
            checkLength(secret, items.size() > 1 ? "One of the two secrets" : "The secret");
            values.add(secret);
        }
        return new Secrets(values.stream().distinct().toList());
    }

    private static void checkLength(String secret, String subject) {
        boolean decimal = secret.matches("\\d*+");
        boolean hexadecimal = secret.matches("\\p{XDigit}*+");
        int shortest = decimal ? SHORTEST_DECIMAL : hexadecimal ? SHORTEST_HEXADECIMAL : SHORTEST;
        if (secret.length() < shortest) {
            String unit = decimal ? "digits" : hexadecimal ? "hexadecimal digits" : "characters";
            throw new IllegalArgumentException(
                    subject + " is too short to hold 128 bits, which takes " + shortest + " " + unit + "." + ADVICE);
        }
    }

    /** Makes text that was meant as a setting safe to quote, by hiding whatever may be a secret. */
    static String mask(String text) {
        return LONG_WORD
                .matcher(text.replaceFirst("(?is)(secret\\w*+\\W).+", "$1" + HIDDEN))
                .replaceAll(HIDDEN);
    }

    public List<byte[]> toBytes() {
        return values.stream()
                .map(value -> value.getBytes(StandardCharsets.US_ASCII))
                .toList();
    }

    public boolean isEmpty() {
        return values.isEmpty();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Secrets that && values.equals(that.values);
    }

    /** It does not depend on the secrets, because hash codes end up in logs. */
    @Override
    public int hashCode() {
        return values.size();
    }

    @Override
    public String toString() {
        return HIDDEN;
    }
}
