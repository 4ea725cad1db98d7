package dev.weft.internal.session;

import dev.weft.internal.request.Requests;
import dev.weft.internal.util.IntrusiveQueue;

/**
 * Shares sending fairly: each session with a backlog gets a turn of a few frames, in rotation. A session that is blocked leaves
 * the rotation until something wakes it.
 */
public final class SendScheduler {
    private final Requests requests;
    private final IntrusiveQueue<SendQueue> runnable = new IntrusiveQueue<>();
    private final IntrusiveQueue<SendQueue> round = new IntrusiveQueue<>();

    SendScheduler(Requests requests) {
        this.requests = requests;
    }

    void schedule(SendQueue sendQueue) {
        requests.signalWork();
        if (!sendQueue.isLinked()) {
            runnable.add(sendQueue);
        }
    }

    public boolean isEmpty() {
        return runnable.isEmpty();
    }

    /** Gives every runnable session one turn, and returns zero if none could send. */
    public int run() {
        int sent = 0;
        round.takeAll(runnable);
        for (SendQueue sendQueue = round.poll(); sendQueue != null; sendQueue = round.poll()) {
            sent += sendQueue.takeTurn();
        }
        return sent;
    }
}
