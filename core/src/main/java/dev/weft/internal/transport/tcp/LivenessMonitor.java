package dev.weft.internal.transport.tcp;

import dev.weft.internal.config.Setting;
import dev.weft.internal.io.EventLoop;
import java.util.ArrayDeque;

/**
 * Notices a silent partition on sockets that have unacknowledged output, where the kernel sends no keepalive and would
 * retry for a quarter of an hour. {@code TCP_USER_TIMEOUT} cannot do this job: it also ends the connection to a peer
 * that has merely stopped reading. With no such socket, no timer runs.
 */
final class LivenessMonitor implements Runnable {
    private static final int CHECKS_PER_TIMEOUT = 8;

    /** A connection that was idle has been silent for long already, so one unanswered check does not fail it. */
    private static final int FEWEST_UNANSWERED_CHECKS = 3;

    private final long timeoutNanos;
    private final EventLoop.Timer timer;
    private final ArrayDeque<Entry> monitored = new ArrayDeque<>();

    /** The state of one socket. */
    final class Entry {
        private final LaneSocket socket;
        private boolean listed;
        private int unansweredChecks;

        Entry(LaneSocket socket) {
            this.socket = socket;
        }

        /** Monitors the socket until all that was written to it is acknowledged. */
        void monitor() {
            if (!listed && timeoutNanos != Setting.INFINITE) {
                listed = true;
                monitored.add(this);
                if (!timer.isPending()) {
                    timer.start(timeoutNanos / CHECKS_PER_TIMEOUT);
                }
            }
        }

        private void check() {
            listed = false;
            if (socket.isClosed() || socket.channel().unacknowledgedBytes() <= 0) {
                unansweredChecks = 0;
                return;
            }
            long silenceNanos = socket.channel().silenceNanos();
            unansweredChecks = silenceNanos < 0 ? 0 : unansweredChecks + 1;
            if (unansweredChecks >= FEWEST_UNANSWERED_CHECKS && silenceNanos >= timeoutNanos) {
                socket.fail(Failures.peerTimeout(socket.peer()));
            } else {
                monitor();
            }
        }
    }

    LivenessMonitor(EventLoop loop, long timeoutNanos) {
        this.timeoutNanos = timeoutNanos;
        this.timer = loop.newTimer(this);
    }

    @Override
    public void run() {
        for (int left = monitored.size(); left > 0; left--) {
            monitored.remove().check();
        }
    }

    void close() {
        timer.cancel();
        monitored.clear();
    }
}
