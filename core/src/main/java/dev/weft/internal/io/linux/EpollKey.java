package dev.weft.internal.io.linux;

import dev.weft.internal.io.Resources;
import dev.weft.internal.os.Epoll;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** An {@link EpollEventLoop}'s interest in one descriptor. Readiness is reported for as long as it lasts. */
public final class EpollKey {
    private final EpollEventLoop loop;
    private final EpollEventLoop.Handler handler;
    final int descriptor;

    /** The slot in the loop's table, under a generation that tells this watch from the slot's earlier ones. */
    final long token;

    private Resources.@Nullable Entry ownership;
    private int interest;
    private boolean suspended;
    private boolean forgotten;

    EpollKey(EpollEventLoop loop, int descriptor, long token, int interest, EpollEventLoop.Handler handler) {
        this.loop = loop;
        this.descriptor = descriptor;
        this.token = token;
        this.interest = interest;
        this.handler = handler;
    }

    /**
     * Has the descriptor closed if the worker becomes unreachable before {@link #forget()}.
     *
     * @param close must not refer to the worker
     */
    public EpollKey owning(IntConsumer close) {
        int owned = descriptor;
        ownership = loop.resources().add(() -> close.accept(owned));
        return this;
    }

    /** Sets the events of interest. With none, not even a hang-up is reported. Setting the same again is free. */
    public void change(int events) {
        if (events != interest && !forgotten) {
            interest = events;
            loop.modify(this, mask(events));
        }
    }

    /**
     * As {@link #change}, but without interest the descriptor is removed from epoll. The kernel then has no epoll entry
     * to wake for each packet, which saves a twentieth of a round trip on loopback. Do not mix the two on one watch.
     *
     * @return 0, or a negated errno if the descriptor could not be added again
     */
    public int changeOrSuspend(int events) {
        if (forgotten || suspended == (events == 0)) {
            change(events);
            return 0;
        }
        if (suspended) {
            int result = loop.restore(this, events);
            if (result < 0) {
                return result;
            }
        } else {
            loop.suspend(this);
        }
        suspended = !suspended;
        interest = events;
        return 0;
    }

    /** Ends all reports, also those already fetched. Call it before closing the descriptor; twice is harmless. */
    public void forget() {
        if (!forgotten) {
            forgotten = true;
            if (ownership != null) {
                ownership.forget();
            }
            loop.remove(this);
        }
    }

    /** The kernel reports a hang-up whatever the mask, so a watch without interest is one-shot, or it would spin. */
    static int mask(int events) {
        return events == 0 ? Epoll.ONE_SHOT : events;
    }

    void report(int events) {
        int wanted = events & (interest | EpollEventLoop.BROKEN);
        if (interest != 0 && wanted != 0) {
            handler.onReady(wanted);
        }
    }
}
