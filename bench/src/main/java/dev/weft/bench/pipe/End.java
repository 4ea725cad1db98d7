package dev.weft.bench.pipe;

import dev.weft.bench.model.Workload;
import java.util.List;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/** What one of the two JVMs is told. */
public record End(boolean isServer, Workload workload, int port, int processor, double seconds) {
    private static final int WORDS = 7;

    /** Reads one or more that follow each other. */
    public static List<End> fromArguments(List<String> words) {
        return words.stream().gather(Gatherers.windowFixed(WORDS)).map(End::of).toList();
    }

    private static End of(List<String> words) {
        return new End(
                Boolean.parseBoolean(words.get(0)),
                Workload.fromWords(words.subList(1, 4)),
                Integer.parseInt(words.get(4)),
                Integer.parseInt(words.get(5)),
                Double.parseDouble(words.get(6)));
    }

    public List<String> toArguments() {
        return Stream.<Object>of(
                        isServer, workload.transport(), workload.test(), workload.size(), port, processor, seconds)
                .map(String::valueOf)
                .toList();
    }

    /** Returns the length of a message. */
    public int size() {
        return Math.toIntExact(workload.size());
    }
}
