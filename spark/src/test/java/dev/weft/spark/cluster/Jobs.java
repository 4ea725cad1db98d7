package dev.weft.spark.cluster;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.spark.HashPartitioner;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;
import scala.math.Ordering;

/** Seeded jobs. Each returns a digest of its whole result, in the order that the job defines. */
final class Jobs {
    private static final int MAPS = 4;
    private static final int RECORDS_PER_MAP = 10_000;

    private Jobs() {}

    static String sort(JavaSparkContext spark) {
        return digest(pairs(spark, Integer.MAX_VALUE).sortByKey(true, 3).keys().collect());
    }

    static String groupBy(JavaSparkContext spark) {
        return digestSorted(pairs(spark, 500)
                .groupByKey(3)
                .mapValues(values -> StreamSupport.stream(values.spliterator(), false)
                        .sorted()
                        .toList()
                        .toString())
                .collect());
    }

    /** Counts the values of each key, so that mistaking a combiner for a value changes the result. */
    static String combine(JavaSparkContext spark, boolean onMapSide, boolean ordered) {
        JavaPairRDD<Integer, Long> counts = pairs(spark, 500)
                .combineByKey(_ -> 1L, (count, _) -> count + 1, Long::sum, new HashPartitioner(2), onMapSide, null);
        if (!ordered) {
            return digestSorted(counts.collect());
        }
        @SuppressWarnings("unchecked")
        var shuffled = (ShuffledRDD<Integer, Long, Long>) counts.rdd();
        @SuppressWarnings("unchecked")
        var ascending = (Ordering<Integer>) (Ordering<?>) Ordering.Int$.MODULE$;
        shuffled.setKeyOrdering(ascending);
        return digest(counts.collect());
    }

    /** Joins on a key that most rows share, and reports the plan that adaptive execution ended with. */
    static String skewedJoin(SparkSession session, String planKey) {
        Dataset<Row> joined = session.sql("""
                SELECT l.id, l.padding, r.value
                FROM (SELECT id, IF(id % 10 < 8, 0, id % 1000) AS key, md5(string(id)) AS padding
                      FROM range(0, 40000, 1, 4)) l
                JOIN (SELECT id AS key, id * 7 AS value FROM range(0, 1000, 1, 2)) r ON l.key = r.key
                """);
        String digest = digestSorted(joined.collectAsList());
        SparkSubmit.report(planKey, joined.queryExecution().executedPlan());
        return digest;
    }

    /**
     * Has one task read four partitions in turn. In the middle of the first, it kills those of the given executors that
     * are not its own, once.
     */
    static String readWhileKilling(JavaSparkContext spark, List<Long> executorPids) {
        return digestSorted(pairs(spark, 500)
                .partitionBy(new HashPartitioner(4))
                .coalesce(1)
                .mapPartitions(records -> {
                    List<Tuple2<Integer, Long>> read = new ArrayList<>(List.of(records.next()));
                    if (TaskContext.get().stageAttemptNumber() == 0) {
                        executorPids.stream()
                                .filter(pid -> pid != ProcessHandle.current().pid())
                                .forEach(pid -> ProcessHandle.of(pid).ifPresent(Jobs::kill));
                    }
                    records.forEachRemaining(read::add);
                    return read.iterator();
                })
                .collect());
    }

    /** Overwrites the middle of the map output's data files, which have long blocks, and then reads it. */
    static String readAfterCorrupting(JavaSparkContext spark, boolean corrupts) {
        JavaPairRDD<Integer, Long> shuffled = pairs(spark, Integer.MAX_VALUE).partitionBy(new HashPartitioner(1));
        shuffled.count();
        if (corrupts) {
            int shuffleId =
                    ((ShuffleDependency<?, ?, ?>) shuffled.rdd().dependencies().head()).shuffleId();
            try (Stream<Path> files = Files.walk(Path.of(System.getenv("SPARK_LOCAL_DIRS")))) {
                String name = "shuffle_" + shuffleId + "_\\d+_0\\.data";
                for (Path file : files.filter(
                                each -> each.getFileName().toString().matches(name))
                        .toList()) {
                    try (FileChannel data = FileChannel.open(file, StandardOpenOption.WRITE)) {
                        data.write(ByteBuffer.allocate(100), data.size() / 2);
                    }
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return digestSorted(shuffled.collect());
    }

    private static void kill(ProcessHandle executor) {
        executor.destroyForcibly();
        executor.onExit().join();
    }

    static JavaPairRDD<Integer, Long> pairs(JavaSparkContext spark, int keys) {
        return spark.parallelize(IntStream.range(0, MAPS).boxed().toList(), MAPS)
                .flatMapToPair(seed -> {
                    Random random = new Random(seed);
                    return IntStream.range(0, RECORDS_PER_MAP)
                            .mapToObj(_ -> new Tuple2<>(random.nextInt(keys), random.nextLong()))
                            .iterator();
                });
    }

    static String digestSorted(List<?> rows) {
        return digest(rows.stream().map(Object::toString).sorted().toList());
    }

    private static String digest(List<?> rows) {
        return rows.size() + " rows, " + UUID.nameUUIDFromBytes(rows.toString().getBytes(StandardCharsets.UTF_8));
    }
}
