package dev.weft.simulation;

import dev.weft.Worker;

/** Sends amounts that matter to a server's budget, as tagged messages, as a stream or as both. */
final class Floods {
    /** Room for nearly every message of a flood. */
    static final int LONGEST_MESSAGE = 8300;

    /** Enough to pass the floor of a share. */
    private static final int SMALL_VOLUME = 24 * 1024;

    private static final int MOST_MESSAGES = 40;

    private final Scenario scenario;
    private final Scheduler scheduler;
    private final TagTraffic tags;
    private final StreamTraffic streams;
    private final long budget;

    /** Large floods take most of a run's time, so they stop once they could have filled the budget. */
    private long largeVolumeLeft;

    Floods(Scenario scenario, Simulation simulation, long budget) {
        this.scenario = scenario;
        this.budget = budget;
        scheduler = simulation.scheduler;
        tags = simulation.tags;
        streams = simulation.streams;
        largeVolumeLeft = budget;
    }

    /** Sends what nobody has asked for, mostly more than the sender's share. */
    void flood(Side side) {
        boolean large = largeVolumeLeft > 0 && scenario.oneIn(3);
        long volume = large ? budget * 2 / 5 : SMALL_VOLUME + scenario.random.nextLong(budget / 32);
        largeVolumeLeft -= large ? volume : 0;
        send(side, volume);
    }

    /** Sends more than the largest window, which a sender whose credit had not lapsed would get through. */
    void floodHard(Side side) {
        if (largeVolumeLeft > -budget / 2) {
            long volume = Math.max(budget / 7, Math.min(budget * 2 / 5, 2 * Shares.EXCESS));
            largeVolumeLeft -= volume;
            send(side, volume);
        } else {
            send(side, SMALL_VOLUME);
        }
    }

    /** Moves enough to a server that is waiting for it to give the sender a large window. */
    void transfer(Side side) {
        long volume = budget / 4;
        if (scenario.oneIn(4)) {
            // Long enough for a mapped fetch to take several turns.
            int length = (int) Math.min(volume, 150_000);
            tags.receive(side.peer.process, TagTraffic.tag(side, TagTraffic.CHANNELS), Worker.MASK_EXACT, length);
            tags.send(side, TagTraffic.CHANNELS, length, false);
        } else {
            streams.receive(side.peer, volume, true);
            streams.send(side, volume);
        }
        scheduler.runUntilQuiet();
    }

    /** Receives a part of a flood, which may let its sender go on for a while. */
    void release(Side side) {
        if (!side.isLive()) {
            return;
        }
        long unread = side.peer.endpoint.stream().available();
        if (unread > 0 && !scenario.oneIn(3)) {
            streams.receive(side.peer, 1 + scenario.random.nextLong(2 * unread), scenario.oneIn(2));
        }
        for (int count = scenario.random.nextInt(12); count > 0; count--) {
            long tag = TagTraffic.tag(side, scenario.random.nextInt(TagTraffic.CHANNELS));
            tags.receive(
                    side.peer.process, tag, scenario.oneIn(3) ? Worker.MASK_EXACT : TagTraffic.SENDER, LONGEST_MESSAGE);
            if (scenario.oneIn(3)) {
                scheduler.step(scenario.oneIn(2) ? side.process : side.peer.process);
            }
        }
    }

    private void send(Side side, long volume) {
        if (!side.isUsable()) {
            return;
        }
        int way = volume > MOST_MESSAGES * 4000 ? 2 + scenario.random.nextInt(2) : scenario.random.nextInt(4);
        boolean withTags = way != 3;
        int longest = (int) Math.min(LONGEST_MESSAGE - 100, side.count("rendezvousThreshold") - 100);
        int typical = scenario.oneIn(8) ? longest / 8 : longest;
        long left = volume;
        if (way == 2) {
            // What fills the share goes as a stream, so that the tagged messages find their sender held back.
            long streamed = Math.max(volume / 2, volume - 16L * longest);
            streams.send(side, streamed);
            left -= streamed;
        }
        for (int count = 0; withTags && left > 0 && count < MOST_MESSAGES; count++) {
            int length = scenario.oneIn(6) ? scenario.length() : typical / 2 + scenario.random.nextInt(typical / 2);
            tags.send(side, scenario.random.nextInt(TagTraffic.CHANNELS), length, scenario.oneIn(30));
            left -= Shares.cost(length);
        }
        if (left > 0 && way >= 2) {
            streams.send(side, left);
        }
        side.process.collect();
    }
}
