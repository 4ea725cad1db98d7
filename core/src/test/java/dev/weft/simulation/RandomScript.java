package dev.weft.simulation;

import dev.weft.Config;
import java.util.ArrayList;
import java.util.List;

/** Two or three equals, each of which may do anything at any time: connect, send, cancel, close, abort or die. */
final class RandomScript {
    private static final List<Config> CONFIGS = List.of(
            Party.AMPLE,
            Config.defaults().with("WEFT_RECEIVE_BUDGET", "64k"),
            Party.AMPLE.with("UCX_RNDV_THRESH", "inf"));

    private final Stage stage;
    private final Scheduler scheduler;
    private final Connections connections;
    private final List<Party> parties;

    /** The families that this run uses. Leaving some out makes the others run deeper. */
    private final List<Traffic> mix = new ArrayList<>();

    private final boolean violent;
    private boolean scripting;

    RandomScript(Stage stage, Simulation simulation) {
        this.stage = stage;
        scheduler = simulation.scheduler;
        connections = simulation.connections;
        parties = simulation.parties;
        for (int count = stage.oneIn(3) ? 3 : 2; count > 0; count--) {
            simulation.newParty(stage.pick(CONFIGS), this::actFromCallback);
        }
        for (int count = 1 + stage.random.nextInt(6); mix.size() < count; ) {
            mix.add(stage.pick(simulation.traffic));
        }
        violent = stage.oneIn(2);
    }

    void run() {
        scripting = true;
        connect(parties.getFirst());
        if (stage.oneIn(2)) {
            scheduler.runUntilQuiet();
        }
        int pace = 1 + stage.random.nextInt(6);
        for (int actions = 5 + stage.random.nextInt(50); actions > 0; actions--) {
            Party party = stage.pick(parties);
            if (!party.dead) {
                actAtTopLevel(party);
            }
            for (int steps = stage.random.nextInt(pace + 1); steps > 0; steps--) {
                Party next = stage.pick(parties);
                scheduler.step(next);
                tempt(next);
            }
        }
        scripting = false;
    }

    private void actAtTopLevel(Party party) {
        int choice = stage.random.nextInt(100);
        if (choice < 1 && violent) {
            party.kill();
            return;
        }
        if (choice < 8 && !party.unfinished.isEmpty()) {
            cancel(party);
        } else if (choice < 11 && connections.sides.size() < 8) {
            connect(party);
        } else if (choice < 15 && stage.usesRegions && violent) {
            party.closeRegion();
        } else {
            act(party);
        }
        party.collect();
        tempt(party);
    }

    /** The moment after a flush is when a kill tests its promise. */
    private void tempt(Party party) {
        if (party.hasJustFlushed && violent && !party.dead && stage.oneIn(5)) {
            party.kill();
        }
        party.hasJustFlushed = false;
    }

    private void actFromCallback(Party party) {
        if (scripting && !party.dead && stage.oneIn(4)) {
            act(party);
        }
    }

    private void act(Party party) {
        if (party.sides.isEmpty()) {
            return;
        }
        Side side = stage.pick(party.sides);
        int choice = stage.random.nextInt(60);
        if (choice == 0 && violent && (side.endpoint != null || side.request != null)) {
            side.abort();
        } else if (side.endpoint == null) {
            connections.openAll(party);
        } else if (side.isUsable() && choice == 1) {
            side.close();
        } else if (side.isUsable() && choice < 6) {
            side.flush(() -> {});
        } else if (side.isUsable()) {
            stage.pick(mix).act(side);
        }
    }

    private void connect(Party client) {
        Party server = stage.pick(parties);
        connections.connect(
                client, server != client || stage.oneIn(4) ? server : parties.get(client == parties.get(0) ? 1 : 0));
    }

    private void cancel(Party party) {
        scripting = false;
        party.cancel(stage.pick(party.unfinished));
        scripting = true;
    }
}
