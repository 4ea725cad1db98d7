package dev.weft.internal.transport.tcp;

import dev.weft.internal.config.Setting;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.os.TcpSockets;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;

/**
 * Notices a silent partition on lanes that have unacknowledged output, where the kernel sends no keepalive and would
 * retry for a quarter of an hour. {@code TCP_USER_TIMEOUT} cannot do this job: it also ends the connection to a peer
 * that has merely stopped reading. With no such lane, no timer runs.
 */
final class Liveness implements Runnable {
    private static final int LOOKS_PER_TIMEOUT = 8;

    /** A lane that was idle for long must still get some time to be answered. */
    private static final int STRIKES = 3;

    private final long timeoutNanos;
    private final long scratch;
    private final EpollEventLoop.Alarm alarm;
    private final ArrayDeque<Pulse> followed = new ArrayDeque<>();

    /** One lane's part. */
    final class Pulse {
        private final TcpLane lane;
        private boolean listed;
        private int strikes;

        Pulse(TcpLane lane) {
            this.lane = lane;
        }

        /** Follows the lane until all that it has written is acknowledged. */
        void follow() {
            if (!listed && timeoutNanos != Setting.INFINITE) {
                listed = true;
                followed.add(this);
                if (!alarm.isPending()) {
                    alarm.start(timeoutNanos / LOOKS_PER_TIMEOUT);
                }
            }
        }

        private void check() {
            listed = false;
            int socket = lane.socket();
            if (socket < 0 || TcpSockets.unacknowledged(socket, scratch) <= 0) {
                strikes = 0;
                return;
            }
            long silence = TcpSockets.silenceMillis(socket, scratch);
            strikes = silence < 0 ? 0 : strikes + 1;
            if (strikes >= STRIKES && TimeUnit.MILLISECONDS.toNanos(silence) >= timeoutNanos) {
                lane.fail(Failures.silence(lane.opening().peer()));
            } else {
                follow();
            }
        }
    }

    Liveness(EpollEventLoop poller, long timeoutNanos, long scratch) {
        this.timeoutNanos = timeoutNanos;
        this.scratch = scratch;
        this.alarm = poller.alarm(this);
    }

    @Override
    public void run() {
        for (int left = followed.size(); left > 0; left--) {
            followed.remove().check();
        }
    }

    void close() {
        alarm.cancel();
        followed.clear();
    }
}
