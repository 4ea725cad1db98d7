package dev.weft.bench.contender;

import java.util.Map;

/** What the links would carry if they were all full and had no headers. It runs nothing. */
public record SumOfLinks(String name) implements Contender {
    @Override
    public Instance start(Workload measured, Testbed testbed) {
        int megabits = measured.transport().links().stream()
                .mapToInt(ShapedLink::megabits)
                .sum();
        return () -> Map.of(Instance.TIME, (double) measured.size() * Byte.SIZE * 1e3 / megabits);
    }
}
