package dev.weft.internal.multilane;

import dev.weft.Status;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.ReceiveTarget;
import org.jspecify.annotations.Nullable;

/** Keeps a lane open until a last frame has left it, for a moment at most. */
final class LastFrame implements LaneEvents {
    private static final int MOST_TICKS = 10;

    private final Lane lane;
    private final int frameId;
    private final byte[] body;
    private final EventLoop.Timer deadline;
    private long position = -1;

    LastFrame(LaneGroups groups, Lane lane, int frameId, byte[] body) {
        this.lane = lane;
        this.frameId = frameId;
        this.body = body;
        deadline = groups.worker.loop.schedule(MOST_TICKS * groups.tickNanos, lane::close);
        lane.bind(this);
    }

    @Override
    public void onWritable() {
        if (position < 0) {
            long address = lane.reserve(frameId, body.length);
            if (address == 0) {
                return;
            }
            Memory.putBytes(address, body);
            position = lane.commit() ? 0 : lane.position();
        }
        if (lane.released() >= position) {
            close();
        }
    }

    void close() {
        deadline.cancel();
        lane.close();
    }

    @Override
    public void onClosed(Status reason) {
        deadline.cancel();
    }

    @Override
    public int onFrame(int id, long address, int length) {
        return CONSUMED;
    }

    @Override
    public @Nullable ReceiveTarget receiveTarget(int id, long header, int length) {
        return null;
    }
}
