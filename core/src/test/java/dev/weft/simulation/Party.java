package dev.weft.simulation;

import dev.weft.Completion;
import dev.weft.CompletionQueue;
import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Worker;
import dev.weft.internal.engine.DefaultContext;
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
final class Party {

    private static final List<Config> CONFIGS = List.of(
            Config.defaults(),
            Config.defaults().with("WEFT_RECEIVE_BUDGET", "64k"),
            Config.defaults().with("UCX_RNDV_THRESH", "inf"));
    private static final List<Operation.Report> REPORTS = List.of(Operation.Report.values());

    final Context context;
    final Worker worker;
    final List<Side> sides = new ArrayList<>();
    final List<Operation> unfinished = new ArrayList<>();

    /** Every endpoint that a handler was shown. Some may belong to no side. */
    final Set<Endpoint> replyEndpoints = new LinkedHashSet<>();

    boolean dead;
    boolean hasJustFlushed;

    private final Stage stage;
    private final int number;
    private final Node node;
    private final CompletionQueue queue;
    private final Consumer<Party> callbackAction;
    private final List<Operation> all = new ArrayList<>();
    private final Map<Operation.Report, ArrayDeque<Request>> spareRequests = new EnumMap<>(Operation.Report.class);
    private boolean asleep;

    /** Makes a party that runs {@code callbackAction} in some of its completion callbacks. */
    Party(Stage stage, int number, Consumer<Party> callbackAction) {
        this.stage = stage;
        this.number = number;
        this.callbackAction = callbackAction;
        node = stage.world.newNode();
        context = DefaultContext.open(stage.pick(CONFIGS), node);
        worker = context.newWorker();
        queue = worker.newCompletionQueue(3);
    }

    /** Prepares an operation, whose request the caller starts at once. */
    Operation begin(String name, Side side, MemorySegment buffer) {
        Operation.Report report = stage.pick(REPORTS);
        Request spare = spares(report).poll();
        Operation operation = new Operation(
                stage,
                name,
                1000 * number + all.size(),
                side,
                buffer,
                spare != null ? spare : newRequest(report),
                report);
        stage.note(operation, report);
        all.add(operation);
        unfinished.add(operation);
        asleep = false;
        return operation;
    }

    /** Notes that the script has called the worker, which must then be armed anew. */
    void disturb() {
        asleep = false;
    }

    /** Makes progress once, and goes to sleep if the worker allows it. */
    void step() {
        int work = worker.progress();
        asleep = true;
        collect();
        asleep = asleep && work == 0 && worker.arm();
    }

    /** Returns when it would be woken. A sleeper is never driven before that, so a lost wake-up is a hang. */
    long wakeTime() {
        if (dead) {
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
        stage.rethrow();
    }

    void kill() {
        stage.note("kill", this);
        collect();
        dead = true;
        node.kill();
        context.close();
        List.copyOf(unfinished).forEach(operation -> {
            stage.check(operation.report != Operation.Report.CALLBACK, operation, "lost its callback to a close");
            finish(operation.request);
        });
        checkEmpty();
    }

    void checkBudget() {
        Map<String, Long> counts = worker.statistics();
        stage.check(counts.get("heldBytes") <= counts.get("budgetBytes"), counts, "exceeds the budget");
    }

    /** Checks that nothing is left in the worker, and that no buffer was written after its operation. */
    void checkEmpty() {
        Map<String, Long> counts = worker.statistics();
        for (String name : List.of("heldBytes", "buffersInUse", "activeRequests", "pendingBytes", "endpoints")) {
            stage.check(counts.get(name) == 0, counts, "has something left in " + name);
        }
        all.forEach(operation -> Payloads.assertBlank(operation.buffer));
    }

    private void finish(Completion outcome) {
        Operation operation = (Operation) outcome.attachment();
        unfinished.remove(operation);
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
