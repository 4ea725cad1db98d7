package dev.weft.internal.io.loop;

import dev.weft.internal.io.EventLoop;
import java.util.Arrays;

/** A binary heap of tasks by deadline. Each knows its index, so that cancelling one removes it at once. */
final class Timers {
    static final long NEVER = Long.MAX_VALUE;

    private Entry[] heap = new Entry[16];
    private int size;
    private long scheduled;

    /** A task that may be started again and again, so that a periodic one allocates nothing. */
    final class Entry implements EventLoop.Timer {
        private final SystemEventLoop loop;
        private final Runnable task;
        private long deadline;
        private long order;
        private int index = -1;

        Entry(SystemEventLoop loop, Runnable task) {
            this.loop = loop;
            this.task = task;
        }

        @Override
        public void start(long delayNanos) {
            cancel();
            long now = loop.elapsed();
            if (delayNanos >= NEVER - now) {
                return;
            }
            deadline = now + Math.max(0, delayNanos);
            order = scheduled++;
            if (size == heap.length) {
                heap = Arrays.copyOf(heap, 2 * size);
            }
            sift(this, size++);
            loop.onTimerStarted();
        }

        @Override
        public boolean isPending() {
            return index >= 0;
        }

        @Override
        @SuppressWarnings("NullAway") // Only the slots below the size are read.
        public void cancel() {
            if (index < 0) {
                return;
            }
            int hole = index;
            Entry last = heap[--size];
            heap[size] = null;
            index = -1;
            if (hole < size) {
                sift(last, hole);
            }
        }

        private boolean precedes(Entry other) {
            return deadline != other.deadline ? deadline < other.deadline : order < other.order;
        }
    }

    long nextDeadline() {
        return size == 0 ? NEVER : heap[0].deadline;
    }

    /** Runs the due tasks, but none that they start, and returns how many ran. */
    int run(long now) {
        long firstNew = scheduled;
        int count = 0;
        while (size > 0 && heap[0].deadline <= now && heap[0].order < firstNew) {
            Entry due = heap[0];
            due.cancel();
            due.task.run();
            count++;
        }
        return count;
    }

    void clear() {
        while (size > 0) {
            heap[size - 1].cancel();
        }
    }

    /** Moves a hole up or down until the entry fits in it. */
    private void sift(Entry entry, int start) {
        int hole = start;
        while (hole > 0 && entry.precedes(heap[(hole - 1) / 2])) {
            hole = fill(hole, (hole - 1) / 2);
        }
        for (int child = 2 * hole + 1; child < size; child = 2 * hole + 1) {
            if (child + 1 < size && heap[child + 1].precedes(heap[child])) {
                child++;
            }
            if (!heap[child].precedes(entry)) {
                break;
            }
            hole = fill(hole, child);
        }
        heap[hole] = entry;
        entry.index = hole;
    }

    private int fill(int hole, int from) {
        heap[hole] = heap[from];
        heap[hole].index = hole;
        return from;
    }
}
