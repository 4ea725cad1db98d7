package dev.weft.internal.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * The syntax of a few words in order of preference. An unknown word is only a warning, because native UCX ignores it.
 */
final class PreferenceList implements Syntax<List<String>> {
    private final List<String> choices;

    PreferenceList(String... choices) {
        this.choices = List.of(choices);
    }

    @Override
    public List<String> parse(String text, List<String> warnings) {
        List<String> chosen = new ArrayList<>();
        for (String word : NameList.split(text.toLowerCase(Locale.ROOT))) {
            if (!choices.contains(word)) {
                warnings.add(NameList.unknownMessage(word, choices));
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
