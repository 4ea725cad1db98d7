package dev.weft.spark;

import dev.weft.collectives.Bootstrap;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.spark.BarrierTaskContext;

/**
 * Exchanges bytes between the tasks of a barrier stage, through the driver, and returns them in the order of the
 * partitions. The deadline is {@code spark.barrier.sync.timeout}.
 *
 * <p>Spark's {@code allGather} sleeps for a second before each look at the driver's answer. An interrupt only makes it look
 * sooner, and check whether the task was killed. So a second thread keeps interrupting that sleep.
 */
final class BarrierExchange implements Bootstrap.Allgather {
    private static final Duration SHORTEST_PAUSE = Duration.ofMillis(1);

    /** The pauses grow with the wait, and lengthen it by at most one part in this many. */
    private static final int WAIT_PER_PAUSE = 16;

    private final BarrierTaskContext task;

    BarrierExchange(BarrierTaskContext task) {
        this.task = task;
    }

    @Override
    public List<byte[]> allgather(byte[] own) {
        Thread sleeper = Thread.currentThread();
        Thread waker = Thread.ofPlatform().name("weft-barrier-waker").daemon().start(() -> keepWaking(sleeper));
        try {
            return Stream.of(task.allGather(Base64.getEncoder().encodeToString(own)))
                    .map(Base64.getDecoder()::decode)
                    .toList();
        } finally {
            stopWaking(waker);
        }
    }

    private void keepWaking(Thread sleeper) {
        long start = System.nanoTime();
        while (wake(sleeper)) {
            LockSupport.parkNanos(Math.max(SHORTEST_PAUSE.toNanos(), (System.nanoTime() - start) / WAIT_PER_PAUSE));
        }
    }

    /** Returns false once the exchange is over. The lock keeps an interrupt from coming after that. */
    private synchronized boolean wake(Thread sleeper) {
        if (Thread.currentThread().isInterrupted()) {
            return false;
        }
        if (sleeper.getState() == Thread.State.TIMED_WAITING) {
            sleeper.interrupt();
        }
        return true;
    }

    private synchronized void stopWaking(Thread waker) {
        waker.interrupt();
        // The last interrupt may have come after the sleep. One that was meant to kill the task is made up for.
        Thread.interrupted();
        if (task.isInterrupted()) {
            Thread.currentThread().interrupt();
        }
    }
}
