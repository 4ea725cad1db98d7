package dev.weft.uct;

import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneEvents;

/**
 * The frames of all native peers, which libuct does not tell apart. It only receives. If its user closes it over one
 * peer's bad frame, it is accepted anew for the frames that follow.
 */
final class CommonLane extends Lane {
    private final Port port;
    private final Port.Chore chore;
    private final Inbox inbox;
    private boolean disposed;

    CommonLane(Port port) {
        this.port = port;
        chore = port.new Chore(this::serve);
        inbox = new Inbox(port, chore, _ -> {});
    }

    void accept(int frameId, long body, int length) {
        inbox.accept(frameId, body, length, false);
    }

    boolean holdsFrames() {
        return !inbox.isEmpty();
    }

    /** Closes it for good. */
    void dispose() {
        disposed = true;
        close();
    }

    @Override
    public String name() {
        return port.site.name();
    }

    @Override
    public boolean isMultiplexed() {
        return true;
    }

    @Override
    public void bind(LaneEvents events) {
        inbox.bind(events);
    }

    @Override
    public int frameLimit() {
        return port.capabilities.copyLimit();
    }

    @Override
    public long rendezvousThreshold() {
        return Long.MAX_VALUE;
    }

    @Override
    public long reserve(int frameId, int length) {
        return 0;
    }

    @Override
    public boolean commit() {
        throw new IllegalStateException("nothing is reserved on a lane that only receives");
    }

    @Override
    public void resume() {
        inbox.resume();
    }

    @Override
    public void close() {
        inbox.bind(null);
        inbox.resume();
    }

    private void serve() {
        if (disposed) {
            inbox.free();
            return;
        }
        if (inbox.events() == null && holdsFrames()) {
            port.site.host().acceptor().accept(this);
        }
        inbox.deliver();
    }
}
