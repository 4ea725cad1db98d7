package dev.weft.bench.pipe;

import dev.weft.bench.model.Measurement;
import dev.weft.bench.model.Percentile;
import dev.weft.bench.model.Workload;
import java.time.Duration;
import java.util.function.LongConsumer;
import org.HdrHistogram.Histogram;

/** The client: runs a workload against an {@link Echo}, first in short rounds to warm up. */
@SuppressWarnings("UnnecessaryLambda") // a method reference in the loop would allocate
final class Exerciser {
    private static final Duration WARM_UP_ROUND = Duration.ofMillis(50);
    private static final Duration LONGEST_WARM_UP = Duration.ofSeconds(10);

    /** Rounds without compiling that end the warm-up. */
    private static final int QUIET_ROUNDS = 3;

    /** A paced loop reaches its rare paths slowly, and one compilation stalls it for a whole time slice. */
    private static final int QUIET_PACED_ROUNDS = 20;

    private static final long BYTES_BETWEEN_CLOCK_READINGS = 1 << 16;
    private static final long ANSWER_ME = 1;
    private static final long PACED_INTERVAL_NANOS = 1_000_000_000 / Workload.PACED_RATE;

    /** Few, so that the warm-up has the loop compiled as a whole method, with its exit. */
    private static final int PACED_PER_CALL = 16;

    private final Pipe pipe;
    private final Workload workload;
    private final JitWatch jit = new JitWatch();
    private final Histogram roundTrips = new Histogram(Duration.ofMinutes(10).toNanos(), 3);

    /** Stamps count from here, and so are never one of the special ones. */
    private final long originNanos = System.nanoTime() - 1;

    private long unanswered;
    private long lastAnswer;
    private final LongConsumer count = stamp -> {
        unanswered--;
        lastAnswer = stamp;
    };
    private final LongConsumer countAndTime = due -> {
        unanswered--;
        roundTrips.recordValue(now() - due);
    };

    Exerciser(Pipe pipe, Workload workload) {
        this.pipe = pipe;
        this.workload = workload;
    }

    Measurement measure(double seconds) {
        warmUp();
        Measurement measurement = run((long) (seconds * 1e9));
        ask(Echo.QUIT);
        awaitAnswers();
        return measurement;
    }

    private void warmUp() {
        int needed = workload.test().equals(Workload.PACED) ? QUIET_PACED_ROUNDS : QUIET_ROUNDS;
        for (int quiet = 0; quiet < needed && now() < LONGEST_WARM_UP.toNanos(); ) {
            run(WARM_UP_ROUND.toNanos());
            ask(Echo.REST);
            boolean isQuiet = jit.rest();
            awaitAnswers();
            quiet = isQuiet && lastAnswer == Echo.QUIET ? quiet + 1 : 0;
        }
    }

    private Measurement run(long nanos) {
        roundTrips.reset();
        if (workload.test().equals(Workload.PACED)) {
            return paced(nanos);
        }
        return workload.isPingPong() ? pingPong(now() + nanos) : oneWay(nanos);
    }

    private Measurement pingPong(long end) {
        ask(ANSWER_ME);
        long before = now();
        do {
            before = bounce(before);
        } while (before < end);
        awaitAnswers();
        return new Measurement(roundTrips.getValueAtPercentile(50) / 2.0);
    }

    /** As in perftest, the clock is read while the message is under way. */
    private long bounce(long before) {
        awaitAnswers();
        ask(ANSWER_ME);
        long after = now();
        roundTrips.recordValue(after - before);
        return after;
    }

    private Measurement oneWay(long nanos) {
        long burst = Math.max(1, BYTES_BETWEEN_CLOCK_READINGS / workload.size());
        long start = now();
        long sent = 0;
        do {
            sendBurst(burst);
            sent += burst;
        } while (now() - start < nanos);
        ask(ANSWER_ME);
        awaitAnswers();
        return new Measurement((double) (now() - start) / (double) (sent + 1));
    }

    private Measurement paced(long nanos) {
        long due = now();
        for (long end = due + nanos; due < end; ) {
            due = pace(due);
        }
        while (unanswered > 0) {
            pipe.poll(countAndTime);
        }
        Measurement measurement = new Measurement(roundTrips.getValueAtPercentile(50) / 2.0);
        for (Percentile each : Percentile.ALL) {
            measurement = measurement.with(each.name(), (double) roundTrips.getValueAtPercentile(each.rank()));
        }
        return measurement;
    }

    /** Sends a few messages, each when it is due, and returns when the next is. */
    private long pace(long firstDue) {
        long due = firstDue;
        while (due < firstDue + PACED_PER_CALL * PACED_INTERVAL_NANOS) {
            if (now() >= due && pipe.offer(due)) {
                unanswered++;
                due += PACED_INTERVAL_NANOS;
            }
            pipe.poll(countAndTime);
        }
        return due;
    }

    private void sendBurst(long messages) {
        for (long index = 0; index < messages; index++) {
            send(Echo.SWALLOW);
        }
    }

    private void ask(long stamp) {
        send(stamp);
        unanswered++;
    }

    private void send(long stamp) {
        while (!pipe.offer(stamp)) {
            Thread.onSpinWait();
        }
    }

    private void awaitAnswers() {
        while (unanswered > 0) {
            pipe.poll(count);
        }
    }

    private long now() {
        return System.nanoTime() - originNanos;
    }
}
