package dev.weft.cli;

import dev.weft.Config;
import dev.weft.WeftException;
import dev.weft.cli.check.CheckCommand;
import dev.weft.cli.info.InfoCommand;
import dev.weft.cli.perftest.PerftestCommand;
import dev.weft.cli.run.RunCommand;
import dev.weft.cli.top.TopCommand;
import dev.weft.collectives.GroupException;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. It exits with 0 on success, 1 on a failure, and 2 on a command line that cannot be read. A failed rank passes its own status on. */
@Command(
        name = "weft",
        versionProvider = Version.class,
        synopsisSubcommandLabel = "COMMAND",
        description = "Tools for Weft, which is UCX in pure Java.")
public final class Main {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    private Main() {}

    public static void main(String[] arguments) {
        System.exit(run(
                new PrintWriter(System.out, true, System.out.charset()),
                new PrintWriter(System.err, true, System.err.charset()),
                arguments));
    }

    /** Runs a command line, and returns its exit status. */
    public static int run(PrintWriter out, PrintWriter err, String... arguments) {
        CommandLine commands = new CommandLine(new Main())
                .addSubcommand(new PerftestCommand(out, err))
                .addSubcommand(new CommandLine(new RunCommand(err)).setStopAtPositional(true))
                .addSubcommand(new CheckCommand(out))
                .addSubcommand(new InfoCommand(out))
                .addSubcommand(new TopCommand(out))
                .addSubcommand(new SecretCommand(out));
        int status = configure(commands)
                .setOut(out)
                .setErr(err)
                .setParameterExceptionHandler((exception, _) -> reportUsage(exception))
                .setExecutionExceptionHandler((exception, command, _) -> reportFailure(exception, command))
                .execute(arguments.length == 0 ? new String[] {"--help"} : arguments);
        out.flush();
        err.flush();
        return status;
    }

    /** Makes a parser behave as UCX's tools do, where a later option overrides an earlier one. */
    public static CommandLine configure(CommandLine parser) {
        return parser.setOverwrittenOptionsAllowed(true).setExpandAtFiles(false).setUsageHelpWidth(110);
    }

    /** Returns what is wrong with an option, with this program's own message if it has one. */
    public static String explain(ParameterException exception) {
        return String.valueOf((exception.getCause() instanceof Failure own ? own : exception).getMessage());
    }

    /**
     * Returns the settings for a command whose peers are all on this host: loopback, unless devices are named. Someone who
     * has chosen the transports may use the RDMA ports too, which have no loopback device.
     */
    public static Config localConfig() {
        return localConfig(Config.fromEnvironment());
    }

    /** As {@link #localConfig()}, from the given settings. */
    public static Config localConfig(Config config) {
        if (config.given().containsKey("UCX_NET_DEVICES")) {
            return config;
        }
        return config.with("UCX_NET_DEVICES", config.given().containsKey("UCX_TLS") ? "lo" + rdmaPorts() : "lo");
    }

    /** Returns the names of the RDMA ports, each preceded by a comma. */
    private static String rdmaPorts() {
        StringBuilder names = new StringBuilder();
        for (File device : entries(new File("/sys/class/infiniband"))) {
            for (File port : entries(new File(device, "ports"))) {
                names.append(',').append(device.getName()).append(':').append(port.getName());
            }
        }
        return names.toString();
    }

    private static List<File> entries(File folder) {
        File[] entries = folder.listFiles();
        return entries == null ? List.of() : List.of(entries);
    }

    private static int reportUsage(ParameterException exception) {
        CommandLine command = exception.getCommandLine();
        String name = command.getCommandSpec().qualifiedName();
        command.getErr().println(name + ": " + explain(exception));
        UnmatchedArgumentException.printSuggestions(exception, command.getErr());
        command.getErr().println("See '" + name + " --help'.");
        return ExitCode.USAGE;
    }

    /** An error that the user can correct gets one line. Anything else is a bug, and keeps its stack trace. */
    private static int reportFailure(Exception exception, CommandLine command) throws Exception {
        if (!(exception instanceof Failure
                || exception instanceof WeftException
                || exception instanceof GroupException
                || exception instanceof IllegalArgumentException
                || exception instanceof IOException)) {
            throw exception;
        }
        command.getErr().println(command.getCommandSpec().qualifiedName() + ": " + exception.getMessage());
        return ExitCode.SOFTWARE;
    }
}
