package dev.weft.internal.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The syntax of one or more of a few words, in order of preference. */
final class Preference implements Syntax<List<String>> {
    private final List<String> choices;

    Preference(String... choices) {
        this.choices = List.of(choices);
    }

    @Override
    public List<String> parse(String text) {
        List<String> chosen = new ArrayList<>();
        for (String word : Items.split(text.toLowerCase(Locale.ROOT))) {
            if (!chosen.contains(Items.oneOf(word, choices))) {
                chosen.add(word);
            }
        }
        if (chosen.isEmpty()) {
            throw new IllegalArgumentException("The list is empty.");
        }
        return List.copyOf(chosen);
    }

    @Override
    public String describe() {
        return "a list of " + String.join(", ", choices);
    }
}
