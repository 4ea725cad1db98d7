package dev.weft.bench.contender;

import dev.weft.bench.peer.CrowdMain;
import dev.weft.bench.peer.MptcpLibrary;
import dev.weft.bench.peer.Traffic;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A client and a server that take the commands of {@link dev.weft.bench.peer.PeerMain}, and perhaps a crowd. */
final class ProcessPair implements Instance {
    /** Each turn starts with this much untimed traffic, which wakes both ends and refills their caches. */
    static final Duration LEAD_IN = Duration.ofMillis(3);

    /** Across links it must also reopen the congestion windows, which shrink while the other contenders send. */
    private static final Duration LEAD_IN_ACROSS_LINKS = Duration.ofMillis(150);

    static final Duration WARM_UP_TURN = Duration.ofMillis(15);

    /** Rarely used methods go on being compiled for many seconds, so a turn counts as quiet up to this much. */
    private static final long QUIET_COMPILE_MILLIS = 3;

    private static final int MOST_ATTEMPTS = 8;

    /** C2 compiles a method only after thousands of calls, so with long messages a quiet JIT may just not have begun. */
    private static final long WARM_UP_MESSAGES = 16_000;

    /** With messages that are too long for that, code that runs once for each hardly matters. */
    private static final int ENOUGH_WARM_UP_TURNS = 100;

    /**
     * @param peer the command of both ends, without its role and traffic
     * @param crowd the command of the server's crowd, if it has one
     * @param letsClientExit whether the client has work to do at its exit, and so must not be killed
     * @param isSecured whether the two ends must finish a handshake in time
     * @param striping how it uses the links, if the transport has any
     */
    record Programs(
            List<String> peer,
            @Nullable List<String> crowd,
            Map<String, String> environment,
            boolean letsClientExit,
            boolean isSecured,
            Striping striping) {}

    private final String name;
    private final Programs programs;
    private final Map<String, String> environment;
    private final Testbed testbed;
    private final Duration turn;
    private final List<ChildProcess> processes = new ArrayList<>();
    private final @Nullable LinkedHosts hosts;
    private final ChildProcess server;
    private final ChildProcess client;
    private long compileMillis;
    private boolean isWarm;
    private double warmUpMessages;
    private int warmUpTurns;

    ProcessPair(String name, Programs programs, Workload measured, Testbed testbed)
            throws IOException, InterruptedException {
        this.name = name;
        this.programs = programs;
        this.testbed = testbed;
        turn = measured.turns().length();
        environment = new HashMap<>(measured.transport().environment());
        environment.putAll(programs.environment());
        Traffic traffic = Traffic.of(measured.operation(), measured.size(), measured.variants());
        List<ShapedLink> links = measured.transport().links();
        hosts = links.isEmpty() ? null : LinkedHosts.create(name, links, programs.striping(), testbed);
        if (hosts != null) {
            environment.put(MptcpLibrary.SERVER_VARIABLE, LinkedHosts.serverAddress());
        }
        server = startPeer("server", hosts == null ? null : hosts.server, testbed.serverProcessor(), traffic);
        client = startPeer("client", hosts == null ? null : hosts.client, testbed.clientProcessor(), traffic);
    }

    @Override
    public void connect() throws IOException, InterruptedException {
        try {
            if (programs.crowd() != null) {
                String ports = server.ask("crowd-ports");
                server.ask("resume");
                start("crowd", programs.crowd()).ask("join " + ports);
                server.ask("pause");
            }
            String serverAddress = server.ask("address");
            server.tell("connect " + client.ask("address"));
            client.ask("connect " + serverAddress);
            server.answer();
        } catch (IOException failure) {
            throw withErrorOutput(failure);
        }
        if (programs.isSecured()) {
            // The handshake's deadline could pass while the other contender warms up.
            run(WARM_UP_TURN);
        }
        if (hosts != null) {
            // The links set the speed, so what is left to compile does not matter.
            isWarm = true;
            if (programs.striping().warmUp.isPositive()) {
                run(programs.striping().warmUp);
            }
        }
    }

    @Override
    public boolean takeWarmUpTurn() throws IOException, InterruptedException {
        // A program without a JIT is warm after one turn.
        if (isWarm) {
            return true;
        }
        double messages = run(WARM_UP_TURN).getOrDefault("messages", 0.0);
        warmUpMessages += messages;
        boolean isWorthWaiting =
                ++warmUpTurns < ENOUGH_WARM_UP_TURNS && messages * ENOUGH_WARM_UP_TURNS > WARM_UP_MESSAGES / 4.0;
        boolean isQuiet = !hasCompiled() && (warmUpMessages >= WARM_UP_MESSAGES || !isWorthWaiting);
        isWarm = compileMillis == 0;
        return isQuiet;
    }

    /** A turn in which either JVM stopped to compile is taken again. */
    @Override
    public Map<String, Double> takeTurn() throws IOException, InterruptedException {
        for (int attempt = 1; ; attempt++) {
            Map<String, Double> figures = run(turn);
            if (isWarm || !hasCompiled() || attempt == MOST_ATTEMPTS) {
                checkCrowd();
                return figures;
            }
        }
    }

    @Override
    public void close() {
        if (programs.letsClientExit()) {
            client.awaitExit();
        }
        processes.forEach(ChildProcess::close);
        if (hosts != null) {
            hosts.close();
        }
    }

    private Map<String, Double> run(Duration length) throws IOException, InterruptedException {
        try {
            long before = server.processorNanos() + client.processorNanos();
            server.ask("resume");
            Duration leadIn = hosts == null ? LEAD_IN : LEAD_IN_ACROSS_LINKS;
            Map<String, Double> figures = askForTurn(client, leadIn, length);
            server.ask("pause");
            long spent = server.processorNanos() + client.processorNanos() - before;
            if (hosts != null) {
                // The answer to a flow is as long as its messages, and crosses links that have been idle in that
                // direction.
                double nanos =
                        Double.parseDouble(server.ask("flow-end")) - Objects.requireNonNull(figures.get("start"));
                figures.put(TIME, nanos / (Objects.requireNonNull(figures.get("timed")) - 1));
            }
            figures.put(PROCESSOR_TIME, (double) spent / figures.getOrDefault("messages", 1.0));
            return figures;
        } catch (IOException failure) {
            throw withErrorOutput(failure);
        }
    }

    /** Returns the figures that the client answers with. */
    static Map<String, Double> askForTurn(ChildProcess client, Duration leadIn, Duration length)
            throws IOException, InterruptedException {
        String answer = client.ask("turn " + leadIn.toNanos() + " " + length.toNanos());
        Map<String, Double> figures = new HashMap<>();
        for (String figure : answer.split(" ", -1)) {
            String[] nameAndValue = figure.split("=", 2);
            figures.put(nameAndValue[0], Double.valueOf(nameAndValue[1]));
        }
        return figures;
    }

    /** Tells whether either end has spent time compiling since the last call. */
    private boolean hasCompiled() throws IOException, InterruptedException {
        long before = compileMillis;
        compileMillis = Long.parseLong(server.ask("compile-time")) + Long.parseLong(client.ask("compile-time"));
        return compileMillis - before > QUIET_COMPILE_MILLIS;
    }

    /** A server that had lost its crowd would be faster, and the case would pass for the wrong reason. */
    private void checkCrowd() throws IOException, InterruptedException {
        if (programs.crowd() != null) {
            String expected = CrowdMain.IDLE_CLIENTS + " " + CrowdMain.STALLED_CLIENTS;
            String found = server.ask("crowd-count");
            if (!found.equals(expected)) {
                throw withErrorOutput(
                        new IOException("the server's idle and stalled clients number " + found + ", not " + expected));
            }
        }
    }

    private IOException withErrorOutput(IOException failure) throws IOException {
        StringBuilder message = new StringBuilder(String.valueOf(failure.getMessage()));
        for (ChildProcess each : processes) {
            message.append(each.errorOutput());
        }
        return new IOException(message.toString(), failure);
    }

    private ChildProcess startPeer(String role, @Nullable Host host, int processor, Traffic traffic)
            throws IOException {
        List<String> command = new ArrayList<>(host == null ? List.of() : host.entry());
        command.addAll(programs.peer());
        command.addAll(List.of(role, String.valueOf(processor)));
        command.addAll(traffic.toArguments());
        return start(role, command);
    }

    private ChildProcess start(String role, List<String> command) throws IOException {
        ChildProcess process = new ChildProcess(name + " " + role, command, environment, testbed);
        processes.add(process);
        return process;
    }
}
