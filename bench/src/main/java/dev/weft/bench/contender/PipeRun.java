package dev.weft.bench.contender;

import dev.weft.bench.model.Measurement;
import dev.weft.bench.model.Workload;
import dev.weft.bench.pipe.End;
import dev.weft.bench.pipe.Pipe;
import dev.weft.bench.pipe.PipeMain;
import java.io.IOException;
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
        return measure(List.of(workload), rig).getFirst();
    }

    /** Runs the workloads one after another, in one pair of JVMs. */
    public List<Measurement> measure(List<Workload> workloads, Rig rig) throws IOException, InterruptedException {
        int port = Rig.freePort();
        String output = rig.runPair(
                environment, command(workloads, rig, port, true), port, () -> command(workloads, rig, port, false));
        return Java.figures(output, workloads.size());
    }

    private List<String> command(List<Workload> workloads, Rig rig, int port, boolean server) {
        List<String> command = Java.command(jvmOptions, main, subject);
        int processor = server ? rig.serverProcessor() : rig.clientProcessor();
        for (Workload workload : workloads) {
            command.addAll(new End(server, workload, port, processor, rig.seconds()).toArguments());
        }
        return command;
    }
}
