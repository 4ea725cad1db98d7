package dev.weft.cli.perftest;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.function.LongToDoubleFunction;
import java.util.function.UnaryOperator;

/** The rounds before the measured one. After each, the two ends agree on whether there is another. */
final class WarmUp {
    private static final Duration NATIVE_TIME = Duration.ofMillis(100);
    private static final Duration ROUND = Duration.ofMillis(50);
    private static final Duration LIMIT = Duration.ofSeconds(10);

    /** Timed tests make the short table of {@code --pair}, which should come quickly. */
    private static final Duration TIMED_LIMIT = Duration.ofSeconds(3);

    private static final byte STOP = 0;
    private static final byte CONTINUE = 1;

    private final Parameters parameters;
    private final LongToDoubleFunction round;
    private final UnaryOperator<byte[]> exchange;
    private final long startNanos = System.nanoTime();
    private final JitWatch jit = new JitWatch();
    private double nanosPerIteration;

    /**
     * @param round runs some iterations, and returns the nanoseconds for one
     * @param exchange the control connection's exchange
     */
    WarmUp(Parameters parameters, LongToDoubleFunction round, UnaryOperator<byte[]> exchange) {
        this.parameters = parameters;
        this.round = round;
        this.exchange = exchange;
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
            return Math.max(1, agree(iterationsIn(parameters.seconds * 1e9), true));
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
            byte[] answer = exchange.apply(new byte[] {continues ? CONTINUE : STOP});
            if (answer.length != 1) {
                throw SocketControl.outOfSync();
            }
            if (!continues && answer[0] == STOP) {
                return;
            }
        }
    }

    private void runUntilCompiled() {
        long count = agree(iterationsIn((double) ROUND.toNanos()), true);
        while (count > 0) {
            nanosPerIteration = round.applyAsDouble(count);
            count = agree(iterationsIn((double) ROUND.toNanos()), wantsMore());
        }
    }

    /** Returns the smaller of the two ends' counts, or 0 if neither wants to go on. */
    private long agree(long count, boolean continues) {
        byte[] offer = new byte[Long.BYTES + 1];
        Control.littleEndian(offer).putLong(count).put(continues ? CONTINUE : STOP);
        ByteBuffer answer = Control.littleEndian(exchange.apply(offer));
        if (answer.capacity() != offer.length) {
            throw SocketControl.outOfSync();
        }
        long agreed = Math.min(count, answer.getLong());
        return continues || answer.get() == CONTINUE ? agreed : 0;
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
