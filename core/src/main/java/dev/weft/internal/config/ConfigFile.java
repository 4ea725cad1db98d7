package dev.weft.internal.config;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads {@code ucx.conf}, tolerating byte-order marks, UTF-16 and typographic quotes. A malformed or ambiguous line is
 * reported with its number.
 */
final class ConfigFile {
    private static final int MAX_BYTES = 1 << 20;

    private static final Pattern SECTION = Pattern.compile("\\[[^\\]]*+]\\s*+([#;].*)?");
    private static final Pattern ASSIGNMENT =
            Pattern.compile("(?is)(?:export\\s++)?[\"']?([\\w.-][\\w. -]*+)[\"']?\\s*+[=:](.*)");

    /** How {@code ucx_info -c -a} lists a key that has no value any more. */
    private static final Pattern DEPRECATED = Pattern.compile("\\w++ ++\\(deprecated\\)");

    private static final Pattern SETS_SECRET =
            Pattern.compile("(?i)\\W*+((export|set|setenv)\\s++)?\\W*+(weft[\\W_])?secret");

    private static final Pattern TRAILING_COMMENT = Pattern.compile("\\s[#;]");

    /** With these keys, native UCX restricts the rest of a section to one kind of machine. Weft skips such sections. */
    private static final List<String> CONDITIONS = List.of("cpu vendor", "cpu model", "product name");

    private final String name;
    private final List<Assignment> assignments = new ArrayList<>();
    private final Map<String, Assignment> seen = new HashMap<>();
    private int lineNumber;
    private boolean conditional;

    private ConfigFile(String name) {
        this.name = name;
    }

    static List<Assignment> read(Path file, List<String> problems) throws IOException {
        return read(file, problems, problems);
    }

    /**
     * Returns the valid lines, since native UCX uses them too. Each invalid line adds a message to {@code problems}, or to
     * {@code securityProblems} if it was meant to turn security on.
     */
    static List<Assignment> read(Path file, List<String> problems, List<String> securityProblems) throws IOException {
        try (InputStream input = Files.newInputStream(file)) {
            byte[] bytes = input.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                problems.add(file + " is over 1 MiB long, so it is not a file of settings.");
                return List.of();
            }
            return new ConfigFile(file.toString()).parse(bytes, problems, securityProblems);
        }
    }

    private List<Assignment> parse(byte[] bytes, List<String> problems, List<String> securityProblems) {
        for (String line : decode(bytes).lines().toList()) {
            try {
                readLine(line.strip());
            } catch (IllegalArgumentException invalid) {
                (SETS_SECRET.matcher(line).lookingAt() ? securityProblems : problems)
                        .add(String.valueOf(invalid.getMessage()));
            }
        }
        return assignments;
    }

    static String decode(byte[] bytes) {
        boolean utf16 = bytes.length >= 2 && ((bytes[0] == -1 && bytes[1] == -2) || (bytes[0] == -2 && bytes[1] == -1));
        return new String(bytes, utf16 ? UTF_16 : UTF_8)
                .replaceAll("[\\x{FEFF}\\x{200B}\\x1A]", "") // byte-order mark, zero-width space, DOS's end of file
                .replaceAll("\\h", " ")
                .replaceAll("[\\x{201C}\\x{201D}]", "\"")
                .replaceAll("[\\x{2018}\\x{2019}]", "'");
    }

    private void readLine(String line) {
        lineNumber++;
        if (isBlankOrComment(line) || DEPRECATED.matcher(line).matches()) {
            return;
        }
        if (SECTION.matcher(line).matches()) {
            conditional = false;
            return;
        }
        Matcher parts = ASSIGNMENT.matcher(line);
        if (!parts.matches()) {
            throw error("'" + Secrets.mask(line) + "' is not KEY=value, a [section] or a # comment.");
        }
        String key = parts.group(1).strip();
        conditional |= CONDITIONS.contains(key.toLowerCase(Locale.ROOT));
        boolean setsSecret = SETS_SECRET.matcher(line).lookingAt();
        if (setsSecret && key.contains(" ")) {
            throw error("'" + Secrets.mask(line) + "' is not KEY=value.");
        }
        if (!conditional) {
            add(new Assignment(key, value(key, parts.group(2)), origin()));
        } else if (setsSecret) {
            throw error("Weft skips a section that is for one kind of machine, so a secret cannot be set there.");
        }
    }

    private String value(String key, String rest) {
        String text = rest.strip();
        if (!text.startsWith("\"") && !text.startsWith("'")) {
            Matcher comment = TRAILING_COMMENT.matcher(rest);
            return comment.find() ? rest.substring(0, comment.start()).strip() : text;
        }
        int close = text.indexOf(text.charAt(0), 1);
        if (close < 0) {
            throw error("The quote in " + Assignment.shown(key, text) + " is never closed.");
        }
        if (!isBlankOrComment(text.substring(close + 1).strip())) {
            throw error("Text follows the closing quote in " + Assignment.shown(key, text)
                    + ". Quote the whole value, or none of it.");
        }
        return text.substring(1, close).strip();
    }

    private void add(Assignment assignment) {
        assignments.add(assignment);
        String key = Catalog.resolve(assignment.key());
        if (key != null && Catalog.find(key) != null) {
            Assignment earlier = seen.put(key, assignment);
            if (earlier != null && !earlier.value().equals(assignment.value())) {
                throw error(key + " is '" + assignment.shownValue() + "' here, but '" + earlier.shownValue() + "' at "
                        + earlier.origin() + ". Remove one of them.");
            }
        }
    }

    private static boolean isBlankOrComment(String text) {
        return text.isEmpty() || text.startsWith("#") || text.startsWith(";");
    }

    private String origin() {
        return name + " line " + lineNumber;
    }

    private IllegalArgumentException error(String cause) {
        return new IllegalArgumentException(Log.escape(origin() + ": " + cause));
    }
}
