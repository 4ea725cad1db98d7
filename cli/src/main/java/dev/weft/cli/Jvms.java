package dev.weft.cli;

import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.regex.Pattern;

/** The command lines of further JVMs, which have this one's JDK and options. */
public final class Jvms {
    /** The start of a system property that may hold the secret, in any spelling. */
    private static final Pattern SECRET_PROPERTY = Pattern.compile("(?i)[^=]*secret");

    private Jvms() {}

    /** Returns the words that start {@code weft} itself. */
    public static List<String> weft() {
        Module module = Main.class.getModule();
        if (!module.isNamed()) {
            return onClassPath(System.getProperty("java.class.path"), Main.class.getName());
        }
        String drivers = ModuleLayer.boot().findModule("dev.weft.uct").isPresent() ? "dev.weft.uct," : "";
        List<String> command = java();
        command.add("--enable-native-access=dev.weft," + drivers + module.getName());
        command.addAll(List.of("-p", System.getProperty("jdk.module.path")));
        command.addAll(List.of("-m", module.getName() + "/" + Main.class.getName()));
        return command;
    }

    /** Returns the words that start a class or a source file, with native access. */
    public static List<String> onClassPath(String classPath, String program) {
        List<String> command = java();
        command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-cp", classPath, program));
        return command;
    }

    /** Returns the system properties that are left out, because every user can read a command line. */
    public static Properties secretProperties() {
        Properties secret = new Properties();
        System.getProperties().stringPropertyNames().stream()
                .filter(key -> SECRET_PROPERTY.matcher(key).lookingAt())
                .forEach(key -> secret.setProperty(key, System.getProperty(key)));
        return secret;
    }

    private static List<String> java() {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(option -> option.matches("(?s)-[XD].*") && !option.startsWith("-Djdk.module."))
                .filter(option -> !option.startsWith("-D")
                        || !SECRET_PROPERTY.matcher(option).lookingAt())
                .forEach(command::add);
        return command;
    }
}
