package dev.weft.interop.peer;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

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
        Programs.compile(Path.of("src/test/c"), prefix(), List.of("-lucp", "-lucs"), program);
        return program;
    }
}
