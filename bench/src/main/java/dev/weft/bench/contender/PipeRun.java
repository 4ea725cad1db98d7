package dev.weft.bench.contender;

import dev.weft.bench.model.Measurement;
import dev.weft.bench.model.Workload;
import dev.weft.bench.pipe.End;
import dev.weft.bench.pipe.Pipe;
import dev.weft.bench.pipe.PipeMain;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Measures a Java library by running its {@link Pipe} in two JVMs.
 *
 * @param main {@link PipeMain}, or a program that takes the same arguments and prints the same figures
 * @param subject its first argument
 */
public record PipeRun(Class<?> main, String subject, List<String> jvmOptions, Map<String, String> environment) {
    public PipeRun(Class<? extends Pipe> pipe, List<String> jvmOptions, Map<String, String> environment) {
        this(PipeMain.class, pipe.getName(), jvmOptions, environment);
    }

    public Measurement measure(Workload workload, Rig rig) throws IOException, InterruptedException {
        int port = Rig.freePort();
        String output =
                rig.runPair(environment, command(workload, rig, port, true), port, command(workload, rig, port, false));
        return PipeMain.parse(output).orElseThrow(() -> new IOException("there is no figure in:\n" + output.indent(4)));
    }

    private List<String> command(Workload workload, Rig rig, int port, boolean server) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-cp", System.getProperty("java.class.path")));
        // These come last, so that they may replace the class path.
        command.addAll(jvmOptions);
        command.addAll(List.of(main.getName(), subject));
        int processor = server ? rig.serverProcessor() : rig.clientProcessor();
        command.addAll(new End(server, workload, port, processor, rig.seconds()).toArguments());
        return command;
    }
}
