package dev.weft.cli.perftest;

import dev.weft.Access;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.EndpointOptions;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.Worker;
import dev.weft.cli.Failure;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * One test, in ucx_perftest's steps.
 *
 * <pre>
 * exchange introductions; connect; exchange a status; flush
 * rounds to warm up; the measured round
 * barrier; close; barrier
 *
 * round = barrier; iterations; flush; barrier; barrier
 * </pre>
 */
final class Session {
    static final Duration CONTROL_NAP = Duration.ofMillis(1);

    /** A barrier spins this long before it naps, so that the two ends start a round together. */
    private static final Duration CONTROL_SPIN = Duration.ofMillis(3);

    private static final Duration INTRODUCTION_TIMEOUT = Duration.ofSeconds(60);

    private final Context context;
    private final Buffers buffers;
    private final Parameters parameters;
    private final Role role;
    private final Control control;
    private final Crew crew = new Crew();
    private final List<Worker> workers = new ArrayList<>();
    private final List<Region> regions = new ArrayList<>();
    private final List<Line> lines = new ArrayList<>();
    private final List<Runner> runners = new ArrayList<>();
    private boolean weftPeer;

    /** The caller closes the context, and after it the arena. */
    Session(Context context, Arena arena, Parameters parameters, Role role, Control control) {
        this.context = context;
        buffers = new Buffers(parameters.buffers, context, arena);
        this.parameters = parameters;
        this.role = role;
        this.control = control;
    }

    /** Connects each thread to its opposite, and returns the lanes in use. */
    List<String> connect() {
        List<Introduction> peers = meet();
        EndpointOptions options = EndpointOptions.DEFAULT.withPeerErrorMode(parameters.has(Flag.PEER_ERROR_MODE));
        for (int index = 0; index < parameters.threads; index++) {
            Worker worker = workers.get(index);
            Endpoint endpoint = worker.connect(peers.get(index).worker(), options);
            lines.add(new Line(worker, endpoint, parameters.sleeps, this::checkRun));
        }
        byte[] status = control.exchange(new byte[1], this::serve);
        if (status.length != 1 || status[0] != 0) {
            throw new Failure("the other end could not connect to this one");
        }
        for (Line line : lines) {
            Request flush = line.endpoint.flush();
            awaitServing(flush);
            line.await(flush);
        }
        for (int index = 0; index < parameters.threads; index++) {
            runners.add(new Runner(newTraffic(index, peers.get(index)), parameters, role));
        }
        return lines.getFirst().endpoint.lanes();
    }

    /** Warms up and measures. Returns each thread's result, and meanwhile reports by thread every second. */
    List<Result> measure(BiConsumer<Integer, Result> interim) {
        WarmUp warmUp = new WarmUp(parameters, this::timeRound, message -> control.exchange(message, this::serve));
        return round(warmUp.run(weftPeer), interim);
    }

    /** From here on the peer may close first, so an endpoint's end is no failure. */
    void disconnect() {
        control.barrier(this::progress);
        // With -e, ucx_perftest exits if our close overtakes its own. So it goes first, and we end with the context.
        if (weftPeer) {
            lines.stream().map(line -> line.endpoint.close()).toList().forEach(this::awaitServing);
        }
        control.barrier(this::progress);
    }

    private List<Introduction> meet() {
        List<Introduction> own = new ArrayList<>();
        for (int index = 0; index < parameters.threads; index++) {
            own.add(newWorker());
        }
        byte[] answer;
        try {
            answer = control.exchange(Introduction.encode(own), this::awaitIntroduction);
        } catch (PeerGone e) {
            throw role == Role.CLIENT
                    ? new Failure(
                            "the server left before the test began, so see its output; "
                                    + ParameterBlock.RELEASE_ADVICE,
                            e)
                    : e;
        }
        List<Introduction> peers = Introduction.decode(answer, parameters.threads);
        weftPeer = peers.getFirst().isWeft();
        if (weftPeer && peers.getFirst().mark() != Introduction.mark(parameters)) {
            throw new Failure("the two ends are about to run different tests; give both the same batch files");
        }
        if (!weftPeer && parameters.has(Flag.VERIFY)) {
            throw new Failure("--verify needs Weft at both ends, because ucx_perftest sends no pattern");
        }
        return peers;
    }

    private Introduction newWorker() {
        Worker worker = context.newWorker();
        workers.add(worker);
        long mark = Introduction.mark(parameters);
        if (!parameters.kind().command.isOneSided()) {
            return new Introduction(worker.address(), mark, 0, new byte[0]);
        }
        Region region = context.allocate(OneSidedTraffic.regionLength(parameters), Access.ALL);
        regions.add(region);
        return new Introduction(worker.address(), mark, region.address(), region.key());
    }

    private Traffic newTraffic(int index, Introduction peer) {
        Line line = lines.get(index);
        Command command = parameters.kind().command;
        if (!command.isOneSided()) {
            return switch (command) {
                case ACTIVE -> new ActiveTraffic(line, parameters, buffers, role);
                case STREAM -> new StreamTraffic(line, parameters, buffers, weftPeer);
                default -> new TagTraffic(line, parameters, buffers);
            };
        }
        MemorySegment target = regions.get(index).memory();
        RemoteRegion remote =
                line.endpoint.remoteRegion(peer.key(), peer.bufferAddress(), OneSidedTraffic.regionLength(parameters));
        return switch (command) {
            case PUT -> new PutTraffic(line, parameters, buffers, target, remote);
            case GET -> new GetTraffic(line, parameters, buffers, target, remote);
            default -> new AtomicTraffic(line, parameters, buffers, target, remote);
        };
    }

    private double timeRound(long iterations) {
        Result result = round(iterations, (_, _) -> {}).getFirst();
        // The target of one-sided operations counts none, and leaves the pace to its peer.
        return result.iterations() == 0
                ? 0
                : result.overallNanos() * (parameters.kind().isPingPong() ? 2 : 1);
    }

    private List<Result> round(long iterations, BiConsumer<Integer, Result> interim) {
        Result[] results = new Result[runners.size()];
        runners.forEach(Runner::prepare);
        control.barrier(this::serve);
        crew.run(
                lines,
                index -> results[index] = runners.get(index).run(iterations, soFar -> interim.accept(index, soFar)));
        control.barrier(this::serve);
        control.barrier(this::serve);
        return List.of(results);
    }

    private void checkRun() {
        crew.check();
        control.checkPeer();
    }

    /** Serves all workers meanwhile, since the peer may be waiting for another of them. */
    private void awaitServing(Request request) {
        while (!request.isDone()) {
            control.checkPeer();
            progress(Long.MAX_VALUE);
        }
    }

    private void awaitIntroduction(long waitedNanos) {
        if (waitedNanos > INTRODUCTION_TIMEOUT.toNanos()) {
            throw new Failure("the other end has not begun the test after " + INTRODUCTION_TIMEOUT.toSeconds() + " s; "
                    + ParameterBlock.RELEASE_ADVICE);
        }
        progress(waitedNanos);
    }

    private void serve(long waitedNanos) {
        lines.forEach(Line::checkEndpoint);
        progress(waitedNanos);
    }

    private void progress(long waitedNanos) {
        int work = 0;
        for (Worker worker : workers) {
            work += worker.progress();
        }
        if (work > 0) {
            return;
        }
        if (waitedNanos < CONTROL_SPIN.toNanos()) {
            Thread.onSpinWait();
        } else {
            workers.getFirst().awaitProgress(CONTROL_NAP);
        }
    }
}
