package dev.weft.bench.model;

import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The outcome of one run.
 *
 * @param nanos the time for one message or item: half a round trip in a ping-pong, and the inverse of the rate otherwise
 * @param others further figures, by one-word names
 */
public record Measurement(double nanos, Map<String, Double> others) {
    /** The processor time of both ends for one message. */
    public static final String CPU_NANOS = "cpu";

    /** The memory that one item holds. */
    public static final String BYTES = "bytes";

    public static final String LINE_START = "figures ";

    public Measurement(double nanos) {
        this(nanos, Map.of());
    }

    /** Reads what {@link #toLine} wrote. */
    public static Measurement ofLine(String line) {
        String[] words = line.substring(LINE_START.length()).split(" ", -1);
        Measurement measurement = new Measurement(Double.parseDouble(words[0]));
        for (int index = 1; index < words.length; index += 2) {
            measurement = measurement.with(words[index], Double.parseDouble(words[index + 1]));
        }
        return measurement;
    }

    public Measurement with(String name, double figure) {
        Map<String, Double> more = new TreeMap<>(others);
        more.put(name, figure);
        return new Measurement(nanos, more);
    }

    public double get(String name) {
        return Objects.requireNonNull(others.get(name), name);
    }

    /** Returns the form in which a measuring process prints it. */
    public String toLine() {
        return others.entrySet().stream()
                .map(other -> " " + other.getKey() + " " + other.getValue())
                .collect(Collectors.joining("", LINE_START + nanos, ""));
    }
}
