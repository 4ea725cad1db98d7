package dev.weft.cli.run;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code run} command. Its parser must stop at the program, whose options are its own. */
@Command(
        name = "run",
        customSynopsis = "weft run -n COUNT [OPTIONS] PROGRAM [ARGUMENT...]",
        description = "Starts the ranks of a program on this machine, labels their output, and stops them all when one"
                + " fails. Rank 0 gets the standard input.",
        footer = {
            "%nExamples:",
            "  weft run -n 4 Train.java data.csv          a source file, with Weft on its class path",
            "  weft run -n 4 -cp classes com.acme.Train   a class",
            "  weft run -n 2 -c 0,1 ./train.sh            any command, pinned"
        })
public final class RunCommand implements Callable<Integer> {
    private final PrintWriter err;

    @Option(names = "-n", required = true, paramLabel = "COUNT", description = "The number of ranks.")
    int ranks;

    @Option(
            names = {"-cp", "--class-path"},
            paramLabel = "PATH",
            description = "More for a Java program's class path. PROGRAM may then be a class name.")
    @Nullable
    String classPath;

    @Option(
            names = "-c",
            paramLabel = "CPU",
            split = ",",
            description = "Pin the ranks. Each gets an even share of the list, in order.")
    List<Integer> processors = new ArrayList<>();

    @Option(names = "--keep-going", description = "Let the other ranks go on when one fails.")
    boolean keepsGoing;

    @Parameters(
            arity = "1..*",
            paramLabel = "PROGRAM",
            description = "A .java file, a .jar, a class or any command, and then its arguments.")
    List<String> words = new ArrayList<>();

    /** Makes the command, with the writer for its own messages. The ranks' bytes go to this process's standard streams. */
    public RunCommand(PrintWriter err) {
        this.err = err;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Launcher.checkCount("-n", ranks);
        Launcher.Job job = new Launcher.Job(RankCommand.of(words, classPath), ranks, processors, keepsGoing, true);
        return Launcher.run(job, message -> err.println("weft run: " + message));
    }
}
