package dev.weft.bench.measure;

import dev.weft.bench.contender.Testbed;
import dev.weft.cli.Pinning;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/** Times a cache line's crossing between the contenders' two processors, with two threads that count up in turn. */
final class CacheLineProbe implements AutoCloseable {
    private static final int CROSSINGS_PER_SAMPLE = 400;
    private static final int SAMPLES = 5;
    private static final int WARM_UP_PROBES = 100;

    private final ExecutorService timer;
    private final ExecutorService echo;

    CacheLineProbe(Testbed testbed) {
        timer = pinnedThread(testbed.clientProcessor());
        echo = pinnedThread(testbed.serverProcessor());
        for (int probe = 0; probe < WARM_UP_PROBES; probe++) {
            crossingNanos();
        }
    }

    double crossingNanos() {
        AtomicLong counter = new AtomicLong();
        echo.execute(() -> count(counter, 1, SAMPLES * CROSSINGS_PER_SAMPLE));
        return CompletableFuture.supplyAsync(() -> time(counter), timer).join();
    }

    @Override
    public void close() {
        timer.close();
        echo.close();
    }

    /** The shortest sample is the one that no wake-up or interrupt has lengthened. */
    private static double time(AtomicLong counter) {
        long shortest = Long.MAX_VALUE;
        for (long from = 0; from < SAMPLES * CROSSINGS_PER_SAMPLE; from += CROSSINGS_PER_SAMPLE) {
            long start = System.nanoTime();
            count(counter, from, from + CROSSINGS_PER_SAMPLE);
            shortest = Math.min(shortest, System.nanoTime() - start);
        }
        return (double) shortest / CROSSINGS_PER_SAMPLE;
    }

    /** Waits for every second value, and answers each with the next. */
    private static void count(AtomicLong counter, long from, long to) {
        for (long value = from; value < to; value += 2) {
            while (counter.get() != value) {
                // Thread.onSpinWait() would add its own delay.
            }
            counter.lazySet(value + 1);
        }
    }

    private static ExecutorService pinnedThread(int processor) {
        ExecutorService thread =
                Executors.newSingleThreadExecutor(Thread.ofPlatform().daemon().factory());
        CompletableFuture.runAsync(() -> Pinning.pin(List.of(processor)), thread)
                .join();
        return thread;
    }
}
