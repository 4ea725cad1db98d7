package dev.weft.bench.suite;

import dev.weft.bench.contender.SparkShuffle;
import dev.weft.bench.model.Case;
import dev.weft.bench.model.Metric;
import dev.weft.bench.model.Transport;
import dev.weft.bench.model.Workload;
import java.util.List;
import java.util.stream.Stream;

/** A Spark shuffle beside the stock one, which always uses TCP. {@code SHUFFLE_MIB} sets its size. */
public final class Shuffle implements Suite {
    private static final String SIZE_VARIABLE = "SHUFFLE_MIB";

    @Override
    public String name() {
        return "shuffle";
    }

    @Override
    public List<List<Case>> groups(boolean quick) {
        String mebibytes = System.getenv().getOrDefault(SIZE_VARIABLE, quick ? "128" : "2048");
        if (!mebibytes.matches("[1-9]\\d{0,6}")) {
            throw new IllegalArgumentException(SIZE_VARIABLE + " must be a number such as 2048, not " + mebibytes);
        }
        return Stream.of(Transport.values())
                .map(transport -> SparkShuffle.FIGURES.stream()
                        .map(figure -> new Workload(transport, figure, Long.parseLong(mebibytes) << 20))
                        .map(workload -> new Case(workload, Metric.TIME).against(SparkShuffle.STOCK, 1.0))
                        .toList())
                .toList();
    }

    @Override
    public Effort effort(boolean quick) {
        return new Effort(quick ? 1 : 3, 1);
    }

    @Override
    public boolean isInQuickRun() {
        return false;
    }
}
