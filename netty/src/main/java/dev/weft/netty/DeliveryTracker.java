package dev.weft.netty;

import dev.weft.Endpoint;
import dev.weft.Status;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Completes a channel's writes once their bytes would reach the peer even if this process died. Only a flush of the
 * endpoint proves that. Over TCP a completed send may still be in the kernel, which drops it if the peer sends anything
 * to the closed socket. Writes with a void promise need no flush.
 *
 * <p>A position is a count of bytes from the start of the stream.
 */
final class DeliveryTracker implements Runnable {
    private final WeftChannel channel;
    private final WeftIoHandler handler;
    private final Endpoint endpoint;
    private final ArrayDeque<PendingWrite> waiting = new ArrayDeque<>(1);

    /** The end of the last write whose promise needs a flush. */
    private long awaitedPosition;

    // How far sends have started and succeeded, and how far flushes have started and succeeded.
    private long startedPosition;
    private long sentPosition;
    private long flushedPosition;
    private long deliveredPosition;

    private int flushesInFlight;
    private @Nullable Status failure;
    private boolean scheduled;
    private boolean notifying;

    DeliveryTracker(WeftChannel channel, WeftIoHandler handler, Endpoint endpoint) {
        this.channel = channel;
        this.handler = handler;
        this.endpoint = endpoint;
    }

    boolean isDelivered(long position) {
        return position <= deliveredPosition;
    }

    void add(PendingWrite write) {
        waiting.add(write);
        awaitedPosition = write.end;
        if (awaitedPosition <= startedPosition) {
            flushIfAwaited();
        }
    }

    /** Flushes after each send, because a later flush could be held up behind a send that is waiting for credit. */
    void onSendStarted(int length) {
        startedPosition += length;
        flushIfAwaited();
    }

    void onSendSucceeded(int length) {
        sentPosition += length;
    }

    private void flushIfAwaited() {
        if (awaitedPosition > flushedPosition && startedPosition > flushedPosition) {
            flushedPosition = startedPosition;
            flushesInFlight++;
            handler.flushes.start(endpoint, this, flushedPosition);
        }
    }

    void onFlushed(long position, Status status) {
        flushesInFlight--;
        if (status.isOk()) {
            deliveredPosition = Math.max(deliveredPosition, position);
        } else if (failure == null) {
            failure = status;
        }
        schedule();
    }

    /** Makes the event loop call {@link #notifyWrites()}, even if the channel has been deregistered by then. */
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

    /** Completes the writes whose outcome is known. Writes that their listeners add wait for the next iteration. */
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
        Status reason = flushesInFlight == 0 ? failure : null;
        // A peer may read the bytes and close before it has answered the flush. Then a completed send counts as
        // delivered.
        if (isDelivered(end) || (Status.CLOSED_BY_PEER.equals(reason) && end <= sentPosition)) {
            waiting.remove().promise.trySuccess();
            return true;
        }
        if (reason == null || channel.hasBytesToRead()) {
            return false;
        }
        waiting.remove().promise.tryFailure(SocketExceptions.ofWrite(reason));
        return true;
    }
}
