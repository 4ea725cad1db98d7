package dev.weft.bench.contender;

import dev.weft.bench.peer.Traffic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Two ranks of Open MPI that run {@code src/main/c/mpi_peer.c}, which {@code bin/bench} compiles.
 *
 * @param parameters the MCA parameters that choose its components
 */
public record OpenMpi(String name, Map<String, String> parameters) implements Contender {
    public static final OpenMpi OB1 = new OpenMpi("ob1", Map.of("pml", "ob1"));
    public static final OpenMpi UCX = new OpenMpi("UCX", Map.of("pml", "ucx"));
    public static final OpenMpi UCC =
            new OpenMpi("UCC", Map.of("pml", "ucx", "coll_ucc_enable", "1", "coll_ucc_priority", "100"));

    private static final Path PREFIX = Path.of(System.getProperty("weft.openmpi", ""));

    @Override
    public Instance start(Workload measured, Testbed testbed) throws IOException {
        Path program = testbed.checkout().resolve("bench/target/mpi_peer");
        if (!Files.isExecutable(program)) {
            throw new IOException(
                    "this needs cc and Open MPI 5 with UCX and UCC: run 'micromamba create -c conda-forge -p " + PREFIX
                            + " openmpi=5.0.11', or set WEFT_OPEN_MPI to where it is installed");
        }
        List<String> command =
                new ArrayList<>(List.of(PREFIX.resolve("bin/mpirun").toString(), "--allow-run-as-root"));
        // The ranks pin themselves, perhaps to two threads of one core.
        command.addAll(List.of("-n", "2", "--oversubscribe", "--bind-to", "none", program.toString()));
        command.add(String.valueOf(testbed.clientProcessor()));
        command.add(String.valueOf(testbed.serverProcessor()));
        command.addAll(Traffic.of(measured.operation(), measured.size(), measured.variants())
                .toArguments());
        ChildProcess launcher =
                new ChildProcess("Open MPI " + name, command, environment(measured.transport()), testbed);
        return new Job(launcher, measured.turns().length());
    }

    private Map<String, String> environment(Transport transport) {
        Map<String, String> all = new HashMap<>(parameters);
        all.put("btl", transport == Transport.SHM ? "self,sm" : "self,tcp");
        all.put("btl_tcp_if_include", "lo");
        // Otherwise Open MPI takes UCX only for an RDMA device.
        all.put("pml_ucx_tls", "any");
        all.put("pml_ucx_devices", "any");
        all.put("mpi_yield_when_idle", "0");
        Map<String, String> environment = new HashMap<>(transport.environment());
        all.forEach((parameter, value) -> environment.put("OMPI_MCA_" + parameter, value));
        // Warnings must not be read as answers.
        environment.put("UCX_LOG_FILE", "stderr");
        environment.put("UCC_LOG_FILE", "stderr");
        // UCX's default way of hooking mmap spins for 0.4 s at each start.
        environment.put("UCX_MEM_MMAP_HOOK_MODE", "reloc");
        return environment;
    }

    private record Job(ChildProcess launcher, Duration turn) implements Instance {
        /** The first answer shows that the ranks have started. Without a JIT, they are then warm too. */
        @Override
        public void connect() throws IOException, InterruptedException {
            run(ProcessPair.WARM_UP_TURN);
        }

        @Override
        public Map<String, Double> takeTurn() throws IOException, InterruptedException {
            return run(turn);
        }

        private Map<String, Double> run(Duration length) throws IOException, InterruptedException {
            try {
                return ProcessPair.askForTurn(launcher, ProcessPair.LEAD_IN, length);
            } catch (IOException failure) {
                throw new IOException(failure.getMessage() + launcher.errorOutput(), failure);
            }
        }

        /** Killed ranks would leave their shared memory behind. */
        @Override
        public void close() {
            launcher.awaitExit();
            launcher.close();
        }
    }
}
