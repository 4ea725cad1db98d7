package dev.weft.bench.contender;

import dev.weft.bench.model.Measurement;
import dev.weft.bench.model.Results;
import dev.weft.bench.model.Workload;
import dev.weft.bench.scale.FirstMessage;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A new JVM that calls a running server. */
public final class ColdStart implements Contender {
    public static final String TEST = "first_message";

    @Override
    public String name() {
        return Results.WEFT;
    }

    @Override
    public boolean runs(Workload workload) {
        return workload.test().equals(TEST);
    }

    @Override
    public Measurement measure(Workload workload, Rig rig) throws IOException, InterruptedException {
        // The rivals' jars would be opened in the search for services.
        String path = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !entry.endsWith(".jar") || entry.matches(".*/weft-core[^/]*"))
                .collect(Collectors.joining(File.pathSeparator));
        List<String> options = List.of("-cp", path);
        int port = Rig.freePort();
        String output = rig.runPair(
                workload.transport().environment(),
                Java.command(options, FirstMessage.class, String.valueOf(port)),
                port,
                () -> Java.command(
                        options, FirstMessage.class, String.valueOf(port), String.valueOf(System.nanoTime())));
        return Java.figures(output, 1).getFirst();
    }
}
