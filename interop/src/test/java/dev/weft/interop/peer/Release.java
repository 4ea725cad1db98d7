package dev.weft.interop.peer;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** An installed release of native UCX. */
public enum Release {
    UCX_1_22("1.22.", "WEFT_UCX_1_22", System.getProperty("user.home") + "/.cache/weft/ucx-1.22.0"),
    UCX_1_13("1.13.", "WEFT_UCX_1_13", "/usr");

    private static final Map<Release, Path> BUILT = new EnumMap<>(Release.class);

    private final String versionPrefix;
    private final String variable;
    private final String defaultPrefix;

    Release(String versionPrefix, String variable, String defaultPrefix) {
        this.versionPrefix = versionPrefix;
        this.variable = variable;
        this.defaultPrefix = defaultPrefix;
    }

    /** Returns where it is installed. */
    public Path prefix() {
        return Path.of(System.getenv().getOrDefault(variable, defaultPrefix));
    }

    /** Returns the C peer, compiled against this release once in a run. */
    public Path peerProgram() {
        synchronized (BUILT) {
            return BUILT.computeIfAbsent(this, Release::compile);
        }
    }

    void requireVersion(String reported) {
        if (!reported.startsWith(versionPrefix)) {
            throw new IllegalStateException(
                    prefix() + " has UCX " + reported + "; set " + variable + " to a " + versionPrefix + "x");
        }
    }

    private Path compile() {
        if (!Files.exists(prefix().resolve("include/ucp/api/ucp.h"))) {
            throw new IllegalStateException("no UCX headers are under " + prefix() + "; set " + variable);
        }
        Path program = Path.of("target", "peer-" + name()).toAbsolutePath();
        if (Boolean.getBoolean("weft.interop.compiled")) {
            return program;
        }
        List<String> command = new ArrayList<>(List.of("cc", "-std=gnu11", "-O1", "-Wall", "-Wextra", "-Werror"));
        try (Stream<Path> files = Files.list(Path.of("src/test/c"))) {
            files.map(Path::toString).filter(name -> name.endsWith(".c")).forEach(command::add);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        Path libraries = prefix().resolve("lib");
        command.addAll(List.of("-isystem" + prefix().resolve("include"), "-L" + libraries, "-Wl,-rpath," + libraries));
        command.addAll(List.of("-lucp", "-lucs", "-o", program.toString()));
        Programs.run(command);
        return program;
    }
}
