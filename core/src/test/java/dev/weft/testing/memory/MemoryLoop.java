package dev.weft.testing.memory;

import dev.weft.internal.io.EventLoop;
import java.util.Comparator;
import java.util.PriorityQueue;

/** One worker's clock, timers and sleep in a {@link World}. It has no real descriptor: see {@link Node#wakeTime()}. */
final class MemoryLoop implements EventLoop {
    /** What a poll costs on the virtual clock, so that a wait that spins comes to an end. */
    private static final long POLL_NANOS = 1000;

    private static final Comparator<Task> EARLIEST_FIRST =
            Comparator.comparingLong(Task::due).thenComparingLong(Task::number);

    /** Served by the transport's progress. */
    final Sources lanes = new Sources();

    /** Served by {@link #poll()}. */
    final Sources calls = new Sources();

    private final World world;
    private final PriorityQueue<Task> tasks = new PriorityQueue<>(EARLIEST_FIRST);
    private long taskCount;
    private volatile boolean woken;
    private volatile boolean closed;

    private record Task(long due, long number, Runnable action) {}

    MemoryLoop(World world) {
        this.world = world;
    }

    @Override
    public long nanoTime() {
        return world.now();
    }

    @Override
    public Timer newTimer(Runnable action) {
        return new Timer() {
            private Task task;

            @Override
            public void start(long delayNanos) {
                cancel();
                task = new Task(after(delayNanos), taskCount++, action);
                tasks.add(task);
            }

            @Override
            public boolean isPending() {
                return tasks.contains(task);
            }

            @Override
            public void cancel() {
                tasks.remove(task);
            }
        };
    }

    @Override
    public int poll() {
        world.advanceTo(world.now() + POLL_NANOS);
        int work = 0;
        if (woken) {
            woken = false;
            work++;
        }
        work += calls.serve();
        long scheduledBefore = taskCount;
        while (!tasks.isEmpty() && tasks.peek().due <= world.now() && tasks.peek().number < scheduledBefore) {
            tasks.remove().action.run();
            work++;
        }
        return work;
    }

    @Override
    public boolean canWait() {
        return true;
    }

    @Override
    public boolean arm() {
        return due() > world.now();
    }

    @Override
    public void sleep(long timeoutNanos) {
        world.sleep(this, after(timeoutNanos));
    }

    @Override
    public void relax() {
        Thread.onSpinWait();
    }

    @Override
    public int descriptor() {
        throw new UnsupportedOperationException("an in-memory world has no file descriptors");
    }

    @Override
    public void wakeUp() {
        woken = true;
        world.changed();
    }

    @Override
    public void close() {
        closed = true;
        tasks.clear();
    }

    long due() {
        if (closed) {
            return World.NEVER;
        }
        long timer = tasks.isEmpty() ? World.NEVER : tasks.peek().due;
        return woken ? 0 : Math.min(timer, Math.min(lanes.due(), calls.due()));
    }

    void kill() {
        lanes.kill();
        calls.kill();
    }

    private long after(long delayNanos) {
        long now = world.now();
        return delayNanos >= World.NEVER - now ? World.NEVER : now + delayNanos;
    }
}
