package dev.weft.bench.turns;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One side of a comparison.
 *
 * @param isCrowded whether its server also has idle and stalled clients
 */
public record Contestant(String name, String classPath, boolean isCrowded) {
    private static final String OWN_CLASS_PATH = System.getProperty("java.class.path");
    private static final String CORE_JAR = "weft-core-.*(?<!-tests)\\.jar";

    public static Contestant thisBuild(String name, boolean isCrowded) {
        return new Contestant(name, OWN_CLASS_PATH, isCrowded);
    }

    /** Runs the same programs on the weft-core that was built in another checkout. */
    public static Contestant otherBuild(String name, Path checkout) throws IOException {
        try (Stream<Path> built = Files.list(checkout.resolve("core/target"))) {
            Stream<Path> others =
                    Stream.of(OWN_CLASS_PATH.split(File.pathSeparator)).map(Path::of);
            String classPath = Stream.concat(built.filter(Contestant::isCore), others.filter(each -> !isCore(each)))
                    .map(Path::toString)
                    .collect(Collectors.joining(File.pathSeparator));
            return new Contestant(name, classPath, false);
        }
    }

    private static boolean isCore(Path file) {
        return String.valueOf(file.getFileName()).matches(CORE_JAR);
    }
}
