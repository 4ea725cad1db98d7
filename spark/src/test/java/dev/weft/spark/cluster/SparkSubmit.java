package dev.weft.spark.cluster;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Submits an application as a user would, to a Spark installation assembled from the Maven class path. Weft is not in
 * that installation: it comes with {@code --jars}. All of it listens on loopback only.
 */
final class SparkSubmit {
    private static final String RESULT = "RESULT ";
    private static final String LIGHT_JVM = "-XX:+UseSerialGC -XX:TieredStopAtLevel=1";
    private static final Duration TIMEOUT = Duration.ofMinutes(9);

    /** What an application reported, and all that it printed. */
    record Run(Map<String, String> results, String output) {}

    private SparkSubmit() {}

    /** Called by the application. */
    static void report(String key, Object value) {
        System.out.println(RESULT + key + "=" + String.valueOf(value).replace('\n', ' '));
    }

    /**
     * Runs a main class of this package to its end. After a failure, the installation and its logs stay in place.
     *
     * @param target the folder of this module's build
     */
    static Run run(Path target, String mainClass, String... arguments) throws IOException, InterruptedException {
        Path home = install(target);
        Path log = home.resolve("driver.log");
        ProcessBuilder driver = driver(target, home, List.of(), mainClass, arguments);
        if (!succeeds(driver.redirectErrorStream(true).redirectOutput(log.toFile()), TIMEOUT)) {
            throw new IOException(mainClass + " failed in " + home + ", and printed:\n" + Files.readString(log));
        }
        String output = Files.readString(log);
        delete(home);
        return new Run(
                output.lines()
                        .filter(line -> line.startsWith(RESULT))
                        .map(line -> line.substring(RESULT.length()).split("=", 2))
                        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])),
                output);
    }

    /**
     * As {@link #run}, but the application has this process's input and output, and no time limit.
     *
     * @param options those of spark-submit, which override the usual ones
     */
    static void runInteractively(Path target, List<String> options, String mainClass, String... arguments)
            throws IOException, InterruptedException {
        Path home = install(target);
        if (!succeeds(
                driver(target, home, options, mainClass, arguments).inheritIO(), ChronoUnit.FOREVER.getDuration())) {
            throw new IOException(mainClass + " failed in " + home);
        }
        delete(home);
    }

    private static ProcessBuilder driver(
            Path target, Path home, List<String> options, String mainClass, String... arguments)
            throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(launcherCommand(target, home, options, mainClass, arguments))
                .directory(home.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment()
                .putAll(Map.of(
                        "SPARK_HOME", home.toString(),
                        "SPARK_SCALA_VERSION", "2.13",
                        "SPARK_LOCAL_IP", "127.0.0.1",
                        "SPARK_LOCAL_HOSTNAME", "127.0.0.1",
                        "SPARK_LOCAL_DIRS", home.resolve("local").toString(),
                        "JAVA_HOME", System.getProperty("java.home"),
                        "UCX_NET_DEVICES", "lo",
                        "TEST_LOG_LEVEL", "info"));
        return builder.command(driverCommand(builder.start()));
    }

    private static boolean succeeds(ProcessBuilder builder, Duration timeout) throws IOException, InterruptedException {
        Process driver = builder.start();
        try {
            return driver.waitFor(timeout) && driver.exitValue() == 0;
        } finally {
            List<ProcessHandle> executors = driver.descendants().toList();
            driver.destroyForcibly().waitFor();
            executors.forEach(ProcessHandle::destroyForcibly);
        }
    }

    private static void delete(Path home) throws IOException {
        try (Stream<Path> files = Files.walk(home)) {
            for (Path file : files.toList().reversed()) {
                Files.delete(file);
            }
        }
    }

    /** Reads the command that Spark's launcher prints for bin/spark-submit: a line with a NUL, then NUL-ended words. */
    private static List<String> driverCommand(Process launcher) throws IOException, InterruptedException {
        String printed = new String(launcher.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (launcher.waitFor() != 0) {
            throw new IOException("Spark's launcher failed: " + printed);
        }
        return List.of(printed.substring(printed.indexOf("\0\n") + 2).split("\0"));
    }

    private static Path install(Path target) throws IOException {
        Path home = Files.createTempDirectory(target, "spark-home");
        Path jars = Files.createDirectory(home.resolve("jars"));
        for (String jar : Files.readString(target.resolve("spark.classpath")).split(File.pathSeparator, -1)) {
            Files.createSymbolicLink(jars.resolve(Path.of(jar).getFileName()), Path.of(jar));
        }
        Files.createFile(home.resolve("RELEASE"));
        Path classes = target.resolve("test-classes");
        Path conf = Files.createDirectory(home.resolve("conf"));
        Files.copy(classes.resolve("log4j2.properties"), conf.resolve("log4j2.properties"));
        String examples = target.resolve("../../examples/target/classes").toString();
        String[] pack = {
            "cf",
            home + "/application.jar",
            "-C",
            classes.toString(),
            "dev/weft/spark/cluster",
            "-C",
            examples,
            "dev/weft/examples"
        };
        if (ToolProvider.findFirst("jar").orElseThrow().run(System.out, System.err, pack) != 0) {
            throw new IOException("cannot pack the application");
        }
        return home;
    }

    private static List<String> launcherCommand(
            Path target, Path home, List<String> options, String mainClass, String... arguments) {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> command = new ArrayList<>(List.of(java, "-cp", home + "/jars/*"));
        command.addAll(List.of("org.apache.spark.launcher.Main", "org.apache.spark.deploy.SparkSubmit"));
        command.addAll(List.of("--driver-java-options", LIGHT_JVM));
        command.addAll(List.of("--jars", target.resolve("weft-spark-all.jar").toString()));
        command.addAll(List.of("--conf", "spark.ui.enabled=false"));
        // Or else executors on one host read each other's files, and nothing is fetched.
        command.addAll(List.of("--conf", "spark.shuffle.readHostLocalDisk=false"));
        command.addAll(List.of("--conf", "spark.master.rest.enabled=false"));
        command.addAll(List.of("--conf", "spark.scheduler.minRegisteredResourcesRatio=1"));
        command.addAll(List.of("--conf", "spark.scheduler.maxRegisteredResourcesWaitingTime=5m"));
        command.addAll(options);
        command.addAll(List.of("--class", SparkSubmit.class.getPackageName() + "." + mainClass));
        command.add(home.resolve("application.jar").toString());
        command.addAll(List.of(arguments));
        return command;
    }
}
