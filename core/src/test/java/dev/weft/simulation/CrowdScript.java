package dev.weft.simulation;

import dev.weft.Config;
import dev.weft.Worker;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * One server with healthy clients, and beside them idle, stalled, flooding and gone ones. Their actions come in a
 * random order, and whenever the workers are at rest nothing may be waiting that the bad peers have no right to hold
 * up.
 */
final class CrowdScript {
    private static final List<Config> SERVERS = Stream.of(64, 128, 256, 256, 256, 512, 512, 512, 1024, 2048)
            .map(kibibytes -> Config.defaults().with("WEFT_RECEIVE_BUDGET", kibibytes + "k"))
            .toList();

    // Channels that no flood uses.
    private static final int BEHIND_FLOOD = TagTraffic.CHANNELS + 1;
    private static final int BODY = TagTraffic.CHANNELS + 2;
    private static final int HEADER = TagTraffic.CHANNELS + 3;

    /** By then the receiver has stopped counting the credit that was not used. */
    private static final long LAPSE_NANOS = 2_100_000_000L;

    private static final int MOST_PAUSES = 6;

    private final Scenario scenario;
    private final Simulation simulation;
    private final Scheduler scheduler;
    private final TagTraffic tags;
    private final SimulatedProcess server;
    private final long budget;
    private final Floods floods;
    private final List<Side> healthy = new ArrayList<>();
    private final List<Side> idle = new ArrayList<>();
    private final List<Side> stalled = new ArrayList<>();
    private final List<Side> flooding = new ArrayList<>();
    private final List<Side> gone = new ArrayList<>();

    CrowdScript(Scenario scenario, Simulation simulation) {
        this.scenario = scenario;
        this.simulation = simulation;
        scheduler = simulation.scheduler;
        tags = simulation.tags;
        server = simulation.newProcess(scenario.pick(SERVERS), _ -> {});
        budget = Shares.of(server).budget();
        floods = new Floods(scenario, simulation, budget);
    }

    void run() {
        int most = scenario.oneIn(16) ? 8 : 2;
        for (List<Side> group : List.of(healthy, idle, stalled, flooding, gone)) {
            for (int count = 2 + scenario.random.nextInt(most); count > 0; count--) {
                group.add(connect());
            }
        }
        finishConnecting();
        for (Side side : idle) {
            if (side.isLive() && !scenario.oneIn(3)) {
                floods.transfer(side);
            }
        }
        for (Runnable action : plan()) {
            action.run();
            goOn();
        }
        settle();
        healthy.forEach(this::sendBodyThenHeader);
        for (Side side : stalled) {
            if (scenario.oneIn(3)) {
                side.process.kill();
            } else {
                resume(side);
            }
        }
    }

    private List<Runnable> plan() {
        List<Runnable> actions = new ArrayList<>();
        stalled.forEach(side -> actions.add(() -> stall(side)));
        flooding.forEach(side -> actions.add(() -> floods.flood(side)));
        gone.forEach(side -> actions.add(() -> floodAndGo(side)));
        Collections.shuffle(actions, scenario.random);
        for (int count = 8 + scenario.random.nextInt(25); count > 0; count--) {
            // Most come late, when the budget is under pressure.
            int place =
                    Math.max(scenario.random.nextInt(actions.size() + 1), scenario.random.nextInt(actions.size() + 1));
            actions.add(place, this::act);
        }
        return actions;
    }

    private void act() {
        Side flooder = scenario.pick(flooding);
        switch (scenario.random.nextInt(23)) {
            case 0, 1 -> exchange(scenario.pick(healthy));
            case 2 -> exchange(flooder);
            case 3 -> sendBodyThenHeader(scenario.oneIn(3) ? join() : scenario.pick(healthy));
            case 4, 5, 6 -> fetchFromBehindFlood(flooder);
            case 7, 8, 9 -> receiveAnything();
            case 10, 11 -> floods.release(flooder);
            case 12, 13 -> floods.flood(flooder);
            case 14, 15 -> cancel(server);
            case 16, 17 -> cancel(flooder.process);
            case 18 -> tags.seek(server, anyTag(), scenario.pick(TagTraffic.MASKS), this::settle);
            case 19, 20, 21 -> cancelDuringSearch(flooder);
            default -> wakeIdleOnes();
        }
    }

    /** Goes to the next action at once, after a few steps, or at rest. */
    private void goOn() {
        if (scenario.oneIn(3)) {
            settle();
        } else {
            stepAWhile();
        }
        server.checkBudget();
    }

    private void stepAWhile() {
        for (int steps = scenario.random.nextInt(12); steps > 0; steps--) {
            scheduler.step(
                    scenario.oneIn(3) ? server : scenario.pick(scenario.oneIn(2) ? flooding : anyGroup()).process);
        }
    }

    private List<Side> anyGroup() {
        return scenario.pick(List.of(healthy, idle, stalled, flooding, gone));
    }

    private long anyTag() {
        return TagTraffic.tag(
                scenario.pick(scenario.oneIn(2) ? flooding : anyGroup()), scenario.random.nextInt(BEHIND_FLOOD + 1));
    }

    private Side connect() {
        return simulation.connections.connect(simulation.newProcess(SimulatedProcess.LARGE_BUDGET, _ -> {}), server);
    }

    private void finishConnecting() {
        scheduler.runUntilQuiet();
        simulation.connections.openAll(server);
        scheduler.runUntilQuiet();
    }

    /** Adds a healthy client that finds the others there already. */
    private Side join() {
        healthy.add(connect());
        finishConnecting();
        return healthy.getLast();
    }

    /** Comes to rest, and checks that all has finished that waits neither for a receive nor for a stalled peer. */
    private void settle() {
        for (boolean moved = true; moved; ) {
            scheduler.runUntilQuiet();
            moved = false;
            for (SimulatedProcess process : simulation.processes) {
                if (!process.dead && !process.stalled) {
                    moved |= simulation.active.drain(process);
                    moved |= simulation.memory.drain(process);
                }
            }
        }
        server.checkBudget();
        if (!scenario.hasInjectedFault()) {
            simulation.traffic.forEach(Traffic::checkProgress);
            simulation.connections.sides.forEach(Side::checkProgress);
        }
    }

    private void exchange(Side client) {
        for (int count = 1 + scenario.random.nextInt(6); count > 0; count--) {
            Side side = scenario.oneIn(3) ? client.peer : client;
            if (side.isUsable()) {
                scenario.pick(simulation.traffic).act(side);
                side.process.collect();
                scheduler.step(side.peer.process);
            }
        }
    }

    /** As a program that relies on buffering: it waits for each send, and the server asks for the last one first. */
    private void sendBodyThenHeader(Side client) {
        settle();
        if (!client.isLive() || client.peer.hasReceiveLimit || !client.process.unfinished.isEmpty()) {
            return;
        }
        long own = client.peer.count("heldBytes");
        Shares shares = Shares.of(server);
        scenario.note(client, "holds", own, "of", shares);
        long room = shares.least(own) / 2 - own - Shares.cost(0) - 64;
        int longest = (int) Math.min(client.count("rendezvousThreshold") - 64, room * 8 / 9 - Shares.cost(0) - 64);
        if (longest <= 0) {
            return;
        }
        int length = scenario.oneIn(2) ? longest : 1 + scenario.random.nextInt(longest);
        int bodies = Math.clamp(room / Shares.cost(length + 64), 1, 8);
        for (int sent = 0; sent <= bodies; sent++) {
            Operation send =
                    sent < bodies ? tags.send(client, BODY, length, false) : tags.send(client, HEADER, 0, false);
            scheduler.runUntilQuiet();
            scenario.check(send.isDone() || !client.isLive(), send, "waits although the budget has room for it");
        }
        for (int received = 0; received <= bodies; received++) {
            tags.receive(server, TagTraffic.tag(client, received == 0 ? HEADER : BODY), Worker.MASK_EXACT, length + 64);
        }
        settle();
    }

    private void fetchFromBehindFlood(Side flooder) {
        if (!flooder.isLive()) {
            return;
        }
        if (scenario.oneIn(4)) {
            simulation.streams.send(flooder, 1 + scenario.length());
            simulation.streams.receive(flooder.peer, 1 + scenario.length(), scenario.oneIn(2));
            return;
        }
        long tag = TagTraffic.tag(flooder, BEHIND_FLOOD);
        long mask = scenario.oneIn(3) ? TagTraffic.CHANNEL : Worker.MASK_EXACT;
        int way = scenario.random.nextInt(3);
        if (way == 0) {
            tags.receive(server, tag, mask, scenario.longestLength());
            goOn();
        }
        tags.send(flooder, BEHIND_FLOOD, scenario.length(), scenario.oneIn(8));
        stepAWhile();
        if (way == 1) {
            tags.receive(server, tag, mask, scenario.longestLength());
        } else if (way == 2) {
            tags.seek(server, tag, mask, this::settle);
        }
    }

    private void receiveAnything() {
        for (int count = 1 + scenario.random.nextInt(4); count > 0; count--) {
            Operation receive = tags.receive(server, anyTag(), scenario.pick(TagTraffic.MASKS), Floods.LONGEST_MESSAGE);
            if (scenario.oneIn(3)) {
                stepAWhile();
            }
            if (scenario.oneIn(4) && !receive.isDone()) {
                server.cancel(receive);
            }
        }
    }

    /** Cancels receives and sends while a held-back sender is being asked for them, or is answering. */
    private void cancelDuringSearch(Side flooder) {
        List<Operation> receives = new ArrayList<>();
        for (int count = 2 + scenario.random.nextInt(4); count > 0; count--) {
            long tag = TagTraffic.tag(flooder, scenario.random.nextInt(TagTraffic.CHANNELS));
            receives.add(tags.receive(server, tag, scenario.pick(TagTraffic.MASKS), Floods.LONGEST_MESSAGE));
        }
        scheduler.stepPastTimer(server);
        for (int count = 2 + scenario.random.nextInt(8); count > 0; count--) {
            receives.removeIf(Operation::isDone);
            switch (scenario.random.nextInt(6)) {
                case 0 -> cancel(flooder.process);
                case 1 -> receives.stream().findFirst().ifPresent(server::cancel);
                default -> scheduler.step(scenario.oneIn(2) ? server : flooder.process);
            }
        }
    }

    private void cancel(SimulatedProcess process) {
        process.collect();
        for (int count = 1 + scenario.random.nextInt(3); count > 0 && !process.unfinished.isEmpty(); count--) {
            process.cancel(scenario.oneIn(3) ? process.unfinished.getFirst() : scenario.pick(process.unfinished));
        }
    }

    /** Stops driving a client, which may have sent a flood, and whose own queue the server may then fill. */
    private void stall(Side side) {
        if (!side.isLive()) {
            return;
        }
        switch (scenario.random.nextInt(3)) {
            case 0 -> floods.flood(side);
            case 1 -> floods.transfer(side);
            default -> {}
        }
        goOn();
        side.process.stall();
        for (int count = scenario.random.nextInt(4); count > 0; count--) {
            (scenario.oneIn(2) ? tags : simulation.memory).act(side.peer);
        }
    }

    private void resume(Side side) {
        side.process.resume();
        if (scenario.oneIn(3)) {
            floods.flood(side);
        }
    }

    private void floodAndGo(Side side) {
        floods.flood(side);
        accessMemoryOf(side);
        goOn();
        if (side.isUsable() && !scenario.oneIn(4)) {
            side.flush(() -> {});
            goOn();
        }
        if (side.isUsable() && scenario.oneIn(2)) {
            side.abort();
        } else {
            side.process.kill();
            // The server has made no progress since, so only the lane can tell it of the death.
            scenario.world.advanceTo(scenario.world.now() + 2 * scenario.conditions.longestDelayNanos() + 1);
            accessMemoryOf(side);
        }
    }

    private void accessMemoryOf(Side client) {
        for (int count = scenario.random.nextInt(3); count > 0 && client.peer.isUsable(); count--) {
            simulation.memory.act(client.peer);
            server.collect();
        }
    }

    /**
     * Lets time pass, perhaps with a frozen server or frozen clients, and then has the idle clients flood all at once.
     */
    private void wakeIdleOnes() {
        boolean untilLapsed = !scenario.oneIn(3);
        if (untilLapsed) {
            settle();
        }
        List<SimulatedProcess> frozen = new ArrayList<>();
        idle.stream().filter(_ -> scenario.oneIn(2)).forEach(side -> frozen.add(side.process));
        if (!untilLapsed && scenario.oneIn(2)) {
            frozen.add(server);
        }
        frozen.forEach(SimulatedProcess::stall);
        if (untilLapsed) {
            awaitLapse();
        } else {
            scheduler.runFor(scenario.random.nextLong(400_000_000, 2_200_000_000L));
        }
        frozen.forEach(SimulatedProcess::resume);
        if (untilLapsed && Shares.of(server).promised() == 0) {
            floodWithLapsedCredit();
        } else {
            idle.forEach(floods::flood);
        }
    }

    /** Credit that lapses may release a flooding peer, whose own must then lapse, and so on. */
    private void awaitLapse() {
        for (int pauses = 0; pauses < MOST_PAUSES; pauses++) {
            scheduler.runFor(LAPSE_NANOS);
            if (Shares.of(server).promised() == 0) {
                return;
            }
        }
        Shares shares = Shares.of(server);
        long excused = server.sides.stream()
                .mapToLong(side -> creditKeptFor(side.peer))
                .sum();
        scenario.check(shares.promised() <= excused, shares, "still counts credit that nobody uses");
    }

    /**
     * A sender that has asked for credit may use the answer however late it reads it. So one window stays counted if
     * the send that asked is still waiting, or was cancelled, or was taken out of turn.
     */
    private long creditKeptFor(Side client) {
        boolean mayBeUnused = client.isUsable()
                && client.count("creditStalls") > 0
                && (!client.process.unfinished.isEmpty()
                        || client.count("sentRendezvous") > 0
                        || client.operations.stream().anyMatch(Operation::isWithdrawn));
        return mayBeUnused ? budget / 8 : 0;
    }

    private void floodWithLapsedCredit() {
        Shares shares = Shares.of(server);
        List<Side> waking = idle.stream().filter(Side::isLive).toList();
        long[] most = waking.stream()
                .mapToLong(side -> shares.most(side.peer.count("heldBytes")))
                .toArray();
        waking.forEach(floods::floodHard);
        scheduler.runUntilQuiet();
        for (int index = 0; index < most.length && !scenario.hasInjectedFault(); index++) {
            Side side = waking.get(index);
            scenario.check(side.peer.count("heldBytes") <= most[index], side, "got more than its share of " + shares);
        }
    }
}
