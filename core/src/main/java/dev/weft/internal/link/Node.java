package dev.weft.internal.link;

/** A member of at most one {@link Chain} or {@link ChainMap} at a time, so that queueing allocates nothing. */
public class Node {
    Node next = this;
    Node previous = this;

    public final boolean isLinked() {
        return next != this;
    }

    final void linkBefore(Node successor) {
        Node predecessor = successor.previous;
        next = successor;
        previous = predecessor;
        predecessor.next = this;
        successor.previous = this;
    }

    /** Leaves the chain that it is in, if any. */
    public final void unlink() {
        if (next != this) {
            previous.next = next;
            next.previous = previous;
            next = this;
            previous = this;
        }
    }
}
