package dev.weft.simulation;

import java.util.List;

/** Moves the virtual clock, and drives the parties that are awake in a random order. */
final class Scheduler {
    /** Longer than flow control takes to ask a sender, and far shorter than every timeout, so none can rescue a hang. */
    private static final long HORIZON_NANOS = 100_000_000;

    /** No frame takes this long, so whatever ends a longer silence is a timer. */
    private static final long SILENCE_NANOS = 200_000;

    /** How long a receive waits before held-back senders are asked for its message. */
    private static final int TIMER_NANOS = 1_000_000;

    private static final int MOST_ROUNDS = 200_000;

    private final Stage stage;
    private final List<Party> parties;

    Scheduler(Stage stage, List<Party> parties) {
        this.stage = stage;
        this.parties = parties;
    }

    /** Lets a little time pass, mostly less than a frame takes, and drives one party if it is awake. */
    void step(Party party) {
        // Now and then the pause is long enough for flow control's timer to fire in the middle of the script.
        stage.world.advanceTo(stage.world.now() + stage.random.nextInt(stage.oneIn(30) ? 2 * TIMER_NANOS : 5000));
        stepIfAwake(party);
    }

    /** Drives one party alone until flow control's timer has fired, so that its questions to senders are under way. */
    void stepPastTimer(Party party) {
        for (int ticks = 1 + stage.random.nextInt(2); ticks > 0; ticks--) {
            stage.world.advanceTo(stage.world.now() + TIMER_NANOS);
            stepIfAwake(party);
        }
    }

    void runUntilQuiet() {
        runUntil(stage.world.now() + HORIZON_NANOS);
        stage.isAtRest = true;
    }

    void runFor(long nanos) {
        stage.note("pause for", nanos, "ns");
        long end = stage.world.now() + nanos;
        runUntil(end);
        stage.world.advanceTo(end);
    }

    private void runUntil(long horizon) {
        for (int rounds = 0; rounds < MOST_ROUNDS; rounds++) {
            long next = Long.MAX_VALUE;
            Party first = null;
            for (Party party : parties) {
                long wakeTime = party.wakeTime();
                if (wakeTime < next) {
                    next = wakeTime;
                    first = party;
                }
            }
            if (next > horizon) {
                return;
            }
            if (next > stage.world.now() + SILENCE_NANOS) {
                first.checkIdle();
            }
            stage.world.advanceTo(next);
            for (int turns = parties.size(); turns > 0; turns--) {
                stepIfAwake(stage.pick(parties));
            }
        }
        stage.check(false, "the workers", "never come to rest");
    }

    private void stepIfAwake(Party party) {
        if (party.wakeTime() <= stage.world.now()) {
            party.step();
            party.sides.forEach(Side::watch);
        }
    }
}
