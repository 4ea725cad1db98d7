package dev.weft.bench.model;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A suite's measurements so far. */
public final class Results {
    /** The contender that all others are compared with. */
    public static final String WEFT = "weft";

    private final Map<Workload, Map<String, List<Measurement>>> runs = new LinkedHashMap<>();

    public void add(Workload workload, String contender, Measurement measurement) {
        runs.computeIfAbsent(workload, _ -> new LinkedHashMap<>())
                .computeIfAbsent(contender, _ -> new ArrayList<>())
                .add(measurement);
    }

    /** Sums up each contender that has run the workload, in the order of their first runs. */
    public List<Summary> summaries(Workload workload, Metric metric) {
        List<Summary> summaries = new ArrayList<>();
        runs.getOrDefault(workload, Map.of()).forEach((contender, measurements) -> {
            List<Double> figures = measurements.stream()
                    .map(measurement -> metric.reader().applyAsDouble(workload, measurement))
                    .toList();
            summaries.add(new Summary(contender, metric, figures));
        });
        return summaries;
    }
}
