package dev.weft.simulation;

import java.util.List;

/** Moves the virtual clock, and drives the processes that are awake in a random order. */
final class Scheduler {
    /**
     * Longer than flow control takes to ask a sender, and far shorter than every timeout, so none can rescue a hang.
     */
    private static final long HORIZON_NANOS = 100_000_000;

    /** No frame takes this long, so whatever ends a longer silence is a timer. */
    private static final long SILENCE_NANOS = 200_000;

    /** How long a receive waits before held-back senders are asked for its message. */
    private static final int TIMER_NANOS = 1_000_000;

    private static final int MOST_ROUNDS = 200_000;

    private final Scenario scenario;
    private final List<SimulatedProcess> processes;

    Scheduler(Scenario scenario, List<SimulatedProcess> processes) {
        this.scenario = scenario;
        this.processes = processes;
    }

    /** Lets a little time pass, mostly less than a frame takes, and drives one process if it is awake. */
    void step(SimulatedProcess process) {
        // Now and then the pause is long enough for flow control's timer to fire in the middle of the script.
        scenario.world.advanceTo(
                scenario.world.now() + scenario.random.nextInt(scenario.oneIn(30) ? 2 * TIMER_NANOS : 5000));
        stepIfAwake(process);
    }

    /**
     * Drives one process alone until flow control's timer has fired, so that its questions to senders are under way.
     */
    void stepPastTimer(SimulatedProcess process) {
        for (int ticks = 1 + scenario.random.nextInt(2); ticks > 0; ticks--) {
            scenario.world.advanceTo(scenario.world.now() + TIMER_NANOS);
            stepIfAwake(process);
        }
    }

    void runUntilQuiet() {
        runUntil(scenario.world.now() + HORIZON_NANOS);
        scenario.isAtRest = true;
    }

    void runFor(long nanos) {
        scenario.note("pause for", nanos, "ns");
        long end = scenario.world.now() + nanos;
        runUntil(end);
        scenario.world.advanceTo(end);
    }

    private void runUntil(long horizon) {
        for (int rounds = 0; rounds < MOST_ROUNDS; rounds++) {
            long next = Long.MAX_VALUE;
            SimulatedProcess first = null;
            for (SimulatedProcess process : processes) {
                long wakeTime = process.wakeTime();
                if (wakeTime < next) {
                    next = wakeTime;
                    first = process;
                }
            }
            if (next > horizon) {
                return;
            }
            if (next > scenario.world.now() + SILENCE_NANOS) {
                first.checkIdle();
            }
            scenario.world.advanceTo(next);
            for (int turns = processes.size(); turns > 0; turns--) {
                stepIfAwake(scenario.pick(processes));
            }
        }
        scenario.check(false, "the workers", "never come to rest");
    }

    private void stepIfAwake(SimulatedProcess process) {
        if (process.wakeTime() <= scenario.world.now()) {
            process.step();
            process.sides.forEach(Side::watch);
        }
    }
}
