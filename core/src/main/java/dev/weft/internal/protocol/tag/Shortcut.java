package dev.weft.internal.protocol.tag;

import dev.weft.OperationKind;
import dev.weft.internal.link.Hub;
import dev.weft.internal.link.Inlet;
import dev.weft.internal.link.Link;
import dev.weft.internal.link.Operation;
import dev.weft.internal.link.Payload;
import dev.weft.internal.transport.Preview;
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
    private @Nullable Inlet source;
    private @Nullable Preview preview;

    /** False whenever a receive is posted or a message is unexpected. */
    private boolean open;

    private int left = MESSAGES_PER_QUESTION;

    Shortcut(Hub hub) {
        this.hub = hub;
    }

    /** Opens it, in a progress call that has left no receive posted and no message unexpected. */
    void open(Inlet inlet) {
        if (source != inlet) {
            source = inlet;
            preview = inlet.lane.preview();
        }
        open = true;
    }

    void close() {
        open = false;
    }

    void onEnded(Link link) {
        if (source != null && source.link() == link) {
            source = null;
            preview = null;
        }
    }

    /** Completes a request that is {@linkplain Operation#idle idle}, or changes nothing and returns false. */
    public boolean take(Operation receive, MemorySegment buffer, long offset, long capacity, long tag, long mask) {
        Inlet inlet = source;
        Preview next = preview;
        if (!open || inlet == null || next == null) {
            return false;
        }
        int length = next.peek(FrameId.EAGER_ONLY);
        boolean sync = length < 0;
        if (sync) {
            length = next.peek(FrameId.SYNC_ONLY);
        }
        int headerLength = EagerFrame.headerLength(true, sync);
        int count = length - headerLength;
        if (count < 0 || count > capacity || (left == 0 && !renew())) {
            return false;
        }
        long body = next.peekedBody();
        long found = EagerFrame.tag(body);
        Link link = inlet.link();
        long cost = CreditFrame.cost(count);
        if (((found ^ tag) & mask) != 0
                || (sync && !namesItsLink(link, body))
                || !link.account.isRoutine(cost)
                || !Payload.write(body + headerLength, buffer, offset, count)) {
            return false;
        }
        if (sync) {
            TagMatcher.acknowledge(link, EagerFrame.requestId(body, headerLength));
        }
        link.account.arrive(cost);
        link.traffic.countReceived(count);
        inlet.countFrame();
        left--;
        next.skip(length);
        receive.succeed(OperationKind.RECEIVE, null, found, count);
        return true;
    }

    private static boolean namesItsLink(Link link, long body) {
        return EagerFrame.endpointId(body, EagerFrame.SYNC_HEADER) == link.id && !link.isAnonymous();
    }

    private boolean renew() {
        left = hub.owner.progressCanWait() ? MESSAGES_PER_QUESTION : 0;
        return left != 0;
    }
}
