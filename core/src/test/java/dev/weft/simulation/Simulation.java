package dev.weft.simulation;

import dev.weft.Config;
import dev.weft.Endpoint;
import dev.weft.OperationKind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** One run: the script that the seed has chosen, then a drain until nothing moves, then the checks. */
final class Simulation {
    final List<SimulatedProcess> processes = new ArrayList<>();
    final Scheduler scheduler;
    final Connections connections;
    final TagTraffic tags;
    final ActiveTraffic active;
    final StreamTraffic streams;
    final MemoryTraffic memory;
    final List<Traffic> traffic;
    final Secrets secrets;

    /** Is set in some secured runs. */
    Stranger stranger;

    private final Scenario scenario;

    Simulation(Scenario scenario) {
        this.scenario = scenario;
        secrets = new Secrets(scenario);
        scheduler = new Scheduler(scenario, processes);
        connections = new Connections(scenario);
        tags = new TagTraffic(scenario);
        active = new ActiveTraffic(scenario);
        streams = new StreamTraffic(scenario);
        memory = new MemoryTraffic(scenario);
        traffic = List.of(tags, active, streams, memory);
    }

    void run() {
        try {
            if (scenario.isCrowded) {
                new CrowdScript(scenario, this).run();
            } else {
                new RandomScript(scenario, this).run();
            }
            drain();
            connections.sides.forEach(Side::verify);
            traffic.forEach(Traffic::verify);
            if (stranger != null) {
                stranger.verify();
            }
            closeEverything();
        } finally {
            processes.forEach(process -> process.context.close());
        }
        scenario.check(scenario.world.openSockets() == 0, "a connection", "outlived its worker");
        secrets.checkEnginesReleased();
        scenario.check(scenario.world.violations().isEmpty(), scenario.world.violations(), "broke the rules of a lane");
    }

    /** Adds a process that runs {@code callbackAction} in some of its completion callbacks. */
    SimulatedProcess newProcess(Config config, Consumer<SimulatedProcess> callbackAction) {
        return add(secrets.forMember(config), callbackAction);
    }

    /** Adds a process that has only the secret in its settings, if any. */
    SimulatedProcess add(Config config, Consumer<SimulatedProcess> callbackAction) {
        SimulatedProcess process = new SimulatedProcess(scenario, processes.size(), config, callbackAction);
        processes.add(process);
        connections.add(process);
        active.add(process);
        return process;
    }

    /** Receives all that was sent. Only receives that nothing will ever match may then be left. */
    private void drain() {
        scenario.note("drain");
        // A probe that finds nothing may still make a held-back sender offer its message, so it takes two idle rounds.
        for (int idleRounds = 0; idleRounds < 2; ) {
            scheduler.runUntilQuiet();
            if (!scenario.hasInjectedFault()) {
                traffic.forEach(Traffic::checkProgress);
            }
            boolean moved = false;
            for (SimulatedProcess process : living()) {
                process.checkBudget();
                moved |= connections.openAll(process);
                for (Traffic family : traffic) {
                    moved |= family.drain(process);
                }
            }
            idleRounds = moved || (idleRounds > 0 && abortStranded()) ? 0 : idleRounds + 1;
        }
        for (SimulatedProcess process : living()) {
            for (Operation operation : List.copyOf(process.unfinished)) {
                Side side = operation.side;
                boolean waitsForBytes = operation.request.kind() == OperationKind.STREAM_RECEIVE
                        && side.isUsable()
                        && (side.peer.isUsable() || side.mayBeStranded());
                scenario.check(waitsForBytes || operation.request.kind() == OperationKind.RECEIVE, operation, "hangs");
                operation.cancel();
            }
            process.step();
            scenario.check(process.unfinished.isEmpty(), process.unfinished, "matched a message and hangs");
        }
    }

    /** Nobody reads the stream of an endpoint that the script does not hold, so its sender may wait for good. */
    private boolean abortStranded() {
        for (Side side : connections.sides) {
            if (side.endpoint != null && !side.isCutOff() && side.mayBeStranded() && side.endpoint.pendingBytes() > 0) {
                side.abort();
                return true;
            }
        }
        return false;
    }

    private void closeEverything() {
        for (Side side : connections.sides) {
            if (side.isUsable()) {
                if (scenario.oneIn(3)) {
                    side.abort();
                } else {
                    side.close();
                }
            }
        }
        scheduler.runUntilQuiet();
        connections.sides.forEach(Side::checkClosed);
        for (SimulatedProcess process : living()) {
            process.markAwake();
            process.replyEndpoints.forEach(Endpoint::abort);
        }
        scheduler.runUntilQuiet();
        living().forEach(SimulatedProcess::checkEmpty);
        // After a partition, only a deadline beyond the run's end drops a connection that has not said who it is.
        if (scenario.conditions.laneFailureChance() == 0) {
            scenario.check(scenario.world.handshakes().isEmpty(), "a handshake", "outlived its endpoint");
            living().forEach(SimulatedProcess::checkNoHandshakeTimer);
        }
    }

    private List<SimulatedProcess> living() {
        return processes.stream().filter(process -> !process.dead).toList();
    }
}
