package dev.weft.cli.perftest;

import dev.weft.cli.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Runs a round on as many threads as there are lines, the caller being the first. One failure stops them all. */
final class Crew {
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

    /** Calls the task with each line's index, and returns when all calls have. */
    void run(List<Line> lines, IntConsumer task) {
        AtomicInteger unfinished = new AtomicInteger(lines.size());
        List<Thread> helpers = new ArrayList<>();
        for (int index = 1; index < lines.size(); index++) {
            int own = index;
            helpers.add(Thread.ofPlatform()
                    .name("perftest-" + index)
                    .daemon()
                    .start(() -> work(lines.get(own), () -> task.accept(own), unfinished)));
        }
        work(lines.getFirst(), () -> task.accept(0), unfinished);
        try {
            for (Thread helper : helpers) {
                helper.join();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            failure.compareAndSet(null, new Failure("interrupted", e));
        }
        check();
    }

    private void work(Line line, Runnable task, AtomicInteger unfinished) {
        try {
            task.run();
            unfinished.decrementAndGet();
            // The opposite thread may still need this worker, for its flush.
            while (unfinished.get() > 0 && failure.get() == null) {
                line.worker.awaitProgress(Session.CONTROL_NAP);
            }
        } catch (RuntimeException | Error e) {
            failure.compareAndSet(null, e);
        }
    }
}
