package dev.weft.internal.transport.ring;

import java.util.ArrayDeque;
import java.util.function.LongConsumer;

/**
 * Polls lanes once more, some time after they were armed under {@link Ordering#BARRIER}.
 *
 * <p>The kernel's global barrier may skip the peer's processor. The peer can then read its doorbell as unarmed while its
 * frame is still in its store buffer, where this side cannot see it, so neither side acts. That frame becomes visible
 * within microseconds, and for any later one the peer sees the armed doorbell. So one later poll closes the race, and the
 * writer still needs no fence.
 */
public final class Recheck {
    /**
     * Thousands of times longer than a store stays in a store buffer. It is long enough that a worker which sleeps often
     * is seldom woken just for this, and short enough for the rare frame that has to wait.
     */
    public static final long DELAY_NANOS = 10_000_000;

    private enum State {
        IDLE,
        SCHEDULED,

        /** A lane was armed after the timer started, so the timer must run for another full delay. */
        SCHEDULED_TWICE
    }

    private final LongConsumer timer;

    /** The suspended lanes that await a recheck, oldest first. The worker polls the active ones whenever it wakes. */
    private final ArrayDeque<RingLane> suspended = new ArrayDeque<>();

    /** How many of those were suspended before the timer started. */
    private int dueCount;

    private State state = State.IDLE;

    Recheck(LongConsumer timer) {
        this.timer = timer;
    }

    /** Includes a suspended lane in the recheck that is {@linkplain #schedule() scheduled} next. */
    void add(RingLane lane) {
        suspended.add(lane);
    }

    /** A running timer is not restarted, because that would cost each sleep a system call. */
    void schedule() {
        state = switch (state) {
            case IDLE -> startTimer();
            case SCHEDULED, SCHEDULED_TWICE -> State.SCHEDULED_TWICE;
        };
    }

    void onTimer() {
        for (; dueCount > 0; dueCount--) {
            RingLane lane = suspended.remove();
            if (lane.hasWork()) {
                lane.activate();
            }
        }
        state = switch (state) {
            case IDLE, SCHEDULED -> State.IDLE;
            case SCHEDULED_TWICE -> startTimer();
        };
    }

    private State startTimer() {
        dueCount = suspended.size();
        timer.accept(DELAY_NANOS);
        return State.SCHEDULED;
    }
}
