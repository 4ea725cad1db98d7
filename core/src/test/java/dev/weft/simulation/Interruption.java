package dev.weft.simulation;

import dev.weft.Status;
import dev.weft.testing.memory.Conditions;
import dev.weft.testing.memory.WatchedHandshake;
import dev.weft.testing.memory.WatchedHandshake.State;
import java.util.ArrayList;
import java.util.List;

/** What is done to a secured run's first connection, once a handshake is in a certain state. */
record Interruption(boolean onSocket, State state, Kind kind) {
    /** More than a worker starts with one address at a time. */
    private static final int THROTTLED_CONNECTS = 34;

    private static final int MOST_STEPS = 600;

    enum Kind {
        KILL_CLIENT,
        KILL_SERVER,
        ABORT,
        CLOSE,
        LOSE_FRAME,
        BREAK_CONNECTION
    }

    static List<Interruption> all() {
        List<Interruption> all = new ArrayList<>();
        for (State state : State.values()) {
            for (Kind kind : Kind.values()) {
                all.add(new Interruption(true, state, kind));
                if (state != State.THROTTLED) {
                    all.add(new Interruption(false, state, kind));
                }
            }
        }
        return all;
    }

    /** Connects, and returns whether the state was reached and so the interruption has happened. */
    boolean run(Scenario scenario, Simulation simulation, SimulatedProcess client, SimulatedProcess server) {
        if (state == State.THROTTLED) {
            return runThrottled(scenario, simulation, client, server);
        }
        // A listener's clients have their handshake on a socket, whichever lane they then use.
        boolean byAddress = !onSocket || (scenario.conditions.medium() == Conditions.Medium.TCP && scenario.oneIn(2));
        Side side = simulation.connections.connect(client, server, byAddress);
        if (byAddress && scenario.oneIn(2)) {
            simulation.connections.openAll(server);
        }
        // Most states come more than once, at either end.
        int odds = scenario.oneIn(3) ? 1 : 8;
        for (int steps = 0; steps < MOST_STEPS && side.endpoint.status().equals(Status.IN_PROGRESS); steps++) {
            for (WatchedHandshake handshake : scenario.world.handshakes()) {
                if (handshake.state() == state && handshake.isOnSocket == onSocket && scenario.oneIn(odds)) {
                    strike(scenario, side, handshake);
                    return true;
                }
            }
            simulation.scheduler.step(scenario.oneIn(2) ? client : server);
        }
        return false;
    }

    private boolean runThrottled(
            Scenario scenario, Simulation simulation, SimulatedProcess client, SimulatedProcess server) {
        List<Side> sides = new ArrayList<>();
        while (sides.size() < THROTTLED_CONNECTS) {
            sides.add(simulation.connections.connect(client, server, true));
        }
        for (int steps = 0; steps < MOST_STEPS && scenario.world.handshakes().isEmpty(); steps++) {
            simulation.scheduler.step(client);
        }
        scenario.check(scenario.world.openSockets() < 2 * sides.size(), client, "has started every handshake at once");
        strike(
                scenario,
                scenario.oneIn(2) ? sides.getLast() : sides.getFirst(),
                scenario.pick(scenario.world.handshakes()));
        return true;
    }

    private void strike(Scenario scenario, Side side, WatchedHandshake handshake) {
        scenario.note(this);
        switch (kind) {
            case KILL_CLIENT -> side.process.kill();
            case KILL_SERVER -> side.peer.process.kill();
            case ABORT -> side.abort();
            case CLOSE -> side.close();
            case LOSE_FRAME -> scenario.world.losses.loseNext();
            case BREAK_CONNECTION -> {
                side.process.markAwake();
                side.peer.process.markAwake();
                handshake.breakConnection();
            }
        }
    }
}
