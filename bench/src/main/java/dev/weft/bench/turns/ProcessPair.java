package dev.weft.bench.turns;

import dev.weft.bench.contender.Java;
import dev.weft.bench.contender.NettyProgram;
import dev.weft.bench.contender.Rig;
import dev.weft.bench.model.Workload;
import dev.weft.bench.traffic.Api;
import dev.weft.bench.traffic.ClientKind;
import dev.weft.bench.traffic.ClientMain;
import dev.weft.bench.traffic.CrowdMain;
import dev.weft.bench.traffic.ServerMain;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A contestant's client and server, with its crowd if it has one. Outside their turns they use no processor time. */
final class ProcessPair implements AutoCloseable {
    private static final List<String> JVM_OPTIONS = List.of(
            // Compiling in the background is a race, after which equal JVMs differ by a third in message rate.
            "-Xbatch",
            // It leaves the default receive budget at its full size.
            "-Xmx1g",
            // The JVM's own warnings must not pass for answers.
            "-Xlog:disable",
            "-Xlog:all=warning:stderr");

    /** Enough to wake both ends, and to bring their memory back into the caches. */
    private static final Duration LEAD_IN = Duration.ofMillis(5);

    private final Contestant contestant;
    private final Workload first;
    private final Rig rig;
    private final List<Participant> participants = new ArrayList<>();
    private final Participant server;
    private final Participant client;

    /** Starts the processes for workloads with the transport and API of this one, and does not wait for them. */
    ProcessPair(Contestant contestant, Workload first, Rig rig) throws IOException {
        this.contestant = contestant;
        this.first = first;
        this.rig = rig;
        server = start("server", ServerMain.class, String.valueOf(rig.serverProcessor()));
        client = start("client", ClientMain.class, String.valueOf(rig.clientProcessor()));
    }

    void admitCrowd() throws IOException, InterruptedException {
        if (contestant.isCrowded()) {
            String ports = port(ClientKind.IDLE) + " " + port(ClientKind.STALLED);
            server.ask("resume");
            start("crowd", CrowdMain.class).ask("join " + ports);
            server.ask("pause");
        }
    }

    /** Checks that the server has just the crowd that it should, so that losing it cannot pass for speed. */
    void checkCrowd() throws IOException, InterruptedException {
        String expected = contestant.isCrowded() ? CrowdMain.IDLE_CLIENTS + " " + CrowdMain.STALLED_CLIENTS : "0 0";
        String found = server.ask("census");
        if (!found.equals(expected)) {
            throw new IOException("the server's idle and stalled clients number " + found + ", not " + expected);
        }
    }

    /** Gives the client a new connection. */
    void prepare(Workload workload) throws IOException, InterruptedException {
        String words = String.join(" ", workload.toWords());
        server.ask("expect " + words);
        client.ask("connect " + port(ClientKind.HEALTHY) + " " + words);
    }

    /** Runs for a while, by the monotonic clock that all processes share. Returns the nanoseconds for each message. */
    double takeTurn(Duration length) throws IOException, InterruptedException {
        server.ask("resume");
        long start = System.nanoTime() + LEAD_IN.toNanos();
        String nanos = client.ask("turn " + start + " " + (start + length.toNanos()));
        server.ask("pause");
        return Double.parseDouble(nanos);
    }

    /** Leaves the processors to both JITs. */
    void startResting() throws IOException {
        server.tell("rest");
        client.tell("rest");
    }

    /** Waits for the JITs, and tells whether they had next to nothing to compile. */
    boolean finishResting() throws IOException, InterruptedException {
        boolean serverIsQuiet = Boolean.parseBoolean(server.answer());
        return Boolean.parseBoolean(client.answer()) && serverIsQuiet;
    }

    String complaints() throws IOException {
        StringBuilder text = new StringBuilder();
        for (Participant each : participants) {
            text.append(each.complaints());
        }
        return text.toString();
    }

    @Override
    public void close() {
        participants.forEach(Participant::close);
    }

    private String port(ClientKind kind) throws IOException, InterruptedException {
        return server.ask("port " + kind);
    }

    private Participant start(String role, Class<?> main, String... arguments) throws IOException {
        Api api = Api.of(first);
        List<String> options = new ArrayList<>(JVM_OPTIONS);
        options.addAll(List.of("-cp", contestant.classPath()));
        options.addAll(api == Api.NETTY ? NettyProgram.JVM_OPTIONS : List.of());
        List<String> command = Java.command(options, main, api.name());
        command.addAll(List.of(arguments));
        String name = contestant.name().replaceAll("\\W", "-") + "-" + role + ".log";
        Participant participant = new Participant(
                command, first.transport().environment(), rig.scratch().resolve(name));
        participants.add(participant);
        return participant;
    }
}
