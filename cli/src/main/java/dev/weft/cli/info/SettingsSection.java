package dev.weft.cli.info;

import dev.weft.Config;
import java.io.PrintWriter;
import java.util.List;
import java.util.regex.Pattern;

/** The settings in force, as the lines of a {@code ucx.conf}. */
final class SettingsSection implements Section {
    private static final Pattern COMMENT_LINE = Pattern.compile("\\S.{0,98}(?=\\s|$)|\\S+");

    private final List<Config.Entry> entries;
    private final boolean documented;

    SettingsSection(Config config, boolean documented) {
        entries = config.entries();
        this.documented = documented;
    }

    @Override
    public String name() {
        return "settings";
    }

    @Override
    public Object data() {
        return entries.stream()
                .map(entry -> Json.object(
                        "name", entry.name(),
                        "value", entry.value(),
                        "origin", entry.origin(),
                        "default", entry.defaultValue(),
                        "syntax", entry.syntax(),
                        "description", entry.description()))
                .toList();
    }

    @Override
    public void print(PrintWriter out) {
        for (Config.Entry entry : entries) {
            if (documented) {
                out.println(entry.equals(entries.getFirst()) ? "#" : "\n#");
                comment(out, entry.description());
                comment(out, "Syntax: " + entry.syntax());
                comment(out, "Default: " + entry.defaultValue());
                if (!entry.origin().equals("default")) {
                    comment(out, "Set by: " + entry.origin());
                }
            }
            // In a saved file, the default would turn off a secret that an earlier file has set.
            boolean disabled =
                    SecuritySection.describes(entry.name()) && entry.value().equals(entry.defaultValue());
            out.println((disabled ? "# " : "") + entry.name() + "=" + entry.value());
        }
    }

    private static void comment(PrintWriter out, String text) {
        COMMENT_LINE.matcher(text).results().forEach(line -> out.println("# " + line.group()));
    }
}
