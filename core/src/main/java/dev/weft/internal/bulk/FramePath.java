package dev.weft.internal.bulk;

import dev.weft.internal.memory.Payload;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Fragmenter;
import dev.weft.internal.session.Send;
import dev.weft.internal.session.Session;
import dev.weft.internal.wire.DataFrame;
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

    /** Asks at once, since a reply needs no turn in the send queue. */
    @Override
    public void start(Session session, Fetch fetch) {
        advance(session, fetch);
    }

    @Override
    public Flow advance(Session session, Fetch fetch) {
        session.operations.await(fetch);
        long body = session.replies.begin(FrameId.READY, ReadyFrame.LENGTH);
        ReadyFrame.write(body, fetch.senderId, session.operations.publish(fetch), fetch.expected);
        session.replies.commit();
        return Flow.DONE;
    }

    /**
     * Sends the next DATA frame. {@link Flow#DONE} means that there are no more, and that the caller has to finish the
     * send. If its buffer is unusable, the send has that error, and the caller has to tell the peer.
     *
     * @param length how many bytes the receiver has asked for in all
     */
    public static Flow sendData(Session session, Send send, long receiverId, long length) {
        Fragmenter fragmenter = session.sendQueue.fragmenter;
        long body = fragmenter.reserve(send, FrameId.DATA, DataFrame.HEADER, 0, length - send.transferred());
        if (body == 0) {
            return Flow.BLOCKED;
        }
        DataFrame.write(body, receiverId, send.transferred());
        if (!fragmenter.commit(send)) {
            send.recordError(Payload.UNUSABLE);
            return Flow.DONE;
        }
        return send.transferred() < length ? Flow.MORE : Flow.DONE;
    }
}
