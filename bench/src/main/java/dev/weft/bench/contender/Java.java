package dev.weft.bench.contender;

import dev.weft.bench.model.Measurement;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Starts this module's measuring programs, and reads what they print. */
public final class Java {
    static final String PROGRAM =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private Java() {}

    /** Returns a list that can be added to. The options may replace the class path. */
    public static List<String> command(List<String> options, Class<?> main, String... arguments) {
        List<String> command = new ArrayList<>(
                List.of(PROGRAM, "--enable-native-access=ALL-UNNAMED", "-cp", System.getProperty("java.class.path")));
        command.addAll(options);
        command.add(main.getName());
        command.addAll(List.of(arguments));
        return command;
    }

    static List<Measurement> figures(String output, int count) throws IOException {
        List<Measurement> found = output.lines()
                .filter(line -> line.startsWith(Measurement.LINE_START))
                .map(Measurement::ofLine)
                .toList();
        if (found.size() != count) {
            throw new IOException("expected " + count + " lines of figures in:\n" + output.indent(4));
        }
        return found;
    }
}
