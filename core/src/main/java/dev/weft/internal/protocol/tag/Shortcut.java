package dev.weft.internal.protocol.tag;

import dev.weft.OperationKind;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.session.Hub;
import dev.weft.internal.session.Inlet;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Operation;
import dev.weft.internal.transport.FramePeeker;
import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.EagerFrame;
import dev.weft.internal.wire.FrameId;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Lets a receive take its message straight from the lane that filled the last posted receive. That spares a receiver
 * who is behind both the posting and the matching. Whatever is unusual is left to those.
 */
public final class Shortcut {
    /** After so many it asks whether a progress call is due, which serves the other lanes and the timers. */
    private static final int MESSAGES_PER_QUESTION = 64;

    private final Hub hub;
    private final TagMatcher matcher;

    private @Nullable Inlet inlet;
    private @Nullable FramePeeker preview;
    private @Nullable Link link;

    /** False whenever a receive is posted or a message waits. */
    private boolean open;

    /**
     * Takes the place of {@link #open} while other messages wait, such as another peer's. It then serves only receives
     * that match none of them, on a path of its own so that the usual one stays short.
     */
    private boolean guarded;

    private int guardedLeft;

    // What was last found to match none of them.
    private boolean hasSafePattern;
    private long safeTag;
    private long safeMask;

    /** The messages until the next question; 0 if it is not open. */
    private int left;

    Shortcut(Hub hub, TagMatcher matcher) {
        this.hub = hub;
        this.matcher = matcher;
    }

    /** Opens it, in a progress call that has left no receive posted. */
    void open(Inlet source) {
        if (inlet != source || link != source.link()) {
            inlet = source;
            link = source.link();
            preview = source.lane.peeker();
        }
        open = preview != null && matcher.isIdle();
        left = open ? MESSAGES_PER_QUESTION : 0;
        guarded = preview != null && !open;
        if (guarded) {
            guardedLeft = MESSAGES_PER_QUESTION;
            hasSafePattern = false;
        }
    }

    void close() {
        open = false;
        guarded = false;
        left = 0;
    }

    void onEnded(Link ended) {
        if (link == ended) {
            close();
            inlet = null;
            preview = null;
            link = null;
        }
    }

    /**
     * Completes a request that is {@linkplain Operation#idle idle}, or changes nothing and returns false. It tries only
     * the commonest case, and so stays short enough to be compiled into its caller.
     */
    public boolean takePlain(Operation receive, MemorySegment buffer, long offset, long capacity, long tag, long mask) {
        return left > 0 && take(false, receive, buffer, offset, capacity, tag, mask);
    }

    /** As {@link #takePlain}, for what that has left. */
    boolean takeOther(Operation receive, MemorySegment buffer, long offset, long capacity, long tag, long mask) {
        if (open && left == 0 && hub.owner.progressCanWait()) {
            left = MESSAGES_PER_QUESTION;
            if (take(false, receive, buffer, offset, capacity, tag, mask)) {
                return true;
            }
        }
        if (left > 0) {
            return take(true, receive, buffer, offset, capacity, tag, mask);
        }
        return guarded && takeGuarded(receive, buffer, offset, capacity, tag, mask);
    }

    private boolean takeGuarded(
            Operation receive, MemorySegment buffer, long offset, long capacity, long tag, long mask) {
        if (!hasSafePattern || tag != safeTag || mask != safeMask) {
            if (!matcher.isIdleFor(tag, mask)) {
                return false;
            }
            hasSafePattern = true;
            safeTag = tag;
            safeMask = mask;
        }
        if (guardedLeft == 0) {
            if (!hub.owner.progressCanWait()) {
                return false;
            }
            guardedLeft = MESSAGES_PER_QUESTION;
        }
        guardedLeft--;
        boolean taken = take(false, receive, buffer, offset, capacity, tag, mask)
                || take(true, receive, buffer, offset, capacity, tag, mask);
        // A message that is taken counts it down, and it must stay 0 here.
        left = 0;
        return taken;
    }

    @SuppressWarnings("NullAway") // While messages are left, there is a source.
    private boolean take(
            boolean sync, Operation receive, MemorySegment buffer, long offset, long capacity, long tag, long mask) {
        FramePeeker next = preview;
        int headerLength = sync ? EagerFrame.SYNC_HEADER : EagerFrame.ONLY_HEADER;
        int length = next.peek(sync ? FrameId.SYNC_ONLY : FrameId.EAGER_ONLY);
        int count = length - headerLength;
        if (count < 0 || count > capacity) {
            return false;
        }
        long body = next.peekedBody();
        long found = EagerFrame.tag(body);
        Link from = link;
        long cost = CreditFrame.cost(count);
        if (((found ^ tag) & mask) != 0
                || (sync && !namesItsLink(from, body))
                || !from.grants.isRoutine(cost)
                || !Payload.write(body + headerLength, buffer, offset, count)) {
            return false;
        }
        from.grants.arriveRoutinely(cost);
        from.traffic.countReceived(count);
        inlet.countFrame();
        left--;
        if (sync) {
            TagMatcher.acknowledge(from, EagerFrame.requestId(body, headerLength));
        }
        receive.succeed(OperationKind.RECEIVE, null, found, count);
        next.skip(length);
        return true;
    }

    private static boolean namesItsLink(Link link, long body) {
        return EagerFrame.endpointId(body, EagerFrame.SYNC_HEADER) == link.id && !link.isAnonymous();
    }
}
