package dev.weft.internal.transport.poll;

import dev.weft.internal.os.Epoll;

/** A {@link Poller}'s interest in one descriptor. Readiness is reported for as long as it lasts. */
public final class Watch {
    private final Poller poller;
    private final Poller.Handler handler;
    final int descriptor;

    /** The slot in the poller's table, under a generation that tells this watch from the slot's earlier ones. */
    final long token;

    private int interest;
    private boolean forgotten;

    Watch(Poller poller, int descriptor, long token, int interest, Poller.Handler handler) {
        this.poller = poller;
        this.descriptor = descriptor;
        this.token = token;
        this.interest = interest;
        this.handler = handler;
    }

    /** Sets the events of interest. With none, not even a hang-up is reported. No change costs no system call. */
    public void change(int events) {
        if (events != interest && !forgotten) {
            interest = events;
            poller.modify(this, mask(events));
        }
    }

    /** Ends all reports, also those already fetched. Call it before closing the descriptor; twice is harmless. */
    public void forget() {
        if (!forgotten) {
            forgotten = true;
            poller.remove(this);
        }
    }

    /** The kernel reports a hang-up whatever the mask, so a watch without interest lets it do so only once. */
    static int mask(int events) {
        return events == 0 ? Epoll.ONE_SHOT : events;
    }

    void report(int events) {
        int wanted = events & (interest | Poller.BROKEN);
        if (interest != 0 && wanted != 0) {
            handler.onReady(wanted);
        }
    }
}
