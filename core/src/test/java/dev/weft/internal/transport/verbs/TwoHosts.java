package dev.weft.internal.transport.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.Config;
import dev.weft.ConnectionRequest;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Listener;
import dev.weft.Region;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.internal.transport.LaneProbe;
import dev.weft.internal.transport.TransportDriver;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** Two workers that share RDMA and TCP but no memory, driven in turn by the test's thread. */
final class TwoHosts implements AutoCloseable {
    static final Config SETTINGS = Config.defaults().with("UCX_TLS", "rc_verbs,tcp");

    final Context nearContext;
    final Context farContext;
    final Worker near;
    final Worker far;

    /** Whether the far worker makes progress. */
    boolean farRuns = true;

    record Pair(Endpoint near, Endpoint far) {}

    TwoHosts(Function<Config, Context> nearHost, Function<Config, Context> farHost, Config settings) {
        nearContext = nearHost.apply(settings);
        farContext = farHost.apply(settings);
        near = nearContext.newWorker();
        far = farContext.newWorker();
    }

    Pair connect(boolean byListener) {
        Pair pair;
        if (byListener) {
            List<ConnectionRequest> requests = new ArrayList<>();
            try (Listener listener =
                    far.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), requests::add)) {
                Endpoint client = near.connect(listener.address());
                until(() -> !requests.isEmpty());
                pair = new Pair(client, far.accept(requests.getFirst()));
            }
        } else {
            Endpoint first = near.connect(far.address());
            succeed(first.flush());
            pair = new Pair(first, far.connect(near.address()));
        }
        succeed(pair.near.flush(), pair.far.flush());
        return pair;
    }

    void until(BooleanSupplier condition) {
        for (long start = System.nanoTime(); !condition.getAsBoolean(); ) {
            assertThat(System.nanoTime() - start).as("time spent waiting").isLessThan(TransportDriver.PATIENCE_NANOS);
            if (near.progress() + (farRuns ? far.progress() : 0) == 0) {
                LockSupport.parkNanos(10_000);
            }
        }
    }

    Status outcome(Request request) {
        until(request::isDone);
        return request.status();
    }

    void succeed(Request... requests) {
        for (Request request : requests) {
            assertThat(outcome(request)).as("%s", request.kind()).isEqualTo(Status.OK);
        }
    }

    void assertCarries(Pair pair) {
        MemorySegment buffer = MemorySegment.ofArray(new byte[100_000]);
        succeed(pair.near.send(pattern(1, 100_000), 1), far.receive(buffer, 1));
        assertSame(buffer, pattern(1, 100_000));
    }

    static MemorySegment pattern(long seed, int length) {
        return MemorySegment.ofArray(LaneProbe.pattern(seed, length));
    }

    static Region filled(Context context, long seed, int length) {
        Region region = context.allocate(length, Access.ALL);
        region.memory().copyFrom(pattern(seed, length));
        return region;
    }

    static void assertSame(MemorySegment actual, MemorySegment expected) {
        assertThat(actual.mismatch(expected)).as("the first byte that differs").isEqualTo(-1);
    }

    @Override
    public void close() {
        nearContext.close();
        farContext.close();
    }
}
