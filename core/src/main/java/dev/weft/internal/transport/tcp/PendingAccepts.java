package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.internal.io.EventLoop;
import java.util.LinkedHashMap;

/**
 * The accepted connections whose first message has not arrived. Each is dropped at the connect timeout. While there are
 * as many as allowed, new ones stay in the kernel's backlog, and the timeout is shorter so that their turn comes.
 */
final class PendingAccepts implements Runnable {
    private static final int MOST_ENTRIES = 8192;
    private static final int TIMEOUT_DIVISOR_WHEN_FULL = 4;

    /** One connection. */
    interface Entry {
        void evict(Status reason);
    }

    private final EventLoop loop;
    private final long timeoutNanos;
    private final int capacity;
    private final EventLoop.Timer timer;
    private final LinkedHashMap<Entry, Long> arrivalNanos = new LinkedHashMap<>();

    PendingAccepts(EventLoop loop, long socketLimit, long timeoutNanos) {
        this.loop = loop;
        this.timeoutNanos = timeoutNanos;
        capacity = Math.clamp(socketLimit / 4, 1, MOST_ENTRIES);
        timer = loop.newTimer(this);
    }

    int capacity() {
        return capacity;
    }

    boolean isFull() {
        return arrivalNanos.size() >= capacity;
    }

    void add(Entry entry) {
        arrivalNanos.put(entry, loop.nanoTime());
        restartTimer();
    }

    void remove(Entry entry) {
        if (arrivalNanos.remove(entry) != null) {
            restartTimer();
        }
    }

    @Override
    public void run() {
        long timeout = currentTimeout();
        while (!arrivalNanos.isEmpty() && longestWait() >= timeout) {
            arrivalNanos.pollFirstEntry().getKey().evict(Failures.connectTimeout("the client said nothing", timeout));
        }
        restartTimer();
    }

    private void restartTimer() {
        if (arrivalNanos.isEmpty()) {
            timer.cancel();
        } else {
            timer.start(currentTimeout() - longestWait());
        }
    }

    private long currentTimeout() {
        return isFull() ? timeoutNanos / TIMEOUT_DIVISOR_WHEN_FULL : timeoutNanos;
    }

    private long longestWait() {
        return loop.nanoTime() - arrivalNanos.firstEntry().getValue();
    }
}
