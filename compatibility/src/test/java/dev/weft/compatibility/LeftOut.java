package dev.weft.compatibility;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import org.junit.platform.engine.support.descriptor.MethodSource;

/**
 * A line of {@code left-out.txt}.
 *
 * @param name a class, or a class and a method
 * @param currentEnds the runs that leave it out, by their end that is on the current code
 */
record LeftOut(String name, List<Role> currentEnds, String reason) {
    static List<LeftOut> read() throws IOException {
        try (InputStream list = LeftOut.class.getResourceAsStream("left-out.txt")) {
            return new String(list.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank() && !line.startsWith("#"))
                    .map(LeftOut::parse)
                    .toList();
        }
    }

    boolean names(MethodSource method) {
        String type = method.getJavaClass().getSimpleName();
        return name.equals(type) || name.equals(type + "." + method.getMethodName());
    }

    private static LeftOut parse(String line) {
        String[] words = line.split("\\s+", 3);
        List<Role> ends = Stream.of(Role.values())
                .filter(role -> words.length == 3 && (words[1].equals("either") || words[1].equals(role.label())))
                .toList();
        if (ends.isEmpty()) {
            throw new IllegalArgumentException("expected a case, sender, receiver or either, and a reason: " + line);
        }
        return new LeftOut(words[0], ends, words[2]);
    }
}
