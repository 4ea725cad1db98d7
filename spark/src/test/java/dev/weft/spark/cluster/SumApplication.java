package dev.weft.spark.cluster;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** The driver behind {@link SumBenchmark}. */
public final class SumApplication extends BenchmarkCommands {
    private static final int ITERATIONS = 10;

    private final JavaSparkContext spark;
    private final boolean usesWeft;
    private final Map<Long, VectorSum> sums = new HashMap<>();
    private long bytesThroughWeft;

    private SumApplication(JavaSparkContext spark, boolean usesWeft) {
        this.spark = spark;
        this.usesWeft = usesWeft;
    }

    /** Takes whether to use Weft, and Weft's transports. */
    public static void main(String[] arguments) throws TimeoutException, IOException, InterruptedException {
        SparkConf conf = new SparkConf()
                .setMaster("local-cluster[2,1,2048]")
                .set("spark.cores.max", "2")
                .set("spark.executor.memory", "2g")
                .set("spark.executor.extraJavaOptions", "-Xms2g")
                .set("spark.shuffle.weft.tls", arguments[1])
                // These are for Spark's own way, which then copies a vector in bulk and does nothing else to it.
                .set("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
                .set("spark.kryo.unsafe", "true")
                .set("spark.kryoserializer.buffer.max", "1g")
                .set("spark.broadcast.compress", "false")
                .set("spark.broadcast.checksum", "false");
        try (JavaSparkContext spark = new JavaSparkContext(conf)) {
            new SumApplication(spark, Boolean.parseBoolean(arguments[0])).serve();
        }
    }

    @Override
    Map<String, Long> takeTurn(String operation, long size) {
        return switch (operation) {
            case "spark_sum" -> Map.of("job", time(size, 1));
            case "spark_sums" -> Map.of("iteration", time(size, ITERATIONS) / ITERATIONS);
            default -> throw new IllegalArgumentException("there is no operation " + operation);
        };
    }

    private long time(long size, int iterations) {
        VectorSum sum = sums.computeIfAbsent(size, _ -> new VectorSum(spark, size, usesWeft));
        bytesThroughWeft += usesWeft ? size * iterations : 0;
        return sum.time(iterations);
    }

    @Override
    long bytesThroughWeft() {
        return bytesThroughWeft;
    }
}
