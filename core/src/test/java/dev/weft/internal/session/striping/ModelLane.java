package dev.weft.internal.session.striping;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.Route;
import dev.weft.internal.transport.ZeroCopy;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;

/** A socket on a link of some speed. It carries only lengths, and moves them when it is told that time has passed. */
final class ModelLane extends Lane implements ZeroCopy, Route {
    static final int FRAME = 64 * 1024;
    private static final int SOCKET_BUFFER = 2 << 20;

    long bytesPerStep;
    long arrived;
    int connects;
    boolean closed;

    private final Deque<Long> asked = new ArrayDeque<>();
    private LaneEvents events;
    private long position;
    private long confirmed;
    private int reserved;

    ModelLane(long bytesPerStep) {
        this.bytesPerStep = bytesPerStep;
    }

    void step() {
        if (closed || events == null || bytesPerStep == 0) {
            return;
        }
        arrived = Math.min(position, arrived + bytesPerStep);
        while (!asked.isEmpty() && asked.getFirst() <= arrived) {
            confirmed = asked.removeFirst();
        }
        events.onWritable();
    }

    void reset() {
        closed = true;
        events.onClosed(Status.CONNECTION_RESET);
    }

    @Override
    public String description() {
        return name();
    }

    @Override
    public Lane connect() {
        if (connects++ > 0) {
            throw new WeftException(Status.UNREACHABLE);
        }
        return this;
    }

    @Override
    public String name() {
        return "model";
    }

    @Override
    public void bind(LaneEvents events) {
        this.events = events;
    }

    @Override
    public int frameLimit() {
        return FRAME;
    }

    @Override
    public long rendezvousThreshold() {
        return FRAME;
    }

    @Override
    public long reserve(int frameId, int length) {
        reserved = length;
        return closed || released() < position ? 0 : 1;
    }

    @Override
    public boolean commit() {
        position += reserved;
        return released() == position;
    }

    @Override
    public boolean sendFiller() {
        boolean room = reserve(0, FRAME) != 0;
        if (room) {
            commit();
        }
        return room;
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public long released() {
        return Math.min(position, arrived + SOCKET_BUFFER);
    }

    @Override
    public long confirmed() {
        return confirmed;
    }

    @Override
    public void confirm() {
        asked.add(position);
    }

    @Override
    public void resume() {}

    @Override
    public void close() {
        closed = true;
    }

    @Override
    public ZeroCopy zeroCopy() {
        return this;
    }

    @Override
    public int zeroCopyThreshold() {
        return 1;
    }

    @Override
    public int directFrameLimit() {
        return FRAME;
    }

    @Override
    public boolean commitZeroCopy(MemorySegment payload, long offset, int length, long epoch) {
        reserved += length;
        return commit();
    }

    @Override
    public void detachPayload() {}
}
