package dev.weft.internal.multilane;

import java.util.ArrayList;
import java.util.List;

/**
 * Decides how many members each link should have, by trying. While bulk moves, it adds every further link, and then doubles
 * the sockets on each for as long as that helps. What does not measure faster is closed, and tried again ever more rarely.
 * It also tries half as many sockets, in case a gain had another cause or has gone.
 */
final class StripingPolicy {
    // A trial measures what there is, lets the new members settle, and measures again. All are in ticks.
    private static final int BASELINE_TICKS = 3;
    private static final int SETTLING_TICKS = 5;
    private static final int TRIAL_TICKS = 10;
    private static final int IDLE_TICKS = 50;
    private static final int FIRST_PAUSE_TICKS = 100;
    private static final int LONGEST_PAUSE_TICKS = 6000;

    private static final double LEAST_GAIN_OF_LINKS = 1.02;
    private static final double LEAST_GAIN_OF_SOCKETS = 1.25;
    private static final int MOST_SOCKETS_PER_LINK = 8;
    private static final int BULK_FRAGMENTS_PER_TICK = 4;

    /** A trial of sockets is given up after so many ticks, if it measures this much worse. */
    private static final int EARLY_TICKS = 3;

    private static final double CLEAR_LOSS = 0.9;

    /** A baseline for sockets is measured again while it rises by this much, as it does while code is being compiled. */
    private static final double STILL_RISING = 1.05;

    /** A trial that is interrupted more often goes on regardless, or short bursts would never lead to a verdict. */
    private static final int MOST_RESTARTS = 2;

    /**
     * Clouds cap a flow at 5 or 10 Gbit/s. A faster one is most likely limited by a processor, which a trial would only burden.
     */
    private static final double UNCAPPED_BYTES_PER_NANO = 11.0 / Byte.SIZE;

    private enum Change {
        MORE_LINKS,
        MORE_SOCKETS,
        FEWER_SOCKETS
    }

    private enum Phase {
        BASELINE,
        SETTLING,
        TRIAL,
        PAUSE
    }

    /** One for each of the peer's addresses, best first. */
    private final List<Link> links = new ArrayList<>();

    private final int fragmentLength;
    private final long tickNanos;

    // What has measured best, and what is being tried.
    private int keptLinks = 1;
    private int keptSockets = 1;
    private Change change;

    /** Whether fewer sockets are to be tried: after more were kept, and after each pause but the first. */
    private boolean socketsInDoubt;

    private Phase phase = Phase.BASELINE;
    private int ticks;
    private long bytes;
    private double baseline;
    private boolean wantsAny;
    private int restarts;
    private int idleTicks;
    private int pauseTicks = FIRST_PAUSE_TICKS;

    StripingPolicy(List<Link> candidates, int mostLinks, int fragmentLength, long tickNanos) {
        for (Link link : candidates) {
            if (links.size() < mostLinks && links.stream().noneMatch(known -> known.host.equals(link.host))) {
                links.add(link);
            }
        }
        this.fragmentLength = fragmentLength;
        this.tickNanos = tickNanos;
        change = links.size() > 1 ? Change.MORE_LINKS : Change.MORE_SOCKETS;
    }

    /** Returns how much must move in a tick for its speed to be worth measuring. */
    static long bulkPerTick(int fragmentLength) {
        return (long) BULK_FRAGMENTS_PER_TICK * fragmentLength;
    }

    /** Takes the bytes that have moved in both directions during a tick, and returns whether it wants any member. */
    boolean onTick(long moved) {
        // Less than bulk keeps the members, since the only link that is left may be slow.
        idleTicks = moved < fragmentLength ? idleTicks + 1 : 0;
        if (idleTicks >= IDLE_TICKS && wantsAny) {
            // What was kept comes back with the next bulk, without a trial.
            want(0, 0);
            restartTrial();
        } else if (idleTicks == 0) {
            if (moved >= bulkPerTick(fragmentLength)) {
                ticks++;
                bytes += moved;
                advance();
            }
            boolean trying = phase == Phase.SETTLING || phase == Phase.TRIAL;
            want(trying ? triedLinks() : keptLinks, trying ? triedSockets() : keptSockets);
        }
        return wantsAny;
    }

    /** Measures anew, if a trial is under way. */
    void restartTrial() {
        if (phase != Phase.PAUSE && (phase == Phase.BASELINE || restarts++ < MOST_RESTARTS)) {
            enter(Phase.BASELINE);
        }
    }

    private void advance() {
        switch (phase) {
            case BASELINE -> {
                if (ticks == (change == Change.MORE_LINKS && keptSockets == 1 ? BASELINE_TICKS : SETTLING_TICKS)) {
                    double rate = (double) bytes / ticks;
                    boolean rising = change == Change.MORE_SOCKETS && rate > STILL_RISING * baseline;
                    baseline = rate;
                    if (change == Change.MORE_SOCKETS
                            && rate > UNCAPPED_BYTES_PER_NANO * tickNanos * keptLinks * keptSockets) {
                        begin(Change.FEWER_SOCKETS);
                    } else {
                        enter(rising ? Phase.BASELINE : Phase.SETTLING);
                    }
                }
            }
            case SETTLING -> {
                if (ticks == SETTLING_TICKS) {
                    enter(Phase.TRIAL);
                }
            }
            case TRIAL -> {
                double gain = (double) bytes / ticks / baseline;
                if (ticks == TRIAL_TICKS
                        || (ticks == EARLY_TICKS && change != Change.MORE_LINKS && gain < CLEAR_LOSS)) {
                    judge(gain);
                }
            }
            case PAUSE -> {
                if (ticks >= pauseTicks) {
                    socketsInDoubt = pauseTicks > FIRST_PAUSE_TICKS;
                    baseline = 0;
                    pauseTicks = Math.min(4 * pauseTicks, LONGEST_PAUSE_TICKS);
                    begin(keptLinks < links.size() ? Change.MORE_LINKS : Change.MORE_SOCKETS);
                }
            }
        }
    }

    private int triedLinks() {
        return change == Change.MORE_LINKS ? links.size() : keptLinks;
    }

    private int triedSockets() {
        return switch (change) {
            case MORE_LINKS -> keptSockets;
            case MORE_SOCKETS -> 2 * keptSockets;
            case FEWER_SOCKETS -> keptSockets / 2;
        };
    }

    private void judge(double gain) {
        boolean keeps = gain
                >= switch (change) {
                    case MORE_LINKS -> LEAST_GAIN_OF_LINKS;
                    case MORE_SOCKETS -> LEAST_GAIN_OF_SOCKETS;
                    case FEWER_SOCKETS -> CLEAR_LOSS;
                };
        if (keeps) {
            keptLinks = triedLinks();
            keptSockets = triedSockets();
            baseline *= gain;
        }
        if (change == Change.MORE_LINKS) {
            begin(Change.MORE_SOCKETS);
        } else if (keeps) {
            socketsInDoubt = true;
            begin(change);
        } else {
            socketsInDoubt &= change == Change.MORE_SOCKETS;
            begin(Change.FEWER_SOCKETS);
        }
    }

    /** Begins the trial of a change, or of the next one that is possible, or else a pause. */
    private void begin(Change wanted) {
        change = wanted == Change.MORE_SOCKETS && !mayAddSockets() ? Change.FEWER_SOCKETS : wanted;
        restarts = 0;
        boolean possible = change != Change.FEWER_SOCKETS || (socketsInDoubt && keptSockets > 1);
        enter(possible ? Phase.BASELINE : Phase.PAUSE);
    }

    private boolean mayAddSockets() {
        return keptSockets < MOST_SOCKETS_PER_LINK && 2 * keptSockets * keptLinks <= LaneGroup.MOST_MEMBERS;
    }

    private void want(int linkCount, int sockets) {
        wantsAny = linkCount > 0;
        for (int index = 0; index < links.size(); index++) {
            links.get(index).wanted = index < linkCount ? sockets : 0;
        }
    }

    private void enter(Phase next) {
        phase = next;
        ticks = 0;
        bytes = 0;
    }
}
