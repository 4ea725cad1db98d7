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

    /** A timed test is a quick look. */
    private static final Duration TIMED_LIMIT = Duration.ofSeconds(3);

    private static final byte STOP = 0;
    private static final byte GO_ON = 1;

    private final Parameters parameters;
    private final LongToDoubleFunction round;
    private final UnaryOperator<byte[]> exchange;
    private final long startNanos = System.nanoTime();
    private final JitWatch jit = new JitWatch();
    private double nanosPerIteration;

    /**
     * Takes a way to run a round of some iterations, which returns the time of one, and the control's exchange.
     */
    WarmUp(Parameters parameters, LongToDoubleFunction round, UnaryOperator<byte[]> exchange) {
        this.parameters = parameters;
        this.round = round;
        this.exchange = exchange;
    }

    /** Warms up, and returns how many iterations to measure. */
    long run(boolean weftPeer) {
        if (parameters.warmUpIterations > 0) {
            doubleUp(weftPeer);
            if (weftPeer) {
                settle();
            }
        }
        if (parameters.seconds > 0) {
            return Math.max(1, agree(iterationsIn(parameters.seconds * 1e9), true));
        }
        return parameters.iterations == 0 ? Long.MAX_VALUE : parameters.iterations;
    }

    /**
     * ucx_perftest's warm-up: ever longer rounds, until {@code -w} iterations are done or both ends are out of time. A
     * native peer knows no other, so with one we ask for more until the JIT has settled.
     */
    private void doubleUp(boolean weftPeer) {
        for (long count = 1, done = 0; done < parameters.warmUpIterations; done += count, count *= 2) {
            nanosPerIteration = round.applyAsDouble(count);
            boolean goOn = isWithin(NATIVE_TIME) || (!weftPeer && wantsMore());
            byte[] answer = exchange.apply(new byte[] {goOn ? GO_ON : STOP});
            if (answer.length != 1) {
                throw SocketControl.outOfStep();
            }
            if (!goOn && answer[0] == STOP) {
                return;
            }
        }
    }

    private void settle() {
        long count = agree(iterationsIn((double) ROUND.toNanos()), true);
        while (count > 0) {
            nanosPerIteration = round.applyAsDouble(count);
            count = agree(iterationsIn((double) ROUND.toNanos()), wantsMore());
        }
    }

    /** Returns the smaller of the two ends' counts, or 0 if neither wants to go on. */
    private long agree(long count, boolean goOn) {
        byte[] offer = new byte[Long.BYTES + 1];
        Control.littleEndian(offer).putLong(count).put(goOn ? GO_ON : STOP);
        ByteBuffer answer = Control.littleEndian(exchange.apply(offer));
        if (answer.capacity() != offer.length) {
            throw SocketControl.outOfStep();
        }
        long agreed = Math.min(count, answer.getLong());
        return goOn || answer.get() == GO_ON ? agreed : 0;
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
