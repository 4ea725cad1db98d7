package dev.weft.simulation;

import dev.weft.Access;
import dev.weft.Completion;
import dev.weft.CompletionQueue;
import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.OperationKind;
import dev.weft.Region;
import dev.weft.Request;
import dev.weft.Worker;
import dev.weft.internal.worker.DefaultContext;
import dev.weft.testing.Payloads;
import dev.weft.testing.memory.Node;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** One simulated process: a worker, and the operations that the script has started on it. */
final class SimulatedProcess {
    /**
     * The default's size. It is given, since a default budget depends on the heap and on every worker in the process.
     */
    static final Config LARGE_BUDGET = Config.defaults().with("WEFT_RECEIVE_BUDGET", "256m");

    private static final long REGION_LENGTH = 64 * 1024;
    private static final Set<OperationKind> CANCELLABLE = Set.of(
            OperationKind.SEND,
            OperationKind.RECEIVE,
            OperationKind.ACTIVE_SEND,
            OperationKind.STREAM_SEND,
            OperationKind.STREAM_RECEIVE,
            OperationKind.GET);
    private static final List<Operation.Report> REPORTS = List.of(Operation.Report.values());

    final Context context;
    final Worker worker;
    final List<Side> sides = new ArrayList<>();
    final List<Operation> unfinished = new ArrayList<>();

    /** Every endpoint that a handler was shown. Some may belong to no side. */
    final Set<Endpoint> replyEndpoints = new LinkedHashSet<>();

    boolean dead;

    /** Whether the script has stopped driving it. */
    boolean stalled;

    boolean hasJustFlushed;

    private final Scenario scenario;
    private final int number;
    private final Node node;
    private final CompletionQueue queue;
    private final Consumer<SimulatedProcess> callbackAction;
    private final List<Operation> all = new ArrayList<>();
    private final Map<Operation.Report, ArrayDeque<Request>> spareRequests = new EnumMap<>(Operation.Report.class);
    private boolean asleep;
    private long deathTime;

    /** Where its next buffers are cut from, or null. */
    private Region region;

    private long regionUsed;

    /** Makes a process that runs {@code callbackAction} in some of its completion callbacks. */
    SimulatedProcess(Scenario scenario, int number, Config config, Consumer<SimulatedProcess> callbackAction) {
        this.scenario = scenario;
        this.number = number;
        this.callbackAction = callbackAction;
        node = scenario.world.newNode();
        context = DefaultContext.open(scenario.withGroups(scenario.withCrossMemory(config)), node);
        worker = context.newWorker();
        queue = worker.newCompletionQueue(3);
    }

    /** Returns a blank buffer for a message, which may lie in a region. */
    MemorySegment buffer(long length) {
        if (!scenario.usesRegions || length == 0 || scenario.oneIn(2)) {
            return scenario.buffer(length);
        }
        if (region == null || regionUsed + length > region.memory().byteSize()) {
            region = context.allocate(Math.max(length, REGION_LENGTH), scenario.oneIn(2) ? Access.READ : Access.ALL);
            regionUsed = 0;
        }
        regionUsed += length;
        return region.memory().asSlice(regionUsed - length, length).fill(Payloads.BLANK);
    }

    /** Closes the region of its latest buffers, whatever is using them. */
    void closeRegion() {
        if (region != null) {
            scenario.note(this, "closes its region");
            all.stream()
                    .filter(operation ->
                            operation.buffer.scope().equals(region.memory().scope()))
                    .forEach(Operation::loseBuffer);
            region.close();
            region = null;
        }
    }

    /** Prepares an operation, whose request the caller starts at once. */
    Operation begin(String name, Side side, MemorySegment buffer) {
        Operation.Report report = scenario.pick(REPORTS);
        Request spare = spares(report).poll();
        Operation operation = new Operation(
                scenario,
                name,
                1000 * number + all.size(),
                side,
                buffer,
                spare != null ? spare : newRequest(report),
                report);
        scenario.note(operation, report);
        all.add(operation);
        unfinished.add(operation);
        markAwake();
        return operation;
    }

    /**
     * Cancels an operation, and takes the outcome before anything else can happen. So a cancel is never mistaken for an
     * abort, and the buffer is overwritten before the peer can have heard of it.
     */
    void cancel(Operation operation) {
        if (CANCELLABLE.contains(operation.request.kind())) {
            boolean atOnce = operation.cancelsAtOnce.getAsBoolean();
            markAwake();
            operation.cancel();
            step();
            scenario.check(!atOnce || operation.isDone(), operation, "was not cancelled at once");
        }
    }

    /** Notes that the script has called the worker, which must then be armed anew. */
    void markAwake() {
        scenario.isAtRest = false;
        asleep = false;
    }

    /** Makes progress once, and goes to sleep if the worker allows it. */
    void step() {
        scenario.isAtRest = false;
        int work = worker.progress();
        asleep = true;
        collect();
        asleep = asleep && work == 0 && worker.arm();
    }

    /** Checks that a sleeper has no work, which its next timer would otherwise find and so hide a lost wake-up. */
    void checkIdle() {
        scenario.check(worker.progress() == 0, this, "slept although it had work");
        asleep = worker.arm();
    }

    /** Returns when it would be woken. A sleeper is never driven before that, so a lost wake-up is a hang. */
    long wakeTime() {
        if (dead || stalled) {
            return Long.MAX_VALUE;
        }
        return asleep ? node.wakeTime() : 0;
    }

    /** Takes the completions that no callback reports. */
    void collect() {
        while (queue.size() > 0) {
            queue.read().forEach(this::finish);
        }
        for (int index = 0; index < unfinished.size(); index++) {
            Operation operation = unfinished.get(index);
            if (operation.report == Operation.Report.POLLED && operation.request.isDone()) {
                finish(operation.request);
                index--;
            }
        }
        scenario.rethrow();
    }

    void stall() {
        scenario.note("stall", this);
        stalled = true;
        sides.forEach(side -> side.stalledMidway = !scenario.isAtRest);
    }

    void resume() {
        scenario.note("resume", this);
        stalled = false;
        scenario.isAtRest = false;
    }

    /** Ends its worker. Its regions stay open, since a killed process does not revoke what its peers have mapped. */
    void kill() {
        scenario.note("kill", this);
        collect();
        markAwake();
        dead = true;
        deathTime = scenario.world.now();
        node.kill();
        worker.close();
        List.copyOf(unfinished).forEach(operation -> {
            scenario.check(operation.report != Operation.Report.CALLBACK, operation, "lost its callback to a close");
            finish(operation.request);
        });
        checkEmpty();
    }

    /** Tells whether its death has had the time to reach every peer. */
    boolean isLongDead() {
        return dead && scenario.world.now() > deathTime + scenario.conditions.longestDelayNanos();
    }

    void checkBudget() {
        Shares shares = Shares.of(this);
        scenario.check(shares.held() <= shares.budget() + Shares.EXCESS * sides.size(), shares, "exceeds the budget");
    }

    /** Checks that nothing is left in the worker, and that no buffer was written after its operation. */
    void checkEmpty() {
        Map<String, Long> counts = worker.statistics();
        for (String name :
                List.of("heldBytes", "promisedBytes", "buffersInUse", "activeRequests", "pendingBytes", "endpoints")) {
            scenario.check(counts.get(name) == 0, counts, "has something left in " + name);
        }
        all.forEach(Operation::checkBufferUntouched);
    }

    void checkNoHandshakeTimer() {
        scenario.check(node.handshakeTimers().isEmpty(), node.handshakeTimers(), "outlived its handshake");
    }

    private void finish(Completion outcome) {
        Operation operation = (Operation) outcome.attachment();
        unfinished.remove(operation);
        scenario.check(!node.isSending(operation.buffer), operation, "ended while a lane had its buffer");
        operation.complete(outcome);
        spares(operation.report).add(operation.request);
    }

    private ArrayDeque<Request> spares(Operation.Report report) {
        return spareRequests.computeIfAbsent(report, _ -> new ArrayDeque<>());
    }

    private Request newRequest(Operation.Report report) {
        Request request = worker.newRequest();
        return switch (report) {
            case POLLED -> request;
            case QUEUE -> request.reportTo(queue);
            case CALLBACK ->
                request.onCompletion(done -> {
                    finish(done);
                    callbackAction.accept(this);
                });
        };
    }

    @Override
    public String toString() {
        return "worker " + number;
    }
}
