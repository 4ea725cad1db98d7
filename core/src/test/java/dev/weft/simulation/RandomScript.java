package dev.weft.simulation;

import dev.weft.Config;
import java.util.ArrayList;
import java.util.List;

/** Two or three peers, each of which may do anything at any time: connect, send, cancel, close, abort or die. */
final class RandomScript {
    private static final List<Config> CONFIGS = List.of(
            SimulatedProcess.LARGE_BUDGET,
            Config.defaults().with("WEFT_RECEIVE_BUDGET", "64k"),
            SimulatedProcess.LARGE_BUDGET.with("UCX_RNDV_THRESH", "inf"));

    private static final int MOST_ACTIONS_TO_STRIPE = 150;
    private static final int TICK_NANOS = 1_000_000;

    private final Scenario scenario;
    private final Simulation simulation;
    private final Scheduler scheduler;
    private final Connections connections;
    private final List<SimulatedProcess> processes = new ArrayList<>();

    /** The families that this run uses. Leaving some out makes the others run deeper. */
    private final List<Traffic> mix = new ArrayList<>();

    private final boolean disruptive;
    private boolean scripting;

    RandomScript(Scenario scenario, Simulation simulation) {
        this.scenario = scenario;
        scheduler = simulation.scheduler;
        connections = simulation.connections;
        this.simulation = simulation;
        for (int count = scenario.oneIn(3) ? 3 : 2; count > 0; count--) {
            processes.add(simulation.newProcess(scenario.pick(CONFIGS), this::actFromCallback));
        }
        if (scenario.isSecured && scenario.oneIn(3)) {
            simulation.stranger = new Stranger(scenario, simulation);
        }
        for (int count = 1 + scenario.random.nextInt(6); mix.size() < count; ) {
            mix.add(scenario.pick(simulation.traffic));
        }
        disruptive = scenario.oneIn(2);
    }

    void run() {
        scripting = true;
        if (scenario.interruption == null) {
            connect(processes.getFirst());
        } else {
            scenario.wasInterrupted =
                    scenario.interruption.run(scenario, simulation, processes.get(0), processes.get(1));
        }
        if (scenario.oneIn(2)) {
            scheduler.runUntilQuiet();
        }
        if (scenario.stripes) {
            sendUntilStriped();
        }
        int pace = 1 + scenario.random.nextInt(6);
        for (int actions = 5 + scenario.random.nextInt(50); actions > 0; actions--) {
            SimulatedProcess process = scenario.pick(processes);
            if (!process.dead) {
                actAtTopLevel(process);
            }
            for (int steps = scenario.random.nextInt(pace + 1); steps > 0; steps--) {
                SimulatedProcess next = scenario.pick(simulation.processes);
                scheduler.step(next);
                maybeKillAfterFlush(next);
            }
        }
        scripting = false;
    }

    /** Moves data for some ticks, after which a session looks for further links. */
    private void sendUntilStriped() {
        processes.forEach(connections::openAll);
        int afterwards = scenario.random.nextInt(20);
        for (int actions = 0; actions < MOST_ACTIONS_TO_STRIPE && afterwards > 0; actions++) {
            Side side = scenario.pick(connections.sides);
            if (side.isUsable()) {
                (scenario.oneIn(4) ? scenario.pick(mix) : simulation.memory).act(side);
                side.process.collect();
                afterwards -= side.endpoint.lanes().size() > 1 ? 1 : 0;
            }
            if (scenario.oneIn(4)) {
                scheduler.runFor(scenario.random.nextInt(TICK_NANOS / 2));
            }
        }
    }

    private void actAtTopLevel(SimulatedProcess process) {
        int choice = scenario.random.nextInt(100);
        if (choice < 1 && disruptive) {
            process.kill();
            return;
        }
        if (choice < 8 && !process.unfinished.isEmpty()) {
            cancel(process);
        } else if (choice < 11 && connections.sides.size() < 8) {
            connect(process);
        } else if (choice < 15 && scenario.usesRegions && disruptive) {
            process.closeRegion();
        } else if (choice >= 92 && simulation.stranger != null) {
            simulation.stranger.meet(process);
        } else {
            act(process);
        }
        process.collect();
        maybeKillAfterFlush(process);
    }

    /** A kill right after a flush tests that the flushed operations still take effect. */
    private void maybeKillAfterFlush(SimulatedProcess process) {
        if (process.hasJustFlushed && disruptive && !process.dead && scenario.oneIn(5)) {
            process.kill();
        }
        process.hasJustFlushed = false;
    }

    private void actFromCallback(SimulatedProcess process) {
        if (scripting && !process.dead && scenario.oneIn(4)) {
            act(process);
        }
    }

    private void act(SimulatedProcess process) {
        if (process.sides.isEmpty()) {
            return;
        }
        Side side = scenario.pick(process.sides);
        int choice = scenario.random.nextInt(60);
        if (choice == 0 && disruptive && (side.endpoint != null || side.request != null)) {
            side.abort();
        } else if (side.endpoint == null) {
            connections.openAll(process);
        } else if (side.isUsable() && choice == 1) {
            side.close();
        } else if (side.isUsable() && choice < 6) {
            side.flush(() -> {});
        } else if (side.isUsable()) {
            scenario.pick(mix).act(side);
        }
    }

    private void connect(SimulatedProcess client) {
        SimulatedProcess server = scenario.pick(processes);
        connections.connect(
                client,
                server != client || scenario.oneIn(4) ? server : processes.get(client == processes.get(0) ? 1 : 0));
    }

    private void cancel(SimulatedProcess process) {
        scripting = false;
        process.cancel(scenario.pick(process.unfinished));
        scripting = true;
    }
}
