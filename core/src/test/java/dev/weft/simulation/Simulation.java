package dev.weft.simulation;

import dev.weft.Config;
import dev.weft.Endpoint;
import dev.weft.OperationKind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** One run: the script that the seed has chosen, then a drain until nothing moves, then the verdict. */
final class Simulation {
    final List<Party> parties = new ArrayList<>();
    final Scheduler scheduler;
    final Connections connections;
    final TagTraffic tags;
    final ActiveTraffic active;
    final StreamTraffic streams;
    final MemoryTraffic memory;
    final List<Traffic> traffic;

    private final Stage stage;

    Simulation(Stage stage) {
        this.stage = stage;
        scheduler = new Scheduler(stage, parties);
        connections = new Connections(stage);
        tags = new TagTraffic(stage);
        active = new ActiveTraffic(stage);
        streams = new StreamTraffic(stage);
        memory = new MemoryTraffic(stage);
        traffic = List.of(tags, active, streams, memory);
    }

    void run() {
        try {
            if (stage.isCrowded) {
                new CrowdScript(stage, this).run();
            } else {
                new RandomScript(stage, this).run();
            }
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

    /** Adds a party that runs {@code callbackAction} in some of its completion callbacks. */
    Party newParty(Config config, Consumer<Party> callbackAction) {
        Party party = new Party(stage, parties.size(), config, callbackAction);
        parties.add(party);
        connections.add(party);
        active.add(party);
        return party;
    }

    /** Receives all that was sent. Only receives that nothing will ever match may then be left. */
    private void drain() {
        stage.note("drain");
        // A probe that finds nothing may still make a held-back sender offer its message, so it takes two idle rounds.
        for (int idleRounds = 0; idleRounds < 2; ) {
            scheduler.runUntilQuiet();
            if (!stage.hasInterfered()) {
                traffic.forEach(Traffic::checkProgress);
            }
            boolean moved = false;
            for (Party party : living()) {
                party.checkBudget();
                moved |= connections.openAll(party);
                for (Traffic family : traffic) {
                    moved |= family.drain(party);
                }
            }
            idleRounds = moved || (idleRounds > 0 && abortStranded()) ? 0 : idleRounds + 1;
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
        scheduler.runUntilQuiet();
        connections.sides.forEach(Side::checkClosed);
        for (Party party : living()) {
            party.disturb();
            party.replyEndpoints.forEach(Endpoint::abort);
        }
        scheduler.runUntilQuiet();
        living().forEach(Party::checkEmpty);
    }

    private List<Party> living() {
        return parties.stream().filter(party -> !party.dead).toList();
    }
}
