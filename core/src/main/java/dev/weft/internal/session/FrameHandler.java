package dev.weft.internal.session;

import dev.weft.WeftException;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.ReceiveTarget;
import dev.weft.internal.wire.MalformedException;
import org.jspecify.annotations.Nullable;

/** Passes the frames of all of a worker's lanes to their protocols. A method throws to end the frame's session. */
public interface FrameHandler {
    /** Takes the commonest frame, a whole tagged message, which is worth sparing the dispatch on the frame's id. */
    interface Eager {
        /** Returns and throws as {@link FrameHandler#onFrame}. */
        int onEagerFrame(LaneReceiver receiver, long body, int length);
    }

    Eager eager();

    /**
     * Handles a frame.
     *
     * @return as {@link LaneEvents#onFrame}
     * @throws MalformedException or {@link WeftException} to end the session
     */
    int onFrame(LaneReceiver receiver, int frameId, long body, int length);

    /** Returns as {@link LaneEvents#receiveTarget}, and throws as {@link #onFrame}. */
    @Nullable
    ReceiveTarget receiveTarget(LaneReceiver receiver, int frameId, long header, int length);
}
