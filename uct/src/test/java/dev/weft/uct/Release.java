package dev.weft.uct;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** An installed release of native UCX. */
enum Release {
    UCX_1_22("1.22", "WEFT_UCX_1_22", System.getProperty("user.home") + "/.cache/weft/ucx-1.22.0"),
    UCX_1_13("1.13", "WEFT_UCX_1_13", "/usr");

    static final String QUICK_START = "-XX:TieredStopAtLevel=1";

    private final String version;
    private final String prefix;

    Release(String version, String variable, String defaultPrefix) {
        this.version = version;
        prefix = System.getenv().getOrDefault(variable, defaultPrefix);
    }

    /** Returns the words that run a command with this release's libuct and the given variables. */
    List<String> environment(String... variables) {
        List<String> words = new ArrayList<>(List.of("env", "LD_LIBRARY_PATH=" + prefix + "/lib"));
        words.addAll(List.of(variables));
        return words;
    }

    /** Returns the command that runs {@link Suites} on one of its drivers. */
    List<String> suites(String driver, List<String> classes, String... variables) {
        return suites(driver, List.of(QUICK_START), classes, variables);
    }

    List<String> suites(String driver, List<String> options, List<String> classes, String... variables) {
        List<String> command = environment(variables);
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(options);
        command.addAll(List.of(
                "-XX:+UseSerialGC",
                // Closing an interface asserts that all its buffers have been given back.
                "-ea:dev.weft.uct...",
                "--enable-native-access=ALL-UNNAMED",
                "-Dweft.ucx.release=" + version,
                "-Dweft.ucx.prefix=" + prefix,
                "-Dweft.transports=uct/" + driver,
                "-cp",
                System.getProperty("java.class.path"),
                Suites.class.getName()));
        command.addAll(classes);
        return command;
    }
}
