package dev.weft.internal.bulk;

import dev.weft.internal.memory.Payload;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Session;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.ReadyFrame;
import org.jspecify.annotations.Nullable;

/** Moves a payload over the lane: the receiver asks with a READY frame, and the sender answers with DATA frames. */
public final class FramePath implements BulkPath {
    public static final FramePath INSTANCE = new FramePath();

    private FramePath() {}

    @Override
    public @Nullable Source expose(Payload payload) {
        return null;
    }

    @Override
    public long open(long announceBody, int length) {
        return NO_KEY;
    }

    /** Asks at once, since a priority frame needs no turn in the send queue. */
    @Override
    public void start(Session session, Fetch fetch) {
        advance(session, fetch);
    }

    @Override
    public Flow advance(Session session, Fetch fetch) {
        session.operations.await(fetch);
        long body = session.priorityFrames.begin(FrameId.READY, ReadyFrame.LENGTH);
        ReadyFrame.write(body, fetch.senderId, session.operations.publish(fetch), fetch.expected);
        session.priorityFrames.commit();
        return Flow.DONE;
    }

    @Override
    public boolean readsSenderMemory() {
        return false;
    }
}
