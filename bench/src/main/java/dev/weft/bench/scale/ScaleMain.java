package dev.weft.bench.scale;

import dev.weft.Context;
import dev.weft.bench.model.Measurement;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import javax.management.JMException;

/**
 * Prints the time and the memory for one item of a {@link Load}. The arguments are its name, the items on each pair of
 * workers, the number of pairs, and the seconds to measure for.
 */
public final class ScaleMain {
    private static final Duration WARM_UP = Duration.ofMillis(1500);

    /** Long enough for an endpoint to count as idle, and give back what it will. */
    private static final Duration IDLE_TIME = Duration.ofMillis(2200);

    private static final Duration NAP = Duration.ofMillis(5);

    private final Context context;
    private final String test;
    private final int count;
    private final int parts;
    private final List<MemorySegment> buffers;

    private ScaleMain(Context context, String test, int count, int parts) {
        this.context = context;
        this.test = test;
        this.count = count;
        this.parts = parts;
        // Each part has its own, so that small ones gain nothing from the cache.
        buffers = Stream.generate(() -> Arena.global().allocate(Load.bufferSize(test, count)))
                .limit(parts)
                .toList();
    }

    public static void main(String[] arguments) throws IOException, JMException {
        try (Context context = Context.open()) {
            ScaleMain scale = new ScaleMain(
                    context, arguments[0], Integer.parseInt(arguments[1]), Integer.parseInt(arguments[2]));
            // Its first reading loads classes, and starts threads.
            Footprint.bytes();
            scale.nanosAnItem(WARM_UP.toNanos());
            double nanos = scale.nanosAnItem((long) (Double.parseDouble(arguments[3]) * 1e9));
            System.out.println(new Measurement(nanos)
                    .with(Measurement.BYTES, scale.bytesAnItem())
                    .toLine());
        }
    }

    /** Returns the median of as many rounds as fit in the time. */
    private double nanosAnItem(long nanos) {
        List<Long> rounds = new ArrayList<>();
        for (long first = System.nanoTime(); rounds.isEmpty() || System.nanoTime() - first < nanos; ) {
            List<Load> loads = newLoads();
            long start = System.nanoTime();
            // All parts are held at once, so that they take as much of the caches as the whole does.
            loads.forEach(Load::fill);
            loads.forEach(Load::drain);
            rounds.add(System.nanoTime() - start);
            loads.forEach(load -> load.duo.close());
        }
        return (double) rounds.stream().sorted().toList().get(rounds.size() / 2) / count / parts;
    }

    private double bytesAnItem() throws IOException, JMException {
        List<Load> loads = newLoads();
        long before = Footprint.bytes();
        loads.forEach(Load::fill);
        if (test.equals(Load.ENDPOINTS)) {
            for (long start = System.nanoTime(); System.nanoTime() - start < IDLE_TIME.toNanos(); ) {
                loads.forEach(load -> load.duo.progress());
                LockSupport.parkNanos(NAP.toNanos());
            }
        }
        long after = Footprint.bytes();
        loads.forEach(Load::drain);
        return (double) (after - before) / count / parts;
    }

    private List<Load> newLoads() {
        return buffers.stream()
                .map(buffer -> Load.of(test, new Duo(context), count, buffer))
                .toList();
    }
}
