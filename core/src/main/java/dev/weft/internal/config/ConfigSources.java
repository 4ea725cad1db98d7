package dev.weft.internal.config;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeSet;

/** Reads settings from {@code ucx.conf} files, environment variables and system properties. */
public final class ConfigSources {
    private static final String FILE_NAME = "ucx.conf";
    private static final String DIRECTORY_VARIABLE = "UCX_CONFIG_DIR";

    /** Variables with our prefixes that belong to scripts, installers and environment modules. */
    private static final List<String> NOT_SETTINGS = NameList.split(
            DIRECTORY_VARIABLE + ",UCX_HOME,UCX_DIR,UCX_ROOT,UCX_PATH,UCX_PREFIX,UCX_VERSION,WEFT_HOME,WEFT_JAVA_OPTS");

    private static final String NATIVE_INSTALLATION = "WEFT_UCX_";

    private final String systemDirectory;
    private final String workingDirectory;
    private final Map<String, String> environment;
    private final Properties properties;

    ConfigSources(
            String systemDirectory, String workingDirectory, Map<String, String> environment, Properties properties) {
        this.systemDirectory = systemDirectory;
        this.workingDirectory = workingDirectory;
        this.environment = environment;
        this.properties = properties;
    }

    public static ConfigSources ofThisProcess() {
        return new ConfigSources("/etc/ucx", ".", System.getenv(), System.getProperties());
    }

    /**
     * Reads files, then variables, then properties. Each key or line that is ignored adds a message to
     * {@code warnings}, or to {@code refusals} if it is ignored for the sake of security.
     */
    public Assignments read(List<String> warnings, List<String> refusals) {
        List<Assignment> found = new ArrayList<>();
        readFiles(found, warnings, refusals);
        readVariables(found);
        readProperties(found);

        // As in native UCX, a value that a later source overrides is never validated.
        Map<String, Assignment> effective = new LinkedHashMap<>();
        for (Assignment assignment : found) {
            String name = Catalog.resolve(assignment.key());
            if (name == null && SecurityKeys.mayMeanSecret(assignment.key())) {
                // A warning would leave the program running unsecured.
                throw new IllegalArgumentException(assignment.unknownKeyMessage());
            } else if (name == null) {
                warnings.add(assignment.unknownKeyMessage());
            } else {
                effective.put(name, assignment);
            }
        }
        Assignments assignments = Assignments.NONE;
        for (Assignment last : effective.values()) {
            assignments = assignments.with(last);
        }
        return assignments;
    }

    private void readFiles(List<Assignment> found, List<String> warnings, List<String> refusals) {
        List<File> trusted = new ArrayList<>();
        for (String directory :
                Arrays.asList(systemDirectory, environment.get("HOME"), environment.get(DIRECTORY_VARIABLE))) {
            if (directory != null && !directory.isEmpty()) {
                trusted.add(new File(directory, FILE_NAME));
            }
        }
        trusted.removeIf(file -> !file.isFile());
        List<String> securityProblems = new ArrayList<>();
        for (File file : trusted) {
            try {
                found.addAll(ConfigFile.read(file.toPath(), warnings, securityProblems));
            } catch (IOException unreadable) {
                securityProblems.add("Cannot read " + file + ", which may hold security settings: " + unreadable);
            }
        }
        if (!securityProblems.isEmpty()) {
            // A warning would leave the program running unsecured.
            throw new IllegalArgumentException(securityProblems.getFirst());
        }
        File local = new File(workingDirectory, FILE_NAME);
        try {
            if (local.isFile()) {
                found.addAll(WorkingDirectoryFile.read(local.toPath(), trusted, warnings, refusals));
            }
        } catch (IOException unreadable) {
            warnings.add("The settings in " + local + " are not in effect: " + unreadable);
        }
    }

    private void readVariables(List<Assignment> found) {
        for (Map.Entry<String, String> variable : environment.entrySet()) {
            String key = variable.getKey();
            if ((key.startsWith("UCX_") || key.startsWith("WEFT_"))
                    && !NOT_SETTINGS.contains(key)
                    && !key.startsWith(NATIVE_INSTALLATION)) {
                found.add(new Assignment(key, variable.getValue(), "environment"));
            }
        }
    }

    private void readProperties(List<Assignment> found) {
        // Sorted, so that the winner between two spellings of one key does not depend on hashing.
        for (String key : new TreeSet<>(properties.stringPropertyNames())) {
            // Programs have properties of their own under these prefixes, so only a near miss is worth a warning.
            if (Catalog.hasPrefix(key)
                    && (Catalog.resolve(key) != null
                            || Catalog.nearest(key) != null
                            || SecurityKeys.mayMeanSecret(key))) {
                found.add(new Assignment(key, properties.getProperty(key, ""), "system property"));
            }
        }
    }
}
