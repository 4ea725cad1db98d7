package dev.weft.simulation;

import dev.weft.Endpoint;
import dev.weft.OperationKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** One run: a random script, then a drain until nothing moves, then the verdict. */
final class Simulation {
    /** Far shorter than every timeout, so that none can rescue a hang. */
    private static final long HORIZON_NANOS = 100_000_000;

    private static final int MOST_STEPS = 200_000;
    private static final Set<OperationKind> CANCELLABLE = Set.of(
            OperationKind.SEND,
            OperationKind.RECEIVE,
            OperationKind.ACTIVE_SEND,
            OperationKind.STREAM_SEND,
            OperationKind.STREAM_RECEIVE,
            OperationKind.GET);

    private final Stage stage;
    private final List<Party> parties = new ArrayList<>();
    private final Connections connections;
    private final List<Traffic> traffic;

    /** The families that this run uses. Leaving some out makes the others run deeper. */
    private final List<Traffic> mix = new ArrayList<>();

    private final boolean violent;
    private boolean scripting;

    Simulation(Stage stage) {
        this.stage = stage;
        for (int count = stage.oneIn(3) ? 3 : 2; parties.size() < count; ) {
            parties.add(new Party(stage, parties.size(), this::actFromCallback));
        }
        connections = new Connections(stage, parties);
        traffic = List.of(
                new TagTraffic(stage),
                new ActiveTraffic(stage, parties),
                new StreamTraffic(stage),
                new MemoryTraffic(stage));
        for (int count = 1 + stage.random.nextInt(6); mix.size() < count; ) {
            mix.add(stage.pick(traffic));
        }
        violent = stage.oneIn(2);
    }

    void run() {
        try {
            script();
            drain();
            connections.sides.forEach(Side::verify);
            traffic.forEach(Traffic::verify);
            closeEverything();
        } finally {
            parties.forEach(party -> party.context.close());
        }
        stage.check(stage.world.openSockets() == 0, "a connection", "outlived its worker");
        stage.check(stage.world.violations().isEmpty(), stage.world.violations(), "broke the rules of a lane");
    }

    private void script() {
        scripting = true;
        connect(parties.getFirst());
        if (stage.oneIn(2)) {
            runUntilQuiet();
        }
        int pace = 1 + stage.random.nextInt(6);
        for (int actions = 5 + stage.random.nextInt(50); actions > 0; actions--) {
            Party party = stage.pick(parties);
            if (!party.dead) {
                actAtTopLevel(party);
            }
            for (int steps = stage.random.nextInt(pace + 1); steps > 0; steps--) {
                stage.world.advanceTo(stage.world.now() + stage.random.nextInt(5000));
                Party next = stage.pick(parties);
                stepIfAwake(next);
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
            cancel(party, stage.pick(party.unfinished));
        } else if (choice < 11 && connections.sides.size() < 8) {
            connect(party);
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

    /** Reports the outcome before anything else can happen, so that a cancel is never mistaken for an abort. */
    private void cancel(Party party, Operation operation) {
        if (CANCELLABLE.contains(operation.request.kind())) {
            boolean wasScripting = scripting;
            scripting = false;
            operation.cancel();
            party.step();
            scripting = wasScripting;
        }
    }

    /** Receives all that was sent. Only receives that nothing will ever match may then be left. */
    private void drain() {
        stage.note("drain");
        for (boolean moved = true; moved; ) {
            runUntilQuiet();
            moved = false;
            for (Party party : living()) {
                party.checkBudget();
                moved |= connections.openAll(party);
                for (Traffic family : traffic) {
                    moved |= family.drain(party);
                }
            }
            moved = moved || abortStranded();
        }
        for (Party party : living()) {
            for (Operation operation : List.copyOf(party.unfinished)) {
                Side side = operation.side;
                boolean waitsForBytes = operation.request.kind() == OperationKind.STREAM_RECEIVE
                        && side.isUsable()
                        && (side.peer.isUsable() || side.mayBeStranded());
                stage.check(waitsForBytes || operation.request.kind() == OperationKind.RECEIVE, operation, "hangs");
                operation.cancel();
            }
            party.step();
            stage.check(party.unfinished.isEmpty(), party.unfinished, "matched a message and hangs");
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
                if (stage.oneIn(3)) {
                    side.abort();
                } else {
                    side.close();
                }
            }
        }
        runUntilQuiet();
        connections.sides.forEach(Side::checkClosed);
        for (Party party : living()) {
            party.disturb();
            party.replyEndpoints.forEach(Endpoint::abort);
        }
        runUntilQuiet();
        living().forEach(Party::checkEmpty);
    }

    private void runUntilQuiet() {
        long horizon = stage.world.now() + HORIZON_NANOS;
        for (int steps = 0; steps < MOST_STEPS; steps++) {
            long next = Long.MAX_VALUE;
            for (Party party : parties) {
                next = Math.min(next, party.wakeTime());
            }
            if (next > horizon) {
                return;
            }
            stage.world.advanceTo(next);
            stepIfAwake(stage.pick(parties));
        }
        stage.check(false, "the workers", "never come to rest");
    }

    private void stepIfAwake(Party party) {
        if (party.wakeTime() <= stage.world.now()) {
            party.step();
            connections.sides.forEach(Side::watch);
        }
    }

    private List<Party> living() {
        return parties.stream().filter(party -> !party.dead).toList();
    }
}
