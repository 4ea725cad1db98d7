package dev.weft.netty;

import dev.weft.Endpoint;
import dev.weft.Status;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Completes one channel's writes once their bytes would reach the peer even if this process died. Only a flush of the
 * endpoint proves that: over TCP a completed send may still be in the kernel, which drops it if the peer's next frame
 * finds the socket closed. Writes with a void promise ask for no proof.
 *
 * <p>Positions count the stream's bytes from its start.
 */
final class Deliveries implements Runnable {
    private final WeftChannel channel;
    private final WeftIoHandler handler;
    private final Endpoint endpoint;
    private final ArrayDeque<PendingWrite> waiting = new ArrayDeque<>(1);

    private long awaited;
    private long started;
    private long sent;
    private long flushed;
    private long delivered;
    private int flushesUnderWay;
    private @Nullable Status failure;
    private boolean scheduled;
    private boolean notifying;

    Deliveries(WeftChannel channel, WeftIoHandler handler, Endpoint endpoint) {
        this.channel = channel;
        this.handler = handler;
        this.endpoint = endpoint;
    }

    boolean covers(long position) {
        return position <= delivered;
    }

    void add(PendingWrite write) {
        waiting.add(write);
        awaited = write.end;
        if (awaited <= started) {
            flushIfAwaited();
        }
    }

    /** Each send gets a flush of its own, because one that came later could wait behind a send that has no credit. */
    void onSendStarted(int length) {
        started += length;
        flushIfAwaited();
    }

    void onSendSucceeded(int length) {
        sent += length;
    }

    private void flushIfAwaited() {
        if (awaited > flushed && started > flushed) {
            flushed = started;
            flushesUnderWay++;
            handler.flushes.start(endpoint, this, flushed);
        }
    }

    void onFlushed(long position, Status status) {
        flushesUnderWay--;
        if (status.isOk()) {
            delivered = Math.max(delivered, position);
        } else if (failure == null) {
            failure = status;
        }
        schedule();
    }

    /** Has the loop call {@link #notifyWrites()}, even if the channel has left it by then. */
    void schedule() {
        if (!scheduled && !waiting.isEmpty()) {
            scheduled = true;
            handler.enqueue(this);
        }
    }

    @Override
    public void run() {
        scheduled = false;
        notifyWrites();
    }

    /** Completes the writes whose outcome is known. Those that their listeners add wait for the next round. */
    void notifyWrites() {
        if (waiting.isEmpty() || notifying) {
            return;
        }
        notifying = true;
        try {
            for (int left = waiting.size(); notifyFirst(); ) {
                if (--left == 0) {
                    schedule();
                    break;
                }
            }
        } finally {
            notifying = false;
        }
    }

    private boolean notifyFirst() {
        long end = waiting.element().end;
        Status reason = flushesUnderWay == 0 ? failure : null;
        // A peer may read, and close before it has answered the flush. Either way it wants nothing more.
        if (covers(end) || (Status.CLOSED_BY_PEER.equals(reason) && end <= sent)) {
            waiting.remove().promise.trySuccess();
            return true;
        }
        if (reason == null || channel.isDraining()) {
            return false;
        }
        waiting.remove().promise.tryFailure(Failures.ofWrite(reason));
        return true;
    }
}
