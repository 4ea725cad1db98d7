package dev.weft.internal.protocol.tag;

import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.protocol.rendezvous.Announcement;
import dev.weft.internal.session.Session;
import dev.weft.internal.util.QueueNode;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A tagged message that cannot be finished with its first frame: it is unexpected, announced or in fragments. */
final class IncomingMessage extends TagQueue.Entry implements Announcement.Holder {
    /** Its node among its session's incomplete messages. It is separate because most messages come whole. */
    static final class IncompleteNode extends QueueNode {
        final IncomingMessage message;

        IncompleteNode(IncomingMessage message) {
            this.message = message;
        }
    }

    private final TagMatcher matcher;

    @Nullable
    IncompleteNode incompleteNode;

    @Nullable
    Session session;

    UnexpectedMessages.@Nullable PeerEntry peerEntry;

    long length;

    /** How much of an eager message has come. */
    long received;

    /** Its key among the messages that are still in fragments. */
    long assemblyKey;

    boolean announced;
    boolean sync;

    /** Whether it was offered, and has been read into its receive, so that only the sender's confirmation is missing. */
    boolean read;

    /** Whether the user holds it as a {@link ClaimedMessage}. */
    boolean claimed;

    /** The id of the sender's request, if it is announced or synchronous. */
    long senderId;

    /** What its sender's account holds for it. */
    long cost;

    BufferPool.@Nullable Block data;

    /** How much of it {@link #data} was taken and charged for, while it is in fragments. */
    long reserved;

    /** The receive that it has matched, while its data is still to come. */
    @Nullable
    TagReceive receive;

    IncomingMessage(TagMatcher matcher) {
        this.matcher = matcher;
    }

    Session session() {
        return Objects.requireNonNull(session);
    }

    TagReceive receive() {
        return Objects.requireNonNull(receive);
    }

    /** Tells whether it cannot be received without more from its sender. */
    boolean isIncomplete() {
        return announced || received < length;
    }

    @Override
    public long length() {
        return length;
    }

    @Override
    public boolean isClaimed() {
        return claimed;
    }

    @Override
    public void onWithdrawn() {
        matcher.onWithdrawn(this);
    }

    @Override
    public void onAnnouncementEnded() {
        matcher.onAnnouncementEnded(this);
    }
}
