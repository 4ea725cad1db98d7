package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.os.Descriptors;
import java.util.LinkedHashMap;

/**
 * The accepted sockets that have not yet said who they are. Each has until the connect timeout. While the room is full,
 * newcomers stay in the kernel's backlog, and those inside have only a part of that time.
 */
final class WaitingRoom implements Runnable {
    private static final int MOST_SEATS = 8192;
    private static final int CROWDED_SHARE = 4;

    /** A socket that may be turned out. */
    interface Guest {
        void evict(Status reason);
    }

    private final EpollEventLoop poller;
    private final long timeoutNanos;
    private final int seats = Math.clamp(Descriptors.limit() / 4, 1, MOST_SEATS);
    private final EpollEventLoop.Alarm alarm;
    private final LinkedHashMap<Guest, Long> arrivals = new LinkedHashMap<>();

    WaitingRoom(EpollEventLoop poller, long timeoutNanos) {
        this.poller = poller;
        this.timeoutNanos = timeoutNanos;
        this.alarm = poller.alarm(this);
    }

    int seats() {
        return seats;
    }

    boolean isFull() {
        return arrivals.size() >= seats;
    }

    void enter(Guest guest) {
        arrivals.put(guest, poller.nanoTime());
        setAlarm();
    }

    void leave(Guest guest) {
        if (arrivals.remove(guest) != null) {
            setAlarm();
        }
    }

    @Override
    public void run() {
        long allowance = allowance();
        while (!arrivals.isEmpty() && longestWait() >= allowance) {
            arrivals.pollFirstEntry().getKey().evict(Failures.lateness("the caller said nothing", allowance));
        }
        setAlarm();
    }

    private void setAlarm() {
        if (arrivals.isEmpty()) {
            alarm.cancel();
        } else {
            alarm.start(allowance() - longestWait());
        }
    }

    private long allowance() {
        return isFull() ? timeoutNanos / CROWDED_SHARE : timeoutNanos;
    }

    private long longestWait() {
        return poller.nanoTime() - arrivals.firstEntry().getValue();
    }
}
