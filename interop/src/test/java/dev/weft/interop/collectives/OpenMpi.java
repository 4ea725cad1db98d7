package dev.weft.interop.collectives;

import dev.weft.interop.peer.Programs;
import dev.weft.testing.Namespace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The installed Open MPI, with {@code src/test/c/mpi/collectives.c} compiled against it. */
final class OpenMpi {
    private static final String VARIABLE = "WEFT_OPEN_MPI";
    private static final Path PREFIX = Path.of(
            System.getenv().getOrDefault(VARIABLE, System.getProperty("user.home") + "/.cache/weft/openmpi-5.0.11"));

    private final Path program = Path.of("target", "mpi-collectives").toAbsolutePath();

    OpenMpi() {
        if (!Files.exists(PREFIX.resolve("include/mpi.h"))) {
            throw new IllegalStateException("no Open MPI is under " + PREFIX + "; run .ci/run, or set " + VARIABLE);
        }
        Programs.compile(Path.of("src/test/c/mpi"), PREFIX, List.of("-lmpi"), program);
    }

    /** Returns for each rank the file with its results, one after another. */
    List<Path> perform(Plan plan, Path folder) throws IOException {
        Files.write(folder.resolve("data"), plan.data);
        List<Path> results = new ArrayList<>();
        for (int rank = 0; rank < plan.ranks; rank++) {
            Files.write(
                    folder.resolve("calls-" + rank),
                    plan.callsOf(rank).stream().map(Call::toLine).toList());
            results.add(folder.resolve("results-" + rank));
        }
        try (Namespace namespace = Namespace.create()) {
            List<String> command = namespace.entry();
            command.addAll(List.of(PREFIX.resolve("bin/mpirun").toString(), "--allow-run-as-root", "--timeout", "100"));
            command.addAll(List.of("-n", String.valueOf(plan.ranks), "--oversubscribe", "--bind-to", "none"));
            command.addAll(
                    List.of("--mca", "pml", "ob1", "--mca", "btl", "self,sm", "--mca", "mpi_yield_when_idle", "1"));
            // Its AVX component saturates sums of small integers: for bytes, 100 + 100 gives 127.
            command.addAll(List.of("--mca", "op", "^avx"));
            // Open MPI loads UCX regardless, whose default way of hooking mmap spins for 0.4 s in each rank.
            command.addAll(List.of("-x", "UCX_MEM_MMAP_HOOK_MODE=reloc", program.toString(), folder.toString()));
            Programs.run(command);
        }
        return results;
    }
}
