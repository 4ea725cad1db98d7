package dev.weft.spark.cluster;

import static dev.weft.spark.cluster.SparkSubmit.report;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.DiskBlockManager;
import org.apache.spark.storage.ShuffleDataBlockId;
import scala.Tuple2;
import scala.jdk.javaapi.CollectionConverters;

/** A seeded job that goes wrong if a retried stage is read together with an earlier attempt of it. */
final class IndeterminateStage {
    private IndeterminateStage() {}

    /**
     * Deals records out in an order that differs with each attempt of the stage, and loses some of that output after
     * part of it has been read. A mix of two attempts would repeat some records and lack others.
     */
    static String repartitionAndLoseOutput(JavaSparkContext spark) {
        JavaRDD<Tuple2<Integer, Long>> dealt = Jobs.pairs(spark, 500)
                .partitionBy(new HashPartitioner(4))
                .mapPartitions(records -> {
                    List<Tuple2<Integer, Long>> all = new ArrayList<>();
                    records.forEachRemaining(all::add);
                    Collections.shuffle(all, new Random(TaskContext.get().stageAttemptNumber()));
                    return all.iterator();
                })
                .repartition(8);
        report("indeterminate.level", dealt.rdd().outputDeterministicLevel());
        int shuffleId = Steering.shuffleId(dealt.rdd());
        JavaPairRDD<Integer, Long> result = dealt.mapPartitionsToPair(records -> {
                    TaskContext task = TaskContext.get();
                    if (task.stageAttemptNumber() == 0 && task.partitionId() == 3) {
                        deleteOwnDataFiles(shuffleId);
                    }
                    return records;
                })
                // Spark can roll back a map stage, but not the last stage of a job.
                .partitionBy(new HashPartitioner(2));
        return Jobs.digestSorted(result.collect());
    }

    private static void deleteOwnDataFiles(int shuffleId) throws IOException {
        DiskBlockManager disk = SparkEnv.get().blockManager().diskBlockManager();
        for (BlockId id : CollectionConverters.asJava(disk.getAllBlocks())) {
            if (id instanceof ShuffleDataBlockId data && data.shuffleId() == shuffleId) {
                Files.delete(disk.getFile(id).toPath());
            }
        }
    }
}
