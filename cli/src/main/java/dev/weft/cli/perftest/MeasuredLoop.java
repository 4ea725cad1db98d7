package dev.weft.cli.perftest;

import java.util.function.Consumer;

/** Repeats a test's iteration under a {@link Meter}, and reports every second. */
abstract class MeasuredLoop {
    /** How long a sample lasts at the end whose figures count. */
    static final long SAMPLE_NANOS = 4_000;

    private static final long REPORT_NANOS = 1_000_000_000;

    /**
     * The loop returns this often. Reports and checks happen in between, so the compiled loop holds no branch that the
     * warm-up never took. Taking such a branch would deoptimize it.
     */
    private static final long SLICE_NANOS = 5_000_000;

    private final Meter meter;

    MeasuredLoop(Meter meter) {
        this.meter = meter;
    }

    /** Gets ready for a round, before the clock starts. */
    abstract void begin();

    abstract void iterate(int count);

    /** Completes a round of this many iterations, before the clock stops. */
    abstract void finish(long iterations);

    /** Called every few milliseconds, and may throw to give up. */
    void check() {}

    /** Tells whether only the other end has iterations to do. */
    boolean isPassive() {
        return false;
    }

    /** Runs a round, from its first operation to the end of {@link #finish}. */
    final Result run(long iterations, Consumer<Result> interim) {
        begin();
        long now = System.nanoTime();
        meter.start(now);
        while (!isPassive() && meter.iterations() < iterations) {
            long sliceStart = now;
            long before = meter.iterations();
            now = runSlice(iterations, now + SLICE_NANOS);
            meter.regroup(meter.iterations() - before, now - sliceStart);
            if (meter.iterations() < iterations) {
                check();
            }
            if (meter.nanosSinceReport() >= REPORT_NANOS && meter.iterations() < iterations) {
                interim.accept(meter.report(now));
            }
        }
        finish(iterations);
        return meter.report(System.nanoTime());
    }

    private long runSlice(long iterations, long endNanos) {
        long now;
        do {
            int count = (int) Math.min(meter.group(), iterations - meter.iterations());
            iterate(count);
            now = System.nanoTime();
            meter.sample(count, now);
        } while (meter.iterations() < iterations && now - endNanos < 0);
        return now;
    }
}
