package dev.weft.spark.cluster;

import java.util.OptionalInt;
import org.apache.spark.SparkEnv;
import org.apache.spark.util.RpcUtils;
import scala.reflect.ClassTag;

/** Asks the driver's directory of Weft's servers, as an executor would. */
final class Directory {
    private Directory() {}

    static Object ask(Object message) {
        SparkEnv env = SparkEnv.get();
        return RpcUtils.makeDriverRef("WeftShuffleDirectory", env.conf(), env.rpcEnv())
                .askSync(message, ClassTag.<Object>apply(Object.class));
    }

    static OptionalInt portOf(String executorId) {
        long[] entry = (long[]) ask(executorId);
        return entry.length == 0 ? OptionalInt.empty() : OptionalInt.of((int) entry[0]);
    }
}
