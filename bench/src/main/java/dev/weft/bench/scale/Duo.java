package dev.weft.bench.scale;

import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.WeftException;
import dev.weft.Worker;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Two connected workers that one thread drives. They may be the same. */
final class Duo implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    final Worker near;
    final Worker far;
    final Endpoint outward;
    final Endpoint homeward;

    Duo(Context context) {
        this(context.newWorker(), context.newWorker());
    }

    Duo(Worker near, Worker far) {
        this.near = near;
        this.far = far;
        outward = near.connect(far.address());
        homeward = near.equals(far) ? outward : far.connect(near.address());
        await(outward.flush());
        await(homeward.flush());
    }

    void progress() {
        near.progress();
        far.progress();
    }

    void await(Request request) {
        await(request::isDone);
        if (!request.status().isOk()) {
            throw new WeftException(request.status());
        }
    }

    void await(BooleanSupplier condition) {
        if (condition.getAsBoolean()) {
            return;
        }
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        do {
            if (System.nanoTime() - deadline > 0) {
                throw new IllegalStateException("waited in vain for " + TIMEOUT.toSeconds() + " s");
            }
            progress();
        } while (!condition.getAsBoolean());
    }

    @Override
    public void close() {
        near.close();
        far.close();
    }
}
