package dev.weft.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Config;
import dev.weft.ConnectionRequest;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.EndpointOptions;
import dev.weft.Listener;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.TaggedMessage;
import dev.weft.Worker;
import dev.weft.internal.config.CapturedLog;
import dev.weft.internal.transport.verbs.Adapter;
import dev.weft.internal.transport.verbs.SimulatedRdma;
import dev.weft.internal.worker.DefaultContext;
import dev.weft.testing.CallbackExceptions;
import dev.weft.testing.memory.Conditions;
import dev.weft.testing.memory.World;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;

/**
 * Two workers on one {@link Setup}, which the test's thread drives in turn. On {@code self} they are the same worker.
 * After each test, every worker must have let go of all its requests and buffers.
 */
abstract class Rig {
    /** Lengths that go in one frame, eagerly in several on most transports, and by rendezvous. */
    static final int SMALL = 100;

    static final int MEDIUM = Setup.RENDEZVOUS_THRESHOLD - 1001;
    static final int LARGE = Setup.RENDEZVOUS_THRESHOLD + 50_001;
    static final List<Integer> EACH_PROTOCOL = List.of(SMALL, MEDIUM, LARGE);

    private static final int QUIET_ROUNDS = 300;
    private static final List<String> HOLDINGS = List.of("heldBytes", "buffersInUse", "activeRequests");

    Setup setup;
    CapturedLog log;
    Context senderContext;
    Context receiverContext;
    Worker sender;
    Worker receiver;

    private final List<Context> contexts = new ArrayList<>();
    private final List<Worker> workers = new ArrayList<>();
    private final List<Worker> running = new ArrayList<>();
    private final List<Endpoint> endpoints = new ArrayList<>();
    private SimulatedRdma rdma;
    private World world;

    /** The two ends of a connection. */
    record Pair(Endpoint client, Endpoint server) {}

    /** Each test keeps to one simulated adapter, so that the suite covers them all in the time of one. */
    void chooseAdapter(String testName) {
        String chosen = System.getProperty("weft.adapter");
        int index = Math.floorMod(testName.hashCode(), Adapter.USABLE.size());
        rdma = new SimulatedRdma(chosen == null ? Adapter.USABLE.get(index) : Adapter.valueOf(chosen));
    }

    void open(Setup chosen) {
        setup = chosen;
        log = new CapturedLog();
        world = World.real(setup.way().name().hashCode(), Conditions.FRAGMENTING);
        boolean alone = setup.transport().equals(Setup.SELF);
        senderContext = newContext();
        sender = newWorker(senderContext);
        receiverContext = alone ? senderContext : newContext();
        receiver = alone ? sender : newWorker(receiverContext);
    }

    @AfterEach
    void nothingIsLeftOver() {
        try {
            running.clear();
            running.addAll(workers);
            endpoints.forEach(Endpoint::abort);
            until(() -> workers.stream().allMatch(Rig::holdsNothing));
        } finally {
            contexts.forEach(Context::close);
            log.close();
        }
        CallbackExceptions.assertNone(log);
        assertThat(world.violations()).isEmpty();
        assertThat(rdma.faults()).isEmpty();
    }

    Context newContext(String... settings) {
        Config config = setup.with(settings).config();
        Context context = switch (setup.transport()) {
            case Setup.MEMORY -> DefaultContext.open(config, world.newNode());
            case Setup.RDMA -> DefaultContext.open(config, rdma.newHost(config));
            default -> Context.open(config);
        };
        contexts.add(context);
        return context;
    }

    Worker newWorker(Context context) {
        Worker worker = context.newWorker();
        workers.add(worker);
        running.add(worker);
        return worker;
    }

    /** Has an endpoint aborted when the test ends. */
    Endpoint own(Endpoint endpoint) {
        endpoints.add(endpoint);
        return endpoint;
    }

    Pair connect(Worker client, Worker server) {
        return connect(client, server, EndpointOptions.DEFAULT);
    }

    /** Connects in the way of this run, and checks that the lane is the one under test. */
    Pair connect(Worker client, Worker server, EndpointOptions serverOptions) {
        Pair pair = startConnecting(client, server, serverOptions);
        succeed(pair.client.flush(), pair.server.flush());
        assertThat(pair.client.lanes()).contains(setup.lane());
        assertThat(pair.server.lanes()).contains(setup.lane());
        return pair;
    }

    Pair startConnecting(Worker client, Worker server, EndpointOptions serverOptions) {
        if (setup.way() == Setup.Way.ADDRESS) {
            return new Pair(
                    own(client.connect(server.address(), EndpointOptions.DEFAULT.withLoopback(false))),
                    own(server.connect(client.address(), serverOptions.withLoopback(false))));
        }
        List<ConnectionRequest> requests = new ArrayList<>();
        try (Listener listener = server.listen(setup.anyPort(), requests::add)) {
            Endpoint connecting = own(client.connect(listener.address()));
            until(() -> !requests.isEmpty());
            return new Pair(connecting, own(server.accept(requests.getFirst(), serverOptions)));
        }
    }

    /** Stops driving a worker, as if its thread were busy. */
    void pause(Worker worker) {
        running.remove(worker);
    }

    void resume(Worker worker) {
        running.add(worker);
    }

    /** Stops driving and checking a worker that is closed, or about to be. */
    void forget(Worker worker) {
        running.remove(worker);
        workers.remove(worker);
    }

    void close(Worker worker) {
        forget(worker);
        worker.close();
    }

    /** Makes progress until a condition holds. */
    void until(BooleanSupplier condition) {
        long start = System.nanoTime();
        int quiet = 0;
        while (!condition.getAsBoolean()) {
            quiet = progress() == 0 ? quiet + 1 : 0;
            if (quiet == QUIET_ROUNDS) {
                quiet = 0;
                LockSupport.parkNanos(50_000);
                CallbackExceptions.assertNone(log);
            }
            if (System.nanoTime() - start > Setup.PATIENCE.toNanos()) {
                throw new AssertionError("waited in vain on " + setup + ": "
                        + workers.stream().map(Worker::statistics).toList());
            }
        }
    }

    /** Makes progress until nothing happens any more, before a check that something has not happened. */
    void settle() {
        int[] quiet = {0};
        until(() -> {
            quiet[0] = progress() == 0 ? quiet[0] + 1 : 0;
            return quiet[0] >= QUIET_ROUNDS / 2;
        });
    }

    /** Waits for a request, checks how it ended, and returns it. */
    Request expect(Request request, Status status) {
        until(request::isDone);
        assertThat(request.status()).as("%s on %s", request.kind(), setup).isEqualTo(status);
        return request;
    }

    Request succeed(Request request) {
        return expect(request, Status.OK);
    }

    void succeed(Request... requests) {
        succeed(List.of(requests));
    }

    void succeed(Collection<Request> requests) {
        requests.forEach(this::succeed);
    }

    static long count(Worker worker, String statistic) {
        assertThat(worker.statistics()).containsKey(statistic);
        return worker.statistics().get(statistic);
    }

    static long count(Endpoint endpoint, String statistic) {
        assertThat(endpoint.statistics()).containsKey(statistic);
        return endpoint.statistics().get(statistic);
    }

    /** Drives every running worker once. */
    int progress() {
        int work = 0;
        for (int index = 0; index < running.size(); index++) {
            work += running.get(index).progress();
        }
        return work;
    }

    private static boolean holdsNothing(Worker worker) {
        for (TaggedMessage left; (left = worker.claim(0, Worker.MASK_ANY)) != null; ) {
            left.receive(MemorySegment.ofArray(new byte[0]));
        }
        return HOLDINGS.stream().allMatch(name -> count(worker, name) == 0);
    }
}
