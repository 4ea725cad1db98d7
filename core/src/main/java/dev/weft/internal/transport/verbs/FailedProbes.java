package dev.weft.internal.transport.verbs;

import dev.weft.internal.io.rdma.DeviceAddress;
import dev.weft.internal.io.rdma.RdmaPort;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.concurrent.TimeUnit;

/**
 * The paths of one context on which a probe got no answer, so that not every endpoint waits for them again. Any thread
 * may call it.
 */
class FailedProbes {
    private static final int MOST = 4096;
    private static final long LONGEST_PAUSE_NANOS = TimeUnit.MINUTES.toNanos(5);

    /** The first pause, in probe timeouts. Each further failure doubles it. */
    private static final int FIRST_PAUSE = 4;

    /** A device answers in microseconds, so once one path has failed, the next ones need not take as long. */
    private static final int HASTE = 8;

    private record Path(RdmaPort own, DeviceAddress peer) {}

    private record Failure(long time, long pauseNanos) {}

    /** The latest comes last. */
    private final SequencedMap<Path, Failure> failures = new LinkedHashMap<>();

    long nanoTime() {
        return System.nanoTime();
    }

    private boolean isRecent(Failure failure) {
        return nanoTime() - failure.time < failure.pauseNanos;
    }

    synchronized void onFailure(RdmaPort own, DeviceAddress peer, long timeoutNanos) {
        Path path = new Path(own, peer);
        Failure earlier = failures.get(path);
        // Endpoints that probed at the same time have seen one failure.
        if (earlier != null && isRecent(earlier)) {
            return;
        }
        long pause =
                earlier != null ? 2 * earlier.pauseNanos : FIRST_PAUSE * Math.min(timeoutNanos, LONGEST_PAUSE_NANOS);
        failures.putLast(path, new Failure(nanoTime(), Math.min(pause, LONGEST_PAUSE_NANOS)));
        if (failures.size() > MOST) {
            failures.pollFirstEntry();
        }
    }

    synchronized void onAnswer(RdmaPort own, DeviceAddress peer) {
        failures.remove(new Path(own, peer));
    }

    synchronized boolean isAvoided(RdmaPort own, DeviceAddress peer) {
        Failure failure = failures.get(new Path(own, peer));
        return failure != null && isRecent(failure);
    }

    /** Counts the paths from a port that are being avoided. */
    synchronized int countFrom(RdmaPort own) {
        int count = 0;
        for (var entry : failures.entrySet()) {
            count += entry.getKey().own.equals(own) && isRecent(entry.getValue()) ? 1 : 0;
        }
        return count;
    }

    /** Returns how long to wait for a probe, which is less if another has only just failed. */
    synchronized long shorten(long timeoutNanos) {
        boolean justFailed =
                !failures.isEmpty() && nanoTime() - failures.lastEntry().getValue().time < timeoutNanos / HASTE;
        return justFailed ? timeoutNanos / HASTE : timeoutNanos;
    }
}
