package dev.weft.internal.protocol.tag;

import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.protocol.rendezvous.Announcement;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Operation;
import dev.weft.internal.util.QueueNode;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A tagged message that cannot be finished with its first frame: it is unexpected, announced or in fragments. */
final class Arrival extends TagQueue.Entry implements Announcement.Keeper {
    /** Its place among the messages that are of no use without more from its sender. */
    static final class Dependence extends QueueNode {
        final Arrival arrival;

        // How its receive was posted, in case it is withdrawn while being fetched.
        long receiveMask;
        long receiveSequence;

        Dependence(Arrival arrival) {
            this.arrival = arrival;
        }
    }

    private final TagMatcher matcher;

    /** Made on first use, since most messages come whole. */
    @Nullable
    Dependence dependence;

    @Nullable
    Link link;

    long length;

    /** How much of an eager message has come. */
    long received;

    /** Its key among the messages in fragments. */
    long assemblyKey;

    boolean announced;
    boolean sync;
    boolean claimed;

    /** The sender's request, if it is announced or synchronous. */
    long senderId;

    /** What its sender's account holds for it. */
    long cost;

    BufferPool.@Nullable Block data;

    /** The receive that it has matched, while fragments are still to come. */
    @Nullable
    Operation receive;

    Arrival(TagMatcher matcher) {
        this.matcher = matcher;
    }

    /** Is for a message that is incomplete. */
    Dependence dependence() {
        return Objects.requireNonNull(dependence);
    }

    Link link() {
        return Objects.requireNonNull(link);
    }

    /** Tells whether it is of no use without more from its sender. */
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
    public void onWithdrawn(Operation unmatched) {
        matcher.onWithdrawn(this, unmatched);
    }

    @Override
    public void onForgotten() {
        matcher.onForgotten(this);
    }
}
