package dev.weft.spark.cluster;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/** A seeded job whose shuffle is one block of a little over 2 GiB. */
final class HugeBlock {
    static final int RECORDS = 8200;

    private static final int RECORD_BYTES = 256 << 10;

    private HugeBlock() {}

    /** Writes one block on one executor and reads it on another. Returns how many records came right and in order. */
    static int move(JavaSparkContext spark, String writer, String reader) {
        JavaPairRDD<Integer, byte[]> shuffled = Steering.on(spark, writer)
                .flatMapToPair(_ -> {
                    byte[] noise = noise();
                    return IntStream.range(0, RECORDS)
                            .mapToObj(index -> new Tuple2<>(index, stamp(noise.clone(), index)))
                            .iterator();
                })
                .partitionBy(new HashPartitioner(1));
        int right = Steering.on(spark, reader)
                .zipPartitions(shuffled, (_, records) -> {
                    byte[] noise = noise();
                    int count = 0;
                    for (int index = 0; records.hasNext(); index++) {
                        Tuple2<Integer, byte[]> record = records.next();
                        count += record._1() == index && Arrays.equals(record._2(), stamp(noise, index)) ? 1 : 0;
                    }
                    return List.of(count).iterator();
                })
                .collect()
                .getFirst();
        Steering.cleanUp(shuffled.rdd());
        return right;
    }

    private static byte[] noise() {
        byte[] bytes = new byte[RECORD_BYTES];
        new Random(1).nextBytes(bytes);
        return bytes;
    }

    private static byte[] stamp(byte[] bytes, int index) {
        return ByteBuffer.wrap(bytes).putInt(index).array();
    }
}
