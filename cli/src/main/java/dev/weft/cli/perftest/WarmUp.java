package dev.weft.cli.perftest;

import java.time.Duration;
import java.util.function.LongToDoubleFunction;

/** The rounds before the measured one. After each, the two ends or the ranks agree on whether there is another. */
final class WarmUp {
    private static final Duration NATIVE_TIME = Duration.ofMillis(100);
    private static final Duration ROUND = Duration.ofMillis(50);
    private static final Duration LIMIT = Duration.ofSeconds(10);

    /** Timed tests make the short table of {@code --pair}, which should come quickly. */
    private static final Duration TIMED_LIMIT = Duration.ofSeconds(3);

    private final Parameters parameters;
    private final LongToDoubleFunction round;
    private final Vote vote;
    private final long startNanos = System.nanoTime();
    private final JitWatch jit = new JitWatch();
    private double nanosPerIteration;

    /**
     * @param round runs some iterations, and returns the nanoseconds for one
     */
    WarmUp(Parameters parameters, LongToDoubleFunction round, Vote vote) {
        this.parameters = parameters;
        this.round = round;
        this.vote = vote;
    }

    /** Warms up, and returns how many iterations to measure. */
    long run(boolean weftPeer) {
        if (parameters.warmUpIterations > 0) {
            runDoublingRounds(weftPeer);
            if (weftPeer) {
                runUntilCompiled();
            }
        }
        if (parameters.seconds > 0) {
            return Math.max(1, vote.agree(iterationsIn(parameters.seconds * 1e9), true));
        }
        return parameters.iterations == 0 ? Long.MAX_VALUE : parameters.iterations;
    }

    /**
     * ucx_perftest's warm-up: ever longer rounds, until {@code -w} iterations are done or both ends are out of time. A
     * native peer has no further warm-up, so with one we ask for more rounds until the JIT has settled.
     */
    private void runDoublingRounds(boolean weftPeer) {
        for (long count = 1, done = 0; done < parameters.warmUpIterations; done += count, count *= 2) {
            nanosPerIteration = round.applyAsDouble(count);
            boolean continues = isWithin(NATIVE_TIME) || (!weftPeer && wantsMore());
            if (!vote.anyContinues(continues)) {
                return;
            }
        }
    }

    private void runUntilCompiled() {
        long count = vote.agree(iterationsIn((double) ROUND.toNanos()), true);
        while (count > 0) {
            nanosPerIteration = round.applyAsDouble(count);
            count = vote.agree(iterationsIn((double) ROUND.toNanos()), wantsMore());
        }
    }

    private long iterationsIn(double nanos) {
        return Math.max(1, (long) (nanos / Math.max(nanosPerIteration, 1)));
    }

    private boolean wantsMore() {
        return isWithin(parameters.seconds > 0 ? TIMED_LIMIT : LIMIT) && !jit.isSettled();
    }

    private boolean isWithin(Duration time) {
        return System.nanoTime() - startNanos < time.toNanos();
    }
}
