package dev.weft.failures;

import dev.weft.testing.ChildJvm;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * A process's memory and descriptors after a garbage collection.
 *
 * @param heap live bytes
 * @param resident bytes, according to the kernel
 * @param descriptors all but those of ordinary files, which the JVM opens as it loads classes
 */
record ResourceUsage(long heap, long resident, long descriptors) {
    static final long MIB = 1 << 20;

    /** Makes the whole heap resident from the start, so that {@link #resident} changes only with native memory. */
    static ChildJvm.Launch withHeap(int mebibytes, ChildJvm.Launch launch) {
        return launch.option("-Xms" + mebibytes + "m")
                .option("-Xmx" + mebibytes + "m")
                .option("-XX:+AlwaysPreTouch")
                .option("-XX:MarkSweepDeadRatio=0");
    }

    static ResourceUsage of(ChildJvm peer) {
        return parse(ProcessFixture.ask(peer, "usage"));
    }

    static ResourceUsage parse(String line) {
        long[] values =
                Arrays.stream(line.split(" ", -1)).mapToLong(Long::parseLong).toArray();
        return new ResourceUsage(values[0], values[1], values[2]);
    }

    static ResourceUsage measure() {
        System.gc();
        long heap = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                .sum();
        try (Stream<String> status = Files.lines(Path.of("/proc/self/status"));
                Stream<Path> links = Files.list(Path.of("/proc/self/fd"))) {
            String resident =
                    status.filter(line -> line.startsWith("VmRSS:")).findFirst().orElseThrow();
            return new ResourceUsage(
                    heap,
                    1024 * Long.parseLong(resident.replaceAll("\\D", "")),
                    links.filter(ResourceUsage::isNotOrdinaryFile).count());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    String toLine() {
        return heap + " " + resident + " " + descriptors;
    }

    ResourceUsage minus(ResourceUsage before) {
        return new ResourceUsage(heap - before.heap, resident - before.resident, descriptors - before.descriptors);
    }

    @Override
    public String toString() {
        return "heap %,d KiB, resident %,d KiB, %d descriptors".formatted(heap / 1024, resident / 1024, descriptors);
    }

    private static boolean isNotOrdinaryFile(Path link) {
        try {
            String target = Files.readSymbolicLink(link).toString();
            return !target.startsWith("/") || target.startsWith("/memfd:");
        } catch (IOException closedMeanwhile) {
            return false;
        }
    }
}
