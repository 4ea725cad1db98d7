package dev.weft.interop;

import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/** Message sizes that lie on both sides of the points where either side changes protocol. */
final class Sizes {
    /** One size for each protocol: empty, short, fragmented by one side and by both, and rendezvous. */
    static final List<Long> FEW = List.of(0L, 9L, 20_000L, 70_001L, 600_003L);

    /** Around each power of two, and around a full frame for each length that a frame's own header can have. */
    static final List<Long> EDGES = edges();

    private Sizes() {}

    private static List<Long> edges() {
        SortedSet<Long> sizes = new TreeSet<>(List.of((1L << 20) + 3));
        for (long power = 1; power <= 256 * 1024; power *= 2) {
            sizes.addAll(List.of(power - 1, power, power + 1));
        }
        for (long frame : List.of(8192L, 65536L)) {
            for (int header : List.of(8, 16, 20, 24, 32, 40)) {
                sizes.addAll(List.of(frame - header, frame - header + 1));
            }
        }
        return List.copyOf(sizes);
    }
}
