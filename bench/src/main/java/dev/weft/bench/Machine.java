package dev.weft.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What Linux says about this host. */
final class Machine {
    private Machine() {}

    /** Checks the user's two processors, or else picks two, on different cores if there are such. */
    static List<Integer> twoProcessors(List<Integer> chosen) throws IOException {
        List<Integer> allowed = parseList(field("/proc/self/status", "Cpus_allowed_list"));
        if (!chosen.isEmpty()) {
            if (chosen.size() != 2 || chosen.getFirst().equals(chosen.getLast()) || !allowed.containsAll(chosen)) {
                throw new IllegalArgumentException("--cpus takes two different processors out of " + allowed);
            }
            return chosen;
        }
        if (allowed.size() < 2) {
            throw new IllegalArgumentException(
                    "both ends spin, so two processors are needed; there is only " + allowed);
        }
        int first = allowed.getFirst();
        Path topology = Path.of("/sys/devices/system/cpu/cpu" + first + "/topology/thread_siblings_list");
        List<Integer> siblings =
                Files.exists(topology) ? parseList(Files.readString(topology).strip()) : List.of(first);
        return List.of(
                first,
                allowed.stream()
                        .filter(each -> !siblings.contains(each))
                        .findFirst()
                        .orElse(allowed.get(1)));
    }

    static String describe() throws IOException {
        return field("/proc/cpuinfo", "model name") + " (family " + field("/proc/cpuinfo", "cpu family") + "), "
                + Runtime.getRuntime().availableProcessors() + " processors, "
                + System.getProperty("os.arch") + ", Linux " + System.getProperty("os.version") + ", Java "
                + Runtime.version();
    }

    /** Reads the kernel's form of a list, such as {@code 0-3,8}. */
    static List<Integer> parseList(String text) {
        return Stream.of(text.split(",", -1))
                .map(range -> range.split("-", -1))
                .flatMapToInt(ends ->
                        IntStream.rangeClosed(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1])))
                .boxed()
                .toList();
    }

    private static String field(String file, String name) throws IOException {
        return Files.readAllLines(Path.of(file)).stream()
                .filter(line -> line.startsWith(name))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElse("unknown " + name);
    }
}
