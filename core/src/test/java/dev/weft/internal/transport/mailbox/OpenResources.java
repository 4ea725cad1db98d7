package dev.weft.internal.transport.mailbox;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What this process holds for mailboxes, according to the kernel. */
final class OpenResources {
    private static final String NAME = "memfd:weft-mailbox";

    private OpenResources() {}

    /** Counts sockets and mailbox files. */
    static long descriptors() {
        try (Stream<Path> links = Files.list(Path.of("/proc/self/fd"))) {
            return links.map(OpenResources::target)
                    .filter(target -> target.startsWith("socket:") || target.contains(NAME))
                    .count();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    static List<Long> mappings() {
        return lines("/proc/self/maps").stream()
                .filter(line -> line.contains(NAME))
                .map(line -> Long.parseUnsignedLong(line.substring(0, line.indexOf('-')), 16))
                .toList();
    }

    /** Returns the resident bytes of the mapping at an address. */
    static long resident(long address) {
        return lines("/proc/self/smaps").stream()
                .dropWhile(line -> !line.startsWith(Long.toHexString(address) + "-"))
                .filter(line -> line.startsWith("Rss:"))
                .map(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
                .findFirst()
                .orElseThrow();
    }

    private static String target(Path link) {
        try {
            return Files.readSymbolicLink(link).toString();
        } catch (IOException closedMeanwhile) {
            return "";
        }
    }

    private static List<String> lines(String path) {
        try {
            return Files.readAllLines(Path.of(path));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
