package dev.weft.bench.scale;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LongSummaryStatistics;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;

/**
 * The memory in use: live objects, resident private pages outside the heap, and the host's shared memory. Only the
 * difference between two readings on a quiet machine means anything. The kernel's own memory for sockets is not in it.
 */
final class Footprint {
    private static final Pattern HEAP_BOUND = Pattern.compile("0x(\\p{XDigit}+)");
    private static final Pattern MAPPING = Pattern.compile("(\\p{XDigit}+)-\\p{XDigit}+ .*");

    private Footprint() {}

    static long bytes() throws IOException, JMException {
        LongSummaryStatistics heap = HEAP_BOUND
                .matcher(ask("gcHeapInfo"))
                .results()
                .mapToLong(bound -> Long.parseUnsignedLong(bound.group(1), 16))
                .summaryStatistics();
        System.gc();
        long objects = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
        ask("systemTrimNativeHeap");
        return objects + privateBytesOutside(heap) + sharedBytes();
    }

    private static long privateBytesOutside(LongSummaryStatistics heap) throws IOException {
        long total = 0;
        boolean counts = false;
        for (String line : Files.readAllLines(Path.of("/proc/self/smaps"))) {
            var mapping = MAPPING.matcher(line);
            if (mapping.matches()) {
                long start = Long.parseUnsignedLong(mapping.group(1), 16);
                counts = start < heap.getMin() || start >= heap.getMax();
            } else if (counts && line.startsWith("Anonymous:")) {
                total += bytesIn(line);
            }
        }
        return total;
    }

    /** A process's own counts would miss the pages of a memfd that it has allocated and not touched. */
    private static long sharedBytes() throws IOException {
        return Files.readAllLines(Path.of("/proc/meminfo")).stream()
                .filter(line -> line.startsWith("Shmem:"))
                .mapToLong(Footprint::bytesIn)
                .sum();
    }

    private static long bytesIn(String line) {
        return 1024 * Long.parseLong(line.replaceAll("\\D", ""));
    }

    private static String ask(String command) throws JMException {
        ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
        return (String)
                ManagementFactory.getPlatformMBeanServer().invoke(commands, command, new Object[0], new String[0]);
    }
}
