package dev.weft.cli.check;

import dev.weft.Config;
import dev.weft.cli.Failure;
import dev.weft.cli.SecondJvm;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code check} command: works out which end this is, and connects to the other. */
@Command(
        name = "check",
        description = "Checks Weft between two hosts. It tries every operation and an abort on each transport and port,"
                + " measures them, and gives the cause and remedy of each failure. With WEFT_SECRET or"
                + " WEFT_SECRET_FILE, both ends need the secret.",
        footer = {
            "%nExamples:",
            "  weft check           wait for the other host",
            "  weft check HOST      be that other host, and print the report",
            "  weft check --pair    both ends on this host"
        })
public final class CheckCommand implements Callable<Integer> {
    private static final String CONNECT_BACK = "--connect-back";
    private static final int DEFAULT_PORT = 13_338;
    private static final int MAX_PORT = 65_535;
    private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");

    private final PrintWriter out;

    @Parameters(arity = "0..1", paramLabel = "HOST", description = "The host that waits. With none, be that host.")
    @Nullable
    String host;

    @Option(names = "--pair", description = "Run both ends here: on loopback, and on the RDMA ports if UCX_TLS is set.")
    boolean pair;

    @Option(names = CONNECT_BACK, hidden = true)
    boolean connectsBack;

    @Option(names = "-p", paramLabel = "PORT", description = "The port to meet on (13338); 0 lets the server pick one.")
    int port = DEFAULT_PORT;

    @Option(names = "--bind", paramLabel = "ADDRESS", description = "The address to wait on (0.0.0.0); :: is for IPv6.")
    String bind = "0.0.0.0";

    @Option(
            names = "--measure",
            paramLabel = "SECONDS",
            description = "The time for each measurement (1). With 0, a single message is timed.")
    double measure = 1;

    @Option(names = "--timeout", paramLabel = "SECONDS", description = "The deadline of each step (15).")
    double timeout = 15;

    @Option(names = "--seed", paramLabel = "NUMBER", description = "Repeat the bytes of the report with this seed.")
    long seed = new SplittableRandom().nextLong(Long.MAX_VALUE);

    /** Makes the command, with the writer for its report. */
    public CheckCommand(PrintWriter out) {
        this.out = out;
    }

    @Override
    public Integer call() throws IOException {
        if (pair && host != null) {
            throw new Failure("a host and --pair each say where the other end is; give only one");
        }
        if (port < 0 || port > MAX_PORT) {
            throw new Failure("-p must be from 0 to " + MAX_PORT + ", not " + port);
        }
        Timing timing = new Timing(seconds("--timeout", timeout, 0.1), seconds("--measure", measure, 0));
        if (connectsBack) {
            SecondJvm.receiveSecretProperties();
        }
        Config config = Config.fromEnvironment();
        boolean passed = connectsBack
                ? followParent(config, timing)
                : (pair || host != null) ? lead(config, timing) : serve(config, timing);
        return passed ? 0 : 1;
    }

    private static Duration seconds(String option, double value, double least) {
        if (Double.isNaN(value) || value < least || value > Timing.MAX_SECONDS) {
            throw new Failure(
                    option + " must be from " + least + " to " + Timing.MAX_SECONDS + " seconds, not " + value);
        }
        return Duration.ofMillis(Math.round(value * 1000));
    }

    private boolean lead(Config config, Timing timing) throws IOException {
        Report report = new Report(out, host == null ? "a second process on this host" : host + " port " + port, seed);
        try {
            if (host != null) {
                try (Control control = Control.connect(host, port, config, timing.step())) {
                    new Leader(control, config, timing, seed, report).lead();
                }
            } else {
                try (ControlPort listener = new ControlPort(new InetSocketAddress(LOOPBACK, 0), config);
                        SecondJvm jvm = new SecondJvm(List.of(
                                "check", CONNECT_BACK, "-p=" + listener.address.getPort(), "--timeout=" + timeout));
                        Control control = jvm.awaitConnection(listener::accept)) {
                    new Leader(control, config, timing, seed, report).lead();
                }
            }
        } catch (ControlException e) {
            if (!report.hasHost()) {
                report.host("Here", Host.describe(config));
            }
            report.failure(e);
        }
        report.finish();
        return report.hasPassed();
    }

    private boolean followParent(Config config, Timing timing) {
        try (Control control = Control.connect(LOOPBACK.getHostAddress(), port, config, timing.step())) {
            Greeting.exchange(control, timing.betweenTrials());
            return Follower.follow(control, config, timing.betweenTrials(), new Bytes());
        }
    }

    /** Serves one check. A visitor that is not weft check does not count. */
    private boolean serve(Config config, Timing timing) throws IOException {
        try (ControlPort listener = new ControlPort(new InetSocketAddress(InetAddress.getByName(bind), port), config)) {
            invite(listener.address, config);
            while (true) {
                try (Control control = listener.accept(Duration.ofHours(1))) {
                    if (control != null && greets(control, timing)) {
                        boolean passed = Follower.follow(control, config, timing.betweenTrials(), new Bytes());
                        out.println((passed ? "All checks passed." : "Some checks failed.")
                                + " The other host has the report.");
                        return passed;
                    }
                }
            }
        }
    }

    private boolean greets(Control control, Timing timing) {
        try {
            Greeting.exchange(control, timing.step());
            out.println("Checking...");
            return true;
        } catch (ControlException e) {
            out.println("Still waiting, because " + e.getMessage());
            return false;
        } finally {
            out.flush();
        }
    }

    private void invite(InetSocketAddress listening, Config config) {
        InetAddress bound = listening.getAddress();
        List<InetAddress> addresses = Host.addresses().stream()
                .filter(address ->
                        bound.isAnyLocalAddress() && !address.isLoopbackAddress() && !address.isLinkLocalAddress())
                .filter(address -> (address instanceof Inet6Address) == (bound instanceof Inet6Address))
                .toList();
        out.println("Waiting on port " + listening.getPort() + ". On the other host"
                + (config.isSecured() ? ", with the same secret," : "") + " run"
                + (addresses.size() > 1 ? " one of:" : ":"));
        String option = listening.getPort() == DEFAULT_PORT ? "" : " -p " + listening.getPort();
        for (InetAddress address :
                addresses.isEmpty() ? List.of(bound.isAnyLocalAddress() ? LOOPBACK : bound) : addresses) {
            out.println("  weft check " + address.getHostAddress().replaceFirst("%.*", "") + option);
        }
        out.flush();
    }
}
