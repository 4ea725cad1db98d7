package dev.weft.bench.contender;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Native UCX, driven by {@code src/main/c/ucx_peer.c}, which {@code bin/bench} compiles. */
public record NativeUcx(String name, Map<String, String> settings) implements Contender {
    static final Path PREFIX = Path.of(System.getProperty("weft.ucx", ""));

    private static final int LONGEST_COPIED = 8192;

    @Override
    public Instance start(Workload measured, Testbed testbed) throws IOException, InterruptedException {
        Path program = testbed.checkout().resolve("bench/target/ucx_peer");
        if (!Files.isExecutable(program)) {
            throw new IOException("this needs cc and UCX 1.22: run 'micromamba create -c conda-forge -p " + PREFIX
                    + " ucx=1.22.0', or set WEFT_UCX_1_22 to where it is installed");
        }
        Map<String, String> environment = new HashMap<>(settings);
        // UCX's warnings must not be read as answers.
        environment.put("UCX_LOG_FILE", "stderr");
        environment.putAll(bestTransports(measured));
        return new ProcessPair(
                name,
                new ProcessPair.Programs(List.of(program.toString()), null, environment, false, false, Striping.UCX),
                measured,
                testbed);
    }

    /** Returns the setting for the few operations that UCX's usual transports for shared memory serve badly. */
    static Map<String, String> bestTransports(Workload measured) {
        if (measured.transport() != Transport.SHM) {
            return Map.of();
        }
        if (measured.operation().equals("connect_op")) {
            // UCX connects through a listener only if it may use a network device as well.
            return Map.of("UCX_TLS", "sm,self,tcp");
        }
        // UCX would make a system call for cross-memory attach even where it has mapped the region, or for a few bytes.
        boolean needsAttach = measured.variants().contains("registered") && measured.size() > LONGEST_COPIED;
        return measured.operation().matches("(put|get)_.*") && !needsAttach ? Map.of("UCX_TLS", "mm,self") : Map.of();
    }
}
