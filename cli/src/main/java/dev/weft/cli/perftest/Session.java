package dev.weft.cli.perftest;

import dev.weft.Access;
import dev.weft.Config;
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
 * exchange addresses; connect; exchange a status; flush
 * rounds to warm up; the measured round
 * barrier; close; barrier
 *
 * round = barrier; iterations; flush; barrier; barrier
 * </pre>
 */
final class Session {
    static final Duration CONTROL_SLEEP = Duration.ofMillis(1);

    /** A barrier spins this long before it sleeps, so that the two ends start a round together. */
    private static final Duration CONTROL_SPIN = Duration.ofMillis(3);

    private static final Duration PEER_INFO_TIMEOUT = Duration.ofSeconds(60);

    private final Config config;
    private final Context context;
    private final Buffers buffers;
    private final Parameters parameters;
    private final Role role;
    private final Control control;
    private final WorkerThreads threads = new WorkerThreads();
    private final List<Worker> workers = new ArrayList<>();
    private final List<Region> regions = new ArrayList<>();
    private final List<Connection> connections = new ArrayList<>();
    private final List<Runner> runners = new ArrayList<>();
    private final boolean resumes;
    private boolean weftPeer;

    /** The caller closes the context, and after it the arena. */
    Session(Config config, Context context, Arena arena, Parameters parameters, Role role, Control control) {
        this.config = config;
        resumes = !config.get("WEFT_RESUME_TIMEOUT").equals("0");
        this.context = context;
        buffers = new Buffers(parameters.buffers, context, arena);
        this.parameters = parameters;
        this.role = role;
        this.control = control;
    }

    /** Connects each thread to the peer's thread of the same index, and returns the lanes in use. */
    List<String> connect() {
        List<PeerInfo> peers = exchangePeerInfo();
        EndpointOptions options = EndpointOptions.DEFAULT.withPeerErrorMode(parameters.has(Flag.PEER_ERROR_MODE));
        for (int index = 0; index < parameters.threads; index++) {
            Worker worker = workers.get(index);
            Endpoint endpoint = worker.connect(peers.get(index).worker(), options);
            connections.add(new Connection(worker, endpoint, parameters.sleeps, this::checkRun));
        }
        byte[] status = control.exchange(new byte[1], this::checkAndProgress);
        if (status.length != 1 || status[0] != 0) {
            throw new Failure("the other end could not connect to this one");
        }
        for (Connection connection : connections) {
            Request flush = connection.endpoint.flush();
            awaitWithProgress(flush);
            connection.await(flush);
        }
        for (int index = 0; index < parameters.threads; index++) {
            runners.add(new Runner(newTraffic(index, peers.get(index)), parameters, role));
        }
        return connections.getFirst().endpoint.lanes();
    }

    /** Warms up and measures. Returns each thread's result, and meanwhile reports by thread every second. */
    List<Result> measure(BiConsumer<Integer, Result> interim) {
        WarmUp warmUp = new WarmUp(
                parameters,
                this::timeRound,
                new PairVote(message -> control.exchange(message, this::checkAndProgress)));
        return round(warmUp.run(weftPeer), interim);
    }

    /** Describes the lanes of each thread that has had more than one. */
    List<String> laneShares() {
        List<String> lines = new ArrayList<>();
        for (int index = 0; index < connections.size(); index++) {
            Endpoint endpoint = connections.get(index).endpoint;
            String thread = connections.size() == 1 ? "" : "thread " + index + ": ";
            LaneShares.describe(endpoint.lanes(), endpoint.statistics()).ifPresent(line -> lines.add(thread + line));
        }
        return lines;
    }

    /** From here on the peer may close first, so a closed endpoint is no failure. */
    void disconnect() {
        control.barrier(this::progress);
        // With -e, ucx_perftest exits if we close first. With that peer, closing the context closes our endpoints.
        if (weftPeer) {
            connections.stream()
                    .map(connection -> connection.endpoint.close())
                    .toList()
                    .forEach(this::awaitWithProgress);
        }
        control.barrier(this::progress);
    }

    private List<PeerInfo> exchangePeerInfo() {
        List<PeerInfo> own = new ArrayList<>();
        for (int index = 0; index < parameters.threads; index++) {
            own.add(newWorker());
        }
        byte[] answer;
        try {
            answer = control.exchange(PeerInfo.encode(own), this::awaitPeerInfo);
        } catch (PeerGoneException e) {
            throw role == Role.CLIENT
                    ? new Failure(
                            "the server left before the test began, so see its output; "
                                    + ParameterBlock.RELEASE_ADVICE,
                            e)
                    : e;
        }
        List<PeerInfo> peers = PeerInfo.decode(answer, parameters.threads);
        weftPeer = peers.getFirst().isWeft();
        boolean peerResumes = peers.getFirst().mark() == PeerInfo.mark(parameters, true);
        if (weftPeer && !peerResumes && peers.getFirst().mark() != PeerInfo.mark(parameters, false)) {
            throw new Failure("the two ends are about to run different tests; give both the same batch files");
        }
        if (!weftPeer && parameters.has(Flag.VERIFY)) {
            throw new Failure("--verify needs Weft at both ends, because ucx_perftest sends no pattern");
        }
        if (resumes && peerResumes) {
            control.makeResumable(config, this::awaitPeerInfo);
        }
        return peers;
    }

    private PeerInfo newWorker() {
        Worker worker = context.newWorker();
        workers.add(worker);
        long mark = PeerInfo.mark(parameters, resumes);
        if (!parameters.kind().command.isOneSided()) {
            return new PeerInfo(worker.address(), mark, 0, new byte[0]);
        }
        Region region = context.allocate(OneSidedTraffic.regionLength(parameters), Access.ALL);
        regions.add(region);
        return new PeerInfo(worker.address(), mark, region.address(), region.key());
    }

    private Traffic newTraffic(int index, PeerInfo peer) {
        Connection connection = connections.get(index);
        Command command = parameters.kind().command;
        if (!command.isOneSided()) {
            return switch (command) {
                case ACTIVE -> new ActiveTraffic(connection, parameters, buffers, role);
                case STREAM -> new StreamTraffic(connection, parameters, buffers, weftPeer);
                default -> new TagTraffic(connection, parameters, buffers);
            };
        }
        MemorySegment target = regions.get(index).memory();
        RemoteRegion remote = connection.endpoint.remoteRegion(
                peer.key(), peer.bufferAddress(), OneSidedTraffic.regionLength(parameters));
        return switch (command) {
            case PUT -> new PutTraffic(connection, parameters, buffers, target, remote);
            case GET -> new GetTraffic(connection, parameters, buffers, target, remote);
            default -> new AtomicTraffic(connection, parameters, buffers, target, remote);
        };
    }

    private double timeRound(long iterations) {
        Result result = round(iterations, (_, _) -> {}).getFirst();
        // The target of one-sided operations counts no iterations, so its peer's time sets the next round's length.
        return result.iterations() == 0
                ? 0
                : result.overallNanos() * (parameters.kind().isPingPong() ? 2 : 1);
    }

    private List<Result> round(long iterations, BiConsumer<Integer, Result> interim) {
        Result[] results = new Result[runners.size()];
        runners.forEach(Runner::prepare);
        control.barrier(this::checkAndProgress);
        threads.run(
                connections,
                index -> results[index] = runners.get(index).run(iterations, soFar -> interim.accept(index, soFar)));
        control.barrier(this::checkAndProgress);
        control.barrier(this::checkAndProgress);
        return List.of(results);
    }

    private void checkRun() {
        threads.check();
        control.checkPeer();
    }

    /** Makes progress on all workers meanwhile, since the peer may be waiting for another of them. */
    private void awaitWithProgress(Request request) {
        while (!request.isDone()) {
            control.checkPeer();
            progress(Long.MAX_VALUE);
        }
    }

    private void awaitPeerInfo(long waitedNanos) {
        if (waitedNanos > PEER_INFO_TIMEOUT.toNanos()) {
            throw new Failure("the other end has not begun the test after " + PEER_INFO_TIMEOUT.toSeconds() + " s; "
                    + ParameterBlock.RELEASE_ADVICE);
        }
        progress(waitedNanos);
    }

    private void checkAndProgress(long waitedNanos) {
        connections.forEach(Connection::checkEndpoint);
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
            workers.getFirst().awaitProgress(CONTROL_SLEEP);
        }
    }
}
