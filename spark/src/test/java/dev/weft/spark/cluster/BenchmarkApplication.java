package dev.weft.spark.cluster;

import dev.weft.spark.cluster.BenchmarkShuffle.Shape;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** The driver behind {@link ShuffleBenchmark}. */
public final class BenchmarkApplication extends BenchmarkCommands {
    private final JavaSparkContext spark;
    private final Map<Shape, BenchmarkShuffle> written = new HashMap<>();

    private BenchmarkApplication(JavaSparkContext spark) {
        this.spark = spark;
    }

    /** Takes whether to use Weft, and Weft's transports. */
    public static void main(String[] arguments) throws TimeoutException, IOException, InterruptedException {
        SparkConf conf = new SparkConf()
                .setMaster("local-cluster[2,1,1024]")
                .set("spark.cores.max", "2")
                .set(
                        "spark.shuffle.manager",
                        Boolean.parseBoolean(arguments[0]) ? "dev.weft.spark.WeftShuffleManager" : "sort")
                .set("spark.shuffle.weft.tls", arguments[1])
                .set("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
                .set("spark.shuffle.compress", "false")
                .set("spark.shuffle.reduceLocality.enabled", "false");
        try (JavaSparkContext spark = new JavaSparkContext(conf)) {
            new BenchmarkApplication(spark).serve();
        }
    }

    @Override
    long bytesThroughWeft() {
        return Executors.sum(Executors.inspect(spark), "bytesFetched");
    }

    @Override
    Map<String, Long> takeTurn(String operation, long size) throws TimeoutException, IOException {
        return switch (operation) {
            case "spark_large" -> readAgain(Shape.ofLargeBlocks(size));
            case "spark_small" -> readAgain(Shape.ofSmallBlocks(size));
            case "spark_whole" -> writeAndRead(Shape.ofLargeBlocks(size));
            default -> throw new IllegalArgumentException("there is no operation " + operation);
        };
    }

    private Map<String, Long> readAgain(Shape shape) throws TimeoutException, IOException {
        BenchmarkShuffle shuffle = written.get(shape);
        if (shuffle == null) {
            shuffle = new BenchmarkShuffle(spark, shape);
            written.put(shape, shuffle);
            shuffle.read();
            forceDataFiles();
        }
        return shuffle.read();
    }

    /** The kernel would otherwise write them back during later turns. They stay in the page cache. */
    private static void forceDataFiles() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of(System.getenv("SPARK_LOCAL_DIRS")))) {
            for (Path file :
                    files.filter(each -> each.toString().endsWith(".data")).toList()) {
                try (FileChannel data = FileChannel.open(file)) {
                    data.force(false);
                }
            }
        }
    }

    private Map<String, Long> writeAndRead(Shape shape) throws TimeoutException {
        BenchmarkShuffle shuffle = new BenchmarkShuffle(spark, shape);
        Map<String, Long> figures = shuffle.read();
        shuffle.delete();
        return figures;
    }
}
