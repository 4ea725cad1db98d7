package dev.weft.spark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.rpc.RpcCallContext;
import org.apache.spark.rpc.RpcEndpoint;
import org.apache.spark.rpc.RpcEndpointRef;
import org.apache.spark.rpc.RpcEnv;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.util.RpcUtils;
import scala.PartialFunction;
import scala.Tuple2;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;
import scala.runtime.BoxedUnit;

/**
 * The driver's directory of the live executors' block servers, reached through Spark's RPC.
 *
 * <p>An entry is a {@code long[]} of port and server id; the host comes from Spark's map status. A message that is an
 * executor id looks an entry up, and a pair of id and entry adds one. {@link #GET_TERMS} gets the
 * salt, or the reason to step aside. Messages use no class of this jar, because Spark's RPC threads cannot load classes
 * that came with {@code --jars}.
 */
final class ServerDirectory extends SparkListener implements RpcEndpoint {
    private static final String NAME = "WeftShuffleDirectory";
    private static final long[] NO_ENTRY = {};
    private static final Integer GET_TERMS = 0;

    private final RpcEnv rpcEnv;
    private final Terms terms;
    private final Map<String, long[]> entries = new ConcurrentHashMap<>();

    private ServerDirectory(RpcEnv rpcEnv, Terms terms) {
        this.rpcEnv = rpcEnv;
        this.terms = terms;
    }

    /** Starts the directory on the driver. It ends with Spark's RPC. */
    static ServerDirectory start(SparkEnv env, Terms terms) {
        ServerDirectory directory = new ServerDirectory(env.rpcEnv(), terms);
        env.rpcEnv().setupEndpoint(NAME, directory);
        return directory;
    }

    /** Follows the removal of executors from now on, and drops those that dynamic allocation has released before. */
    void subscribe(SparkContext spark) {
        spark.listenerBus().addToManagementQueue(this);
        // The scheduler knows an executor before that adds its entry, so the entries are read first.
        Set<String> gone = new HashSet<>(entries.keySet());
        if (!gone.isEmpty()) {
            CollectionConverters.asJava(spark.getExecutorIds()).forEach(gone::remove);
            gone.forEach(entries::remove);
        }
    }

    @Override
    public RpcEnv rpcEnv() {
        return rpcEnv;
    }

    @Override
    public PartialFunction<Object, BoxedUnit> receiveAndReply(RpcCallContext call) {
        return PartialFunction.fromFunction(message -> {
            call.reply(answer(message));
            return BoxedUnit.UNIT;
        });
    }

    private Object answer(Object message) {
        if (GET_TERMS.equals(message)) {
            return switch (terms) {
                case Terms.UseWeft use -> use.salt();
                case Terms.StepAside aside -> aside.reason();
            };
        }
        if (message instanceof String executorId) {
            return entries.getOrDefault(executorId, NO_ENTRY);
        }
        if (message instanceof Tuple2<?, ?> pair
                && pair._1() instanceof String executorId
                && pair._2() instanceof long[] entry
                && entry.length == 2) {
            entries.put(executorId, entry);
            return entry;
        }
        throw new IllegalArgumentException(NAME + " does not understand " + message);
    }

    @Override
    public void onExecutorRemoved(SparkListenerExecutorRemoved event) {
        entries.remove(event.executorId());
    }

    /** An executor's view of the directory. Its calls wait for the driver. */
    static final class Remote {
        private final RpcEndpointRef driver;

        Remote(SparkEnv env) {
            driver = RpcUtils.makeDriverRef(NAME, env.conf(), env.rpcEnv());
        }

        Terms terms() {
            Object reply = ask(GET_TERMS);
            return reply instanceof String reason ? new Terms.StepAside(reason) : new Terms.UseWeft((byte[]) reply);
        }

        void publish(String executorId, ServerAddress address) {
            ask(new Tuple2<>(executorId, new long[] {address.socket().getPort(), address.serverId()}));
        }

        Optional<ServerAddress> find(String host, String executorId) {
            long[] entry = (long[]) ask(executorId);
            return entry.length == 0
                    ? Optional.empty()
                    : Optional.of(new ServerAddress(new InetSocketAddress(host, Math.toIntExact(entry[0])), entry[1]));
        }

        private Object ask(Object message) {
            try {
                return driver.askSync(message, ClassTag.<Object>apply(Object.class));
            } catch (Exception undeclared) {
                // Scala declares no checked exception, and Spark retries a fetch only after an IOException.
                if (undeclared instanceof TimeoutException) {
                    throw new UncheckedIOException(new IOException("the driver did not answer", undeclared));
                }
                throw undeclared;
            }
        }
    }
}
