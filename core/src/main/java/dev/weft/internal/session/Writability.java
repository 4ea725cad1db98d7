package dev.weft.internal.session;

import dev.weft.EndpointOptions;
import org.jspecify.annotations.Nullable;

/** Tells a session's user when to stop sending, and when to go on. */
public final class Writability {
    /** What each unfinished send counts for beside its payload, so that many empty ones reach the marks too. */
    static final long SEND_COST = 64;

    private final Session session;
    private long lowMark = EndpointOptions.DEFAULT.lowWaterMark();
    private long highMark = EndpointOptions.DEFAULT.highWaterMark();
    private boolean aboveMark;

    /** A send has been refused, and the user has not been told to try again. */
    private boolean awaitsRoom;

    private @Nullable Runnable handler;
    private @Nullable Runnable notice;
    private boolean noticeDue;

    Writability(Session session) {
        this.session = session;
    }

    public void setMarks(long low, long high) {
        lowMark = low;
        highMark = high;
    }

    public void setHandler(@Nullable Runnable chosen) {
        handler = chosen;
    }

    public boolean isWritable() {
        return !aboveMark && session.refusal() == null;
    }

    void onBacklogGrown(long backlog) {
        aboveMark |= backlog > highMark;
    }

    void onBacklogShrunk(long backlog) {
        if (aboveMark && backlog <= lowMark) {
            aboveMark = false;
            announce();
        }
    }

    /** Notes that a send could not go at once, and returns false. */
    public boolean refuse() {
        awaitsRoom = true;
        return false;
    }

    /** Must follow whatever could let a refused send go. */
    void review() {
        if (awaitsRoom && session.sendQueue.canSendNow()) {
            awaitsRoom = false;
            announce();
        }
    }

    private void announce() {
        if (handler != null && !noticeDue) {
            noticeDue = true;
            if (notice == null) {
                notice = this::runHandler;
            }
            session.worker.requests.callbacks.defer(notice);
        }
    }

    private void runHandler() {
        noticeDue = false;
        if (handler != null && session.refusal() == null) {
            handler.run();
        }
    }
}
