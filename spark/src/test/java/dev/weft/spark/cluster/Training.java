package dev.weft.spark.cluster;

import dev.weft.collectives.Bootstrap;
import dev.weft.collectives.Group;
import dev.weft.examples.LogisticRegression;
import dev.weft.spark.SparkGroups;
import java.util.AbstractMap.SimpleEntry;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaSparkContext;

/** Runs the example {@link LogisticRegression} in a barrier stage. */
final class Training {
    static final String SAME_MODEL = "2 processes, 1 model, that of one process";

    /** Ranks add the same terms as one process, but in another order, and so round differently. */
    private static final double ROUNDING = 1e-12;

    private Training() {}

    /** Returns {@link #SAME_MODEL}, or what happened instead. */
    static String compareWithOneProcess(JavaSparkContext spark) {
        List<Map.Entry<Long, double[]>> ranks = BarrierStage.runTwo(spark, _ -> {
            try (Group group = SparkGroups.join()) {
                return new SimpleEntry<>(ProcessHandle.current().pid(), LogisticRegression.train(group));
            }
        });
        double[] model = ranks.getFirst().getValue();
        double[] alone = trainAlone();
        boolean isSame = IntStream.range(0, alone.length).allMatch(i -> Math.abs(model[i] - alone[i]) <= ROUNDING);
        return ranks.stream().map(Map.Entry::getKey).distinct().count() + " processes, "
                + ranks.stream()
                        .map(rank -> Arrays.toString(rank.getValue()))
                        .distinct()
                        .count() + " model, "
                + (isSame ? "that of one process" : Arrays.toString(model) + " and not " + Arrays.toString(alone));
    }

    private static double[] trainAlone() {
        try (Group group = Group.join(Bootstrap.fromEnvironment(Map.of()))) {
            return LogisticRegression.train(group);
        }
    }
}
