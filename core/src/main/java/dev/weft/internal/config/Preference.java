package dev.weft.internal.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The syntax of a few words in order of preference. Native UCX starts without those that it does not know. */
final class Preference implements Syntax<List<String>> {
    private final List<String> choices;

    Preference(String... choices) {
        this.choices = List.of(choices);
    }

    @Override
    public List<String> parse(String text, List<String> warnings) {
        List<String> chosen = new ArrayList<>();
        for (String word : Items.split(text.toLowerCase(Locale.ROOT))) {
            if (!choices.contains(word)) {
                warnings.add(Items.unknown(word, choices));
            } else if (!chosen.contains(word)) {
                chosen.add(word);
            }
        }
        if (chosen.isEmpty()) {
            warnings.add("It allows none of " + String.join(", ", choices) + ".");
        }
        return List.copyOf(chosen);
    }

    @Override
    public String describe() {
        return "a list of " + String.join(", ", choices);
    }
}
