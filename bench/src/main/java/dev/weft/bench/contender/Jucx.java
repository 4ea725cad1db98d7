package dev.weft.bench.contender;

import dev.weft.bench.model.Measurement;
import dev.weft.bench.model.Results;
import dev.weft.bench.model.Workload;
import dev.weft.bench.pipe.JucxPipe;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One JUCX program, on weft-jucx or on JUCX 1.18 with native UCX 1.22. */
public record Jucx(String name, boolean isNative) implements Contender {
    public static final Jucx ON_WEFT = new Jucx(Results.WEFT, false);
    public static final Jucx NATIVE = new Jucx("jucx", true);

    public static final String PING_PONG = "jucx_lat";
    public static final String ONE_WAY = "jucx_bw";

    @Override
    public boolean runs(Workload workload) {
        return List.of(PING_PONG, ONE_WAY).contains(workload.test());
    }

    @Override
    public Optional<String> lack() {
        return isNative ? new NativeUcx().lack() : Optional.empty();
    }

    @Override
    public Measurement measure(Workload workload, Rig rig) throws IOException, InterruptedException {
        Map<String, String> environment = new HashMap<>(workload.transport().environment());
        List<String> options = List.of();
        if (isNative) {
            // UCX must leave SIGSEGV to the JVM.
            environment.put("UCX_ERROR_SIGNALS", "");
            environment.put("LD_LIBRARY_PATH", NativeUcx.PREFIX.resolve("lib").toString());
            Path jar = rig.checkout().resolve("bench/target/rivals/jucx.jar");
            options = List.of("-cp", jar + File.pathSeparator + System.getProperty("java.class.path"));
        }
        String test = workload.isPingPong() ? Workload.PING_PONG : Workload.ONE_WAY;
        return new PipeRun(JucxPipe.class, options, environment)
                .measure(new Workload(workload.transport(), test, workload.size()), rig);
    }
}
