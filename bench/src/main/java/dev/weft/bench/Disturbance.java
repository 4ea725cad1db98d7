package dev.weft.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** The time that other programs take on the contenders' processors. Even a little spoils rates and tails. */
final class Disturbance {
    private static final double NANOS_PER_TICK = 1e7;
    private static final double HARMLESS_SHARE = 0.1;

    /** The kernel's counts are too coarse to tell less from nothing. */
    private static final long HARMLESS_TICKS = 15;

    private final List<String> processors;
    private final long startNanos = System.nanoTime();
    private final long startTicks;

    /** Starts watching. */
    Disturbance(int oneProcessor, int otherProcessor) throws IOException {
        processors = List.of("cpu" + oneProcessor, "cpu" + otherProcessor);
        startTicks = foreignTicks();
    }

    /** Returns the percent of one processor that was taken, or 0 if it is harmless. Our own children must have ended. */
    long percent() throws IOException {
        long ticks = foreignTicks() - startTicks;
        double share = (double) ticks * NANOS_PER_TICK / (double) (System.nanoTime() - startNanos);
        return ticks > HARMLESS_TICKS && share > HARMLESS_SHARE ? Math.round(100 * share) : 0;
    }

    private long foreignTicks() throws IOException {
        return foreignTicks(
                Files.readString(Path.of("/proc/stat")), Files.readString(Path.of("/proc/self/stat")), processors);
    }

    /** Takes the processors' user, nice, system and stolen time, less that of this process and its children. */
    static long foreignTicks(String systemStat, String ownStat, List<String> processors) {
        long busy = systemStat
                .lines()
                .map(line -> line.split(" +", -1))
                .filter(words -> processors.contains(words[0]))
                .mapToLong(words -> sum(words, 1, 2, 3, 8))
                .sum();
        return busy - sum(ownStat.substring(ownStat.lastIndexOf(')') + 2).split(" ", -1), 11, 12, 13, 14);
    }

    private static long sum(String[] words, int... columns) {
        return IntStream.of(columns)
                .mapToLong(column -> Long.parseLong(words[column]))
                .sum();
    }
}
