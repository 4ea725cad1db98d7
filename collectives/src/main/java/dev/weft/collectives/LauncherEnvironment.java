package dev.weft.collectives;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a {@link Bootstrap} from the variables of a launcher. */
final class LauncherEnvironment {
    static final String ADDRESS = "WEFTRUN_ADDRESS";

    /** A job's port is drawn from these, which are below those that the system hands out. */
    private static final int FIRST_PORT = 20_000;

    private static final int PORT_COUNT = 12_000;

    /** The first choice in brackets, as in {@code node[03-07,12]}. */
    private static final Pattern RANGE = Pattern.compile("\\[(\\d+)[^]]*]");

    /**
     * A launcher's variables.
     *
     * @param localSize the number of ranks on this host
     * @param job those that together name the run
     */
    private record Launcher(String rank, String size, String localSize, List<String> job) {}

    private static final Launcher TORCHRUN =
            new Launcher("RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE", List.of("TORCHELASTIC_RUN_ID"));

    /** One that is usually started by another comes before it. A batch script of Slurm has a rank too, but no step. */
    private static final List<Launcher> LAUNCHERS = List.of(
            new Launcher("WEFTRUN_RANK", "WEFTRUN_SIZE", "", List.of("WEFTRUN_JOB")),
            TORCHRUN,
            new Launcher(
                    "OMPI_COMM_WORLD_RANK",
                    "OMPI_COMM_WORLD_SIZE",
                    "OMPI_COMM_WORLD_LOCAL_SIZE",
                    List.of("PMIX_NAMESPACE")),
            new Launcher("PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS", List.of("SLURM_JOB_ID", "SLURM_STEP_ID")),
            new Launcher("SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "", List.of("SLURM_JOB_ID", "SLURM_STEP_ID")));

    private final Map<String, String> variables;

    LauncherEnvironment(Map<String, String> variables) {
        this.variables = variables;
    }

    Bootstrap read() {
        for (Launcher launcher : LAUNCHERS) {
            if (get(launcher.rank) != null && get(launcher.size) != null) {
                return read(launcher);
            }
        }
        for (Launcher launcher : LAUNCHERS.subList(0, 2)) {
            // Each process would otherwise go on alone, and give a wrong result.
            if (get(launcher.rank) != null || get(launcher.size) != null) {
                throw new IllegalArgumentException(
                        "only one of " + launcher.rank + " and " + launcher.size + " is set");
            }
        }
        return Bootstrap.by(List::of, 0, 1);
    }

    private Bootstrap read(Launcher launcher) {
        int rank = number(launcher.rank);
        int size = number(launcher.size);
        if (size == 1) {
            return Bootstrap.by(List::of, rank, size);
        }
        String job = String.join(
                        " ",
                        launcher.job.stream()
                                .map(name -> variables.getOrDefault(name, ""))
                                .toList())
                .strip();
        if (job.isEmpty() && isOnOneHost(launcher, size)) {
            job = hydraProcess();
        }
        return Bootstrap.at(address(launcher, size, job), rank, size, job);
    }

    /** MPICH's launcher gives a job no name, but all ranks of a host descend from one of its processes. */
    private static String hydraProcess() {
        return Stream.iterate(
                        ProcessHandle.current().parent(),
                        Optional::isPresent,
                        process -> process.flatMap(ProcessHandle::parent))
                .flatMap(Optional::stream)
                .filter(process -> process.info().command().orElse("").endsWith("hydra_pmi_proxy"))
                .findFirst()
                .map(process -> Long.toString(process.pid()))
                .orElse("");
    }

    private boolean isOnOneHost(Launcher launcher, int size) {
        return get(launcher.localSize) != null && number(launcher.localSize) == size;
    }

    /** Jobs without a name would all meet at one port, and might join each other. */
    private static int portOf(String job) {
        if (job.isEmpty()) {
            throw new IllegalArgumentException(
                    "the launcher gives the job no name from which to draw a port; give every rank " + ADDRESS
                            + "=HOST:PORT");
        }
        return FIRST_PORT + Math.floorMod(job.hashCode(), PORT_COUNT);
    }

    private InetSocketAddress address(Launcher launcher, int size, String job) {
        String given = get(ADDRESS);
        if (given != null) {
            return parse(given, job);
        }
        String master = get("MASTER_ADDR");
        if (master != null) {
            // Torchrun's own store listens at that port, and the next ones are often other jobs'.
            return new InetSocketAddress(
                    master,
                    get("MASTER_PORT") == null
                            ? portOf(job)
                            : number("MASTER_PORT") + (number("MASTER_PORT") > 64_535 ? -1000 : 1000));
        }
        if (isOnOneHost(launcher, size)) {
            return new InetSocketAddress(InetAddress.getLoopbackAddress(), portOf(job));
        }
        String nodes = get("SLURM_STEP_NODELIST");
        if (nodes != null && launcher.job.contains("SLURM_STEP_ID") && get("MPI_LOCALNRANKS") == null) {
            return new InetSocketAddress(RANGE.matcher(nodes).replaceAll("$1").split(",", 2)[0], portOf(job));
        }
        throw new IllegalArgumentException("the launcher that set " + launcher.rank
                + " does not say where rank 0 is; give every rank " + ADDRESS + "=HOST:PORT, with rank 0's host");
    }

    private static InetSocketAddress parse(String text, String job) {
        try {
            URI uri = new URI("//" + text).parseServerAuthority();
            if (uri.getHost() != null && uri.getPath().isEmpty() && uri.getPort() <= 65_535) {
                return new InetSocketAddress(uri.getHost(), uri.getPort() < 0 ? portOf(job) : uri.getPort());
            }
        } catch (URISyntaxException malformed) {
            throw new IllegalArgumentException(ADDRESS + " is not HOST:PORT: " + text, malformed);
        }
        throw new IllegalArgumentException(ADDRESS + " is not HOST:PORT: " + text);
    }

    private @Nullable String get(String name) {
        String value = variables.get(name);
        return value == null || value.isBlank() ? null : value.strip();
    }

    private int number(String name) {
        try {
            return Integer.parseInt(String.valueOf(get(name)));
        } catch (NumberFormatException malformed) {
            throw new IllegalArgumentException(name + " is not a number: " + get(name), malformed);
        }
    }
}
