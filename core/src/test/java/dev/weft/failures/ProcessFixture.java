package dev.weft.failures;

import static dev.weft.testing.ChildJvm.PATIENCE;

import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Listener;
import dev.weft.Worker;
import dev.weft.testing.ChildJvm;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Starts the child JVMs and contexts of one test, and closes them after it. Tests run at a small size, or at their full
 * size with {@code -Dweft.full=true}.
 */
final class ProcessFixture implements AfterEachCallback {
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    /** Runs a test once for each transport between processes, whose name is its argument. */
    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest
    @ValueSource(strings = {"mailbox", "tcp"})
    @interface OnEachTransport {}

    /**
     * Like {@link OnEachTransport}, but runs twice for each transport: with true and with false as the second argument.
     */
    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest
    @CsvSource({"mailbox,true", "mailbox,false", "tcp,true", "tcp,false"})
    @interface OnEachTransportWithFlag {}

    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    static int size(int small, int full) {
        return Boolean.getBoolean("weft.full") ? full : small;
    }

    static Config config(String transport) {
        return Config.defaults().with("UCX_TLS", transport).with("UCX_NET_DEVICES", "lo");
    }

    static ChildJvm.Launch launch(Class<?> main, String transport) {
        return ChildJvm.of(main).setting("UCX_TLS", transport);
    }

    /** Sends a command to a {@link PeerProcess}, and returns its answer. */
    static String ask(ChildJvm peer, String command) {
        peer.tell(command);
        return peer.expect(command.split(" ", 2)[0] + ":");
    }

    static long count(ChildJvm peer, String statistic) {
        return Long.parseLong(ask(peer, "statistic " + statistic));
    }

    /** Repeats assertions about another process until they hold. */
    static void eventually(Runnable assertions) {
        long deadline = System.nanoTime() + PATIENCE.toNanos() / 3;
        while (true) {
            try {
                assertions.run();
                return;
            } catch (AssertionError notYet) {
                if (System.nanoTime() - deadline > 0) {
                    throw notYet;
                }
                LockSupport.parkNanos(100_000_000);
            }
        }
    }

    static void await(Worker worker, BooleanSupplier condition) {
        if (!worker.await(condition, PATIENCE)) {
            throw new AssertionError("the condition did not hold in time, with " + worker.statistics());
        }
    }

    /** Prints a measurement. */
    static void report(String figures) {
        IO.println("measured: " + figures);
    }

    ChildJvm start(ChildJvm.Launch launch) {
        ChildJvm child = launch.start();
        open.push(child);
        return child;
    }

    Context context(Config config) {
        Context context = Context.open(config);
        open.push(context);
        return context;
    }

    Worker worker(String transport) {
        return context(config(transport)).newWorker();
    }

    /** Has a {@link PeerProcess} connect to a new listener of this worker, and returns this end. */
    static Endpoint accept(Worker worker, ChildJvm peer) {
        List<Endpoint> accepted = new ArrayList<>();
        Listener listener = worker.listen(ANY_PORT, request -> accepted.add(worker.accept(request)));
        peer.tell("connect " + listener.address().getPort());
        await(worker, () -> !accepted.isEmpty());
        accepted.getFirst().flush().await(PATIENCE);
        return accepted.getFirst();
    }

    @Override
    public void afterEach(ExtensionContext test) throws Exception {
        while (!open.isEmpty()) {
            open.pop().close();
        }
    }
}
