package dev.weft.internal.session;

import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneEvents;

/** Stands in while a session has no lane to send on. It never has room, and releases and confirms nothing. */
final class NoLane extends Lane {
    static final NoLane INSTANCE = new NoLane();

    private NoLane() {}

    @Override
    public String name() {
        return "none";
    }

    @Override
    public void bind(LaneEvents events) {}

    @Override
    public int frameLimit() {
        return SMALLEST_FRAME_LIMIT;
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
        throw new IllegalStateException("nothing was reserved");
    }

    @Override
    public long confirmed() {
        return -1;
    }

    @Override
    public void resume() {}

    @Override
    public void close() {}
}
