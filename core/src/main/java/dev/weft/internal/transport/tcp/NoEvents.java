package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.ReceiveTarget;
import org.jspecify.annotations.Nullable;

/** Ignores the events of a lane or a control connection that is not bound yet, or is closed. */
final class NoEvents implements LaneEvents, ControlConnection.Events {
    static final NoEvents INSTANCE = new NoEvents();

    private NoEvents() {}

    @Override
    public int onFrame(int frameId, long body, int length) {
        return REFUSED;
    }

    @Override
    public @Nullable ReceiveTarget receiveTarget(int frameId, long header, int length) {
        return null;
    }

    @Override
    public void onWritable() {}

    @Override
    public void onMessage(int status, byte[] data) {}

    @Override
    public void onClosed(Status reason) {}
}
