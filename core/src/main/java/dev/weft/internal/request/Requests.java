package dev.weft.internal.request;

import dev.weft.Status;
import dev.weft.internal.config.Log;
import dev.weft.internal.util.ObjectPool;
import java.util.function.Consumer;

/** Makes one worker's requests, and holds what they share. */
public final class Requests {
    public final OwnershipGuard guard = new OwnershipGuard(this);
    public final Callbacks callbacks;

    public final ProgressDriver driver;
    long activeCount;

    private final ObjectPool<DefaultRequest> internal = new ObjectPool<>(() -> new DefaultRequest(this, true));

    /** One flag stands for all kinds of queued work, so that an idle round of progress need not ask each queue. */
    private boolean workDue;

    public Requests(ProgressDriver driver, Log log) {
        this.driver = driver;
        callbacks = new Callbacks(this, log);
    }

    public DefaultRequest newRequest() {
        return new DefaultRequest(this, false);
    }

    /** Makes the request that a short form returns, which is a method that takes none from its caller. */
    public DefaultRequest newShortFormRequest() {
        DefaultRequest request = newRequest();
        request.markShortForm();
        return request;
    }

    /** Returns a request that no user sees. It goes back to a pool as its operation completes. */
    public DefaultRequest takeInternal() {
        return internal.take();
    }

    /** As {@link #takeInternal()}, for a part of a larger operation, which hears how it ends. */
    public DefaultRequest takePart(Consumer<Status> whole) {
        DefaultRequest part = internal.take();
        part.whole = whole;
        return part;
    }

    void recycle(DefaultRequest request) {
        internal.give(request);
    }

    public long activeCount() {
        return activeCount;
    }

    /** Notes that there are callbacks to run, frames to send or peers to review in the next round of progress. */
    public void signalWork() {
        workDue = true;
    }

    public void clearWork() {
        workDue = false;
    }

    public boolean isWorkDue() {
        return workDue;
    }
}
