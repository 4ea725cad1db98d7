package dev.weft.cli.perftest;

import dev.weft.Config;
import dev.weft.cli.Failure;
import dev.weft.cli.Jvms;
import dev.weft.cli.Main;
import dev.weft.cli.Pinning;
import dev.weft.cli.SecondJvm;
import dev.weft.cli.run.Launcher;
import dev.weft.collectives.Bootstrap;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.Spec;

/** The {@code perftest} command: works out which end this is, and connects to the other. */
@CommandLine.Command(
        name = "perftest",
        abbreviateSynopsis = true,
        description = "Measures latency, message rate and bandwidth, as ucx_perftest does. The other end may be"
                + " ucx_perftest 1.22. Choose transports with UCX_TLS and UCX_NET_DEVICES. With WEFT_SECRET or"
                + " WEFT_SECRET_FILE, both ends must be Weft and have the secret.",
        footer = {
            "%nExamples:",
            "  weft perftest --pair                       a short table for this host",
            "  weft perftest --pair -t tag_bw -s 65536    one test, both ends on this host",
            "  weft perftest --ranks 4 -t allreduce       a collective test on this host",
            "  weft perftest                              wait for a client",
            "  weft perftest HOST -t tag_lat              be that client"
        })
public final class PerftestCommand implements Callable<Integer> {
    private static final int MAX_PORT = 65_535;

    private final PrintWriter out;
    private final PrintWriter err;
    private final Parameters parameters = new Parameters();

    @CommandLine.Parameters(arity = "0..1", paramLabel = "HOST", description = "The server. With none, be the server.")
    @Nullable
    String host;

    @Mixin
    TestOptions testOptions = new TestOptions(parameters);

    @Option(names = "--pair", description = "Start the server too, on loopback. With no -t or -b, print a short table.")
    boolean pair;

    @Option(names = LocalServer.CONNECT_BACK, hidden = true)
    boolean connectsBack;

    @Option(
            names = "--ranks",
            paramLabel = "COUNT",
            description = "Start this many ranks for a collective test. Leave it out under mpirun, srun or torchrun.")
    @Nullable
    Integer ranks;

    @Option(names = CollectiveSession.LAUNCHED_BY, hidden = true)
    @Nullable
    Long launcher;

    @Spec
    @Nullable
    CommandSpec spec;

    @Option(names = "-p", paramLabel = "PORT", description = "The server's port (13337); 0 lets it pick one.")
    int port = 13_337;

    @Option(names = "-6", description = "Meet over IPv6.")
    boolean ipv6;

    @Option(
            names = "-c",
            paramLabel = "CPU",
            split = ",",
            description = "Pin the measuring threads. With --pair, the server gets the second half of the list."
                    + " With --ranks, each gets an even share.")
    List<Integer> processors = new ArrayList<>();

    @Option(
            names = "-b",
            paramLabel = "FILE",
            description = "Run a batch file, whose lines are a name and options. Both ends need it. Several multiply.")
    List<Path> batchPaths = new ArrayList<>();

    @Option(names = "-f", description = "Print only the final figures.")
    boolean finalOnly;

    @Option(names = "-v", description = "Print CSV.")
    boolean csv;

    @Option(names = "-N", description = "Print thousands separators.")
    boolean groupsDigits;

    /** Makes the command, with the writers for its figures and for its diagnostics. */
    public PerftestCommand(PrintWriter out, PrintWriter err) {
        this.out = out;
        this.err = err;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        // Rejects a wrong processor now, before a peer is kept waiting.
        Pinning.run(processors, () -> {});
        Optional<Collective> collective = Collective.named(parameters.test);
        if (collective.isPresent()) {
            return runCollective(collective.get());
        }
        if (ranks != null) {
            throw new Failure("--ranks needs -t with one of " + String.join(", ", Collective.names()));
        }
        boolean loopback = parameters.has(Flag.LOOPBACK);
        if ((pair && loopback) || (host != null && (pair || loopback))) {
            throw new Failure("a host, --pair and -l each say where the other end is; give only one");
        }
        if (port < 0 || port > MAX_PORT) {
            throw new Failure("-p must be from 0 to " + MAX_PORT + ", not " + port);
        }
        List<BatchFile> files = batchPaths.stream().map(BatchFile::read).toList();
        if (connectsBack) {
            SecondJvm.receiveSecretProperties();
        }
        Config config = pair || connectsBack || loopback ? Main.localConfig() : Config.fromEnvironment();
        if (host != null && connectsBack) {
            return serveParent(host, config, files);
        }
        if (host == null && !pair && !loopback) {
            try (SocketControl control = ControlSockets.accept(port, ipv6, config, out)) {
                serve(control, control.limitToLoopback(config), files, err);
            }
        } else {
            lead(config, files);
        }
        return 0;
    }

    private int runCollective(Collective test) throws IOException, InterruptedException {
        ParseResult given = Objects.requireNonNull(spec).commandLine().getParseResult();
        CollectiveOptions.check(test, parameters, given);
        if (launcher != null) {
            CollectiveSession.endWith(launcher);
        } else if (ranks != null) {
            return launch(ranks, given.originalArgs());
        }
        Bootstrap bootstrap = Bootstrap.fromEnvironment();
        if (launcher == null && bootstrap.size() == 1) {
            throw new Failure(
                    test.label() + " needs ranks; give --ranks, or start several under mpirun, srun or torchrun");
        }
        if (launcher == null && !processors.isEmpty()) {
            throw new Failure("-c needs --ranks; have the launcher that starts the ranks pin them");
        }
        if (test == Collective.BARRIER) {
            parameters.sizes = List.of(0L);
        }
        new CollectiveSession(test, parameters, bootstrap, newReport(List.of())).run(processors);
        return 0;
    }

    /** The ranks get this command line. They pin their own measuring threads, which leaves the JIT's free. */
    private int launch(int count, List<String> arguments) throws IOException, InterruptedException {
        Launcher.checkCount("--ranks", count);
        List<String> command = new ArrayList<>(Jvms.weft());
        command.addAll(List.of(
                "perftest",
                CollectiveSession.LAUNCHED_BY + "=" + ProcessHandle.current().pid()));
        command.addAll(arguments.subList(arguments.indexOf("perftest") + 1, arguments.size()));
        return Launcher.run(
                new Launcher.Job(command, count, List.of(), false, false),
                message -> err.println("weft perftest: " + message));
    }

    private void lead(Config config, List<BatchFile> files) throws IOException {
        List<Case> cases = plan(parameters, files);
        Report report = newReport(files);
        if (pair) {
            int half = Math.ceilDiv(processors.size(), 2);
            InetAddress loopback = InetAddress.ofLiteral(ipv6 ? "::1" : "127.0.0.1");
            try (LocalServer localServer = new LocalServer(
                            loopback, config, serverOptions(processors.subList(half, processors.size())));
                    SocketControl control = localServer.accept()) {
                control.sendParameters(parameters);
                Pinning.run(
                        processors.subList(0, half),
                        () -> new CaseRunner(config, Role.CLIENT, control, report, err).run(cases));
            }
        } else if (host != null) {
            try (SocketControl control = ControlSockets.connect(host, port, ipv6, config)) {
                control.sendParameters(parameters);
                Config confined = control.limitToLoopback(config);
                Pinning.run(processors, () -> new CaseRunner(confined, Role.CLIENT, control, report, err).run(cases));
            }
        } else {
            Pinning.run(
                    processors, () -> new CaseRunner(config, Role.LOOPBACK, Control.LOOPBACK, report, err).run(cases));
        }
    }

    private void serve(SocketControl control, Config config, List<BatchFile> files, PrintWriter diagnostics) {
        Parameters asked = control.receiveParameters();
        if (parameters.has(Flag.VERIFY) && !asked.has(Flag.VERIFY)) {
            throw new Failure("the client chooses the test, so it must be Weft and be given --verify");
        }
        if (asked.test.isEmpty() && files.isEmpty() && !connectsBack) {
            throw new Failure("the client named no test; if it runs batch files, give the server the same with -b");
        }
        if (parameters.has(Flag.PEER_ERROR_MODE)) {
            asked.flags.add(Flag.PEER_ERROR_MODE);
        }
        asked.buffers = parameters.buffers;
        List<Case> cases = plan(asked, files);
        Pinning.run(
                processors,
                () -> new CaseRunner(config, Role.SERVER, control, new ServerReport(out), diagnostics).run(cases));
    }

    /** The server of {@code --pair} shares the client's terminal, so it prints only what the client cannot know. */
    private int serveParent(String parent, Config config, List<BatchFile> files) throws IOException {
        try (SocketControl control = ControlSockets.connect(parent, port, false, config)) {
            serve(control, config, files, new PrintWriter(Writer.nullWriter()));
            return 0;
        } catch (PeerGoneException e) {
            return 1;
        }
    }

    private List<Case> plan(Parameters common, List<BatchFile> files) {
        List<Case> cases = isSummary(common, files) ? SummaryReport.cases(common) : BatchFile.expand(common, files);
        CaseRunner.checkPlan(cases);
        return cases;
    }

    private boolean isSummary(Parameters common, List<BatchFile> files) {
        return (pair || connectsBack) && common.test.isEmpty() && files.isEmpty();
    }

    private Report newReport(List<BatchFile> files) {
        boolean summary = isSummary(parameters, files);
        if (csv) {
            List<String> headings = summary
                    ? List.of("test")
                    : files.stream()
                            .map(file -> String.valueOf(file.path().getFileName()))
                            .toList();
            return new CsvReport(out, headings, parameters.percentile, finalOnly || summary);
        }
        return summary ? new SummaryReport(out) : new TableReport(out, parameters, finalOnly, groupsDigits);
    }

    private List<String> serverOptions(List<Integer> itsProcessors) {
        List<String> options = new ArrayList<>(List.of("--buffers", parameters.buffers));
        batchPaths.forEach(
                path -> options.addAll(List.of("-b", path.toAbsolutePath().toString())));
        if (!itsProcessors.isEmpty()) {
            options.addAll(
                    List.of("-c", itsProcessors.stream().map(String::valueOf).collect(Collectors.joining(","))));
        }
        return options;
    }
}
