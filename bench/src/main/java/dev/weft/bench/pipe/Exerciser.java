package dev.weft.bench.pipe;

import dev.weft.bench.model.Measurement;
import dev.weft.bench.model.Workload;
import java.time.Duration;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import org.HdrHistogram.Histogram;

/** The client: runs a workload against an {@link Echo}, first in short rounds to warm up. */
@SuppressWarnings("UnnecessaryLambda") // a method reference in the loop would allocate
final class Exerciser {
    private static final int WARM_UP_ROUNDS = 40;
    private static final Duration WARM_UP_ROUND = Duration.ofMillis(50);
    private static final long BYTES_BETWEEN_CLOCK_READINGS = 1 << 16;
    private static final long ANSWER_ME = 1;

    private final Pipe pipe;
    private final Workload workload;
    private final Histogram roundTrips = new Histogram(Duration.ofMinutes(10).toNanos(), 3);

    /** Stamps count from here, and so are never one of the two special ones. */
    private final long originNanos = System.nanoTime() - 1;

    private long unanswered;
    private final LongConsumer count = _ -> unanswered--;
    private final LongConsumer countAndTime = due -> {
        unanswered--;
        roundTrips.recordValue(now() - due);
    };

    Exerciser(Pipe pipe, Workload workload) {
        this.pipe = pipe;
        this.workload = workload;
    }

    Measurement measure(double seconds) {
        for (int round = 0; round < WARM_UP_ROUNDS; round++) {
            run(WARM_UP_ROUND.toNanos());
        }
        Measurement measurement = run((long) (seconds * 1e9));
        ask(Echo.QUIT);
        awaitAnswers();
        return measurement;
    }

    private Measurement run(long nanos) {
        roundTrips.reset();
        return switch (workload.test()) {
            case Workload.PING_PONG -> pingPong(now() + nanos);
            case Workload.ONE_WAY -> oneWay(nanos);
            case Workload.PACED -> paced(nanos);
            default -> throw new IllegalArgumentException("a pipe cannot run " + workload.test());
        };
    }

    /** As in perftest, the clock is read while the message is under way. */
    private Measurement pingPong(long end) {
        ask(ANSWER_ME);
        long before = now();
        do {
            awaitAnswers();
            ask(ANSWER_ME);
            long after = now();
            roundTrips.recordValue(after - before);
            before = after;
        } while (before < end);
        awaitAnswers();
        return new Measurement(roundTrips.getValueAtPercentile(50) / 2.0);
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
        long interval = Duration.ofSeconds(1).toNanos() / Workload.PACED_RATE;
        long due = now();
        long end = due + nanos;
        while (due < end || unanswered > 0) {
            if (due < end && now() >= due && pipe.offer(due)) {
                unanswered++;
                due += interval;
            }
            pipe.poll(countAndTime);
        }
        Map<Double, Double> percentiles = Measurement.PERCENTILES.stream()
                .collect(Collectors.toMap(rank -> rank, rank -> (double) roundTrips.getValueAtPercentile(rank)));
        return new Measurement(roundTrips.getValueAtPercentile(50) / 2.0, percentiles);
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
