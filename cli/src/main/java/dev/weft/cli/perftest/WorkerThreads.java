package dev.weft.cli.perftest;

import dev.weft.cli.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Runs a round on as many threads as there are connections, the caller being the first. One failure stops them all. */
final class WorkerThreads {
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

    /** Throws if a thread has failed. */
    void check() {
        switch (failure.get()) {
            case null -> {}
            case RuntimeException exception -> throw exception;
            case Error error -> throw error;
            case Throwable other -> throw new IllegalStateException(other);
        }
    }

    /** Calls the task with each connection's index, and returns when all calls have. */
    void run(List<Connection> connections, IntConsumer task) {
        AtomicInteger unfinished = new AtomicInteger(connections.size());
        List<Thread> others = new ArrayList<>();
        for (int index = 1; index < connections.size(); index++) {
            int own = index;
            others.add(Thread.ofPlatform()
                    .name("perftest-" + index)
                    .daemon()
                    .start(() -> work(connections.get(own), () -> task.accept(own), unfinished)));
        }
        work(connections.getFirst(), () -> task.accept(0), unfinished);
        try {
            for (Thread other : others) {
                other.join();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            failure.compareAndSet(null, new Failure("interrupted", e));
        }
        check();
    }

    private void work(Connection connection, Runnable task, AtomicInteger unfinished) {
        try {
            task.run();
            unfinished.decrementAndGet();
            // Another thread of the peer may still need this worker to make progress, for its flush.
            while (unfinished.get() > 0 && failure.get() == null) {
                connection.worker.awaitProgress(Session.CONTROL_SLEEP);
            }
        } catch (RuntimeException | Error e) {
            failure.compareAndSet(null, e);
        }
    }
}
