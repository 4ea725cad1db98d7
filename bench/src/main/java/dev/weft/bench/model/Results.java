package dev.weft.bench.model;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The figure of every run, by suite, case and contender, in the order in which each first came. */
public final class Results {
    /** The contender that all others are compared with. */
    public static final String WEFT = "weft";

    /** One case of one suite, with at least one contender. */
    public record Entry(String suite, Case of, List<Summary> summaries) {
        public Optional<Summary> summaryOf(String contender) {
            return summaries.stream()
                    .filter(each -> each.contender().equals(contender))
                    .findFirst();
        }
    }

    private record Key(String suite, Workload workload, String figure) {
        Key(String suite, Case of) {
            this(suite, of.workload(), of.metric().name());
        }
    }

    private record Runs(Case of, Map<String, List<Double>> byContender) {}

    private final Map<Key, Runs> runs = new LinkedHashMap<>();

    public void add(String suite, Case of, String contender, double figure) {
        runs.computeIfAbsent(new Key(suite, of), _ -> new Runs(of, new LinkedHashMap<>()))
                .byContender()
                .computeIfAbsent(contender, _ -> new ArrayList<>())
                .add(figure);
    }

    /** Drops a case's runs. It keeps its place in the order. */
    public void forget(String suite, Case of) {
        runs.replace(new Key(suite, of), new Runs(of, new LinkedHashMap<>()));
    }

    public Optional<Entry> find(String suite, Case of) {
        return entry(new Key(suite, of));
    }

    public List<Summary> summaries(String suite, Case of) {
        return find(suite, of).map(Entry::summaries).orElse(List.of());
    }

    public List<Entry> entries() {
        return runs.keySet().stream().flatMap(key -> entry(key).stream()).toList();
    }

    private Optional<Entry> entry(Key key) {
        Runs found = runs.get(key);
        if (found == null || found.byContender().isEmpty()) {
            return Optional.empty();
        }
        List<Summary> summaries = found.byContender().entrySet().stream()
                .map(each -> new Summary(each.getKey(), found.of().metric(), List.copyOf(each.getValue())))
                .toList();
        return Optional.of(new Entry(key.suite(), found.of(), summaries));
    }
}
