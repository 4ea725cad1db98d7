package dev.weft.internal.util;

/** A member of at most one {@link IntrusiveQueue} or {@link IntrusiveQueueMap} at a time, so that queueing allocates nothing. */
public class QueueNode {
    QueueNode next = this;
    QueueNode previous = this;

    public final boolean isLinked() {
        return next != this;
    }

    final void linkBefore(QueueNode successor) {
        QueueNode predecessor = successor.previous;
        next = successor;
        previous = predecessor;
        predecessor.next = this;
        successor.previous = this;
    }

    /** Leaves the queue that it is in, if any. */
    public final void unlink() {
        if (next != this) {
            previous.next = next;
            next.previous = previous;
            next = this;
            previous = this;
        }
    }
}
