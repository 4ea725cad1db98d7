package dev.weft.bench.contender;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** ucx_perftest 1.22, as installed. */
public class NativeUcx extends Perftest {
    public static final String NAME = "ucx";

    static final Path PREFIX = Path.of(Objects.requireNonNullElse(
            System.getenv("WEFT_UCX_1_22"),
            Objects.requireNonNullElse(System.getenv("HOME"), "") + "/.cache/weft/ucx-1.22.0"));
    private static final Path PROGRAM = PREFIX.resolve("bin/ucx_perftest");

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public Optional<String> lack() {
        return Files.isExecutable(PROGRAM)
                ? Optional.empty()
                : Optional.of("UCX 1.22: run 'micromamba create -c conda-forge -p " + PREFIX
                        + " ucx=1.22.0', or set WEFT_UCX_1_22 to where it is installed");
    }

    @Override
    List<String> program(Rig rig) {
        return List.of(PROGRAM.toString());
    }
}
