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
    private final Hub hub;
    private @Nullable Inlet source;
    private @Nullable Preview preview;

    /** How many messages it may still take. It is 0 whenever a receive is posted or a message is unexpected. */
    private int left;

    /** What it is given when it opens. After those, a receive waits for a progress call, which serves all else. */
    private int allowance = 1;

    /** How many messages it has taken since it opened, plus those {@link #left}. */
    private int granted;

    Shortcut(Hub hub) {
        this.hub = hub;
    }

    /** Opens it, in a progress call that has left no receive posted and no message unexpected. */
    void open(Inlet inlet) {
        if (source != inlet) {
            source = inlet;
            preview = inlet.lane.preview();
        }
        if (granted != left) {
            allowance = hub.owner.pace(granted - left);
        }
        granted = allowance;
        left = allowance;
    }

    void close() {
        granted -= left;
        left = 0;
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
        if (left == 0 || inlet == null || next == null) {
            return false;
        }
        int length = next.peek(FrameId.EAGER_ONLY);
        int count = length - EagerFrame.ONLY_HEADER;
        if (count < 0 || count > capacity) {
            return false;
        }
        long body = next.peekedBody();
        long found = EagerFrame.tag(body);
        Link link = inlet.link();
        long cost = CreditFrame.cost(count);
        if (((found ^ tag) & mask) != 0
                || !link.account.isRoutine(cost)
                || !Payload.write(body + EagerFrame.ONLY_HEADER, buffer, offset, count)) {
            return false;
        }
        link.account.arrive(cost);
        link.traffic.countReceived(count);
        inlet.countFrame();
        left--;
        next.skip(length);
        receive.succeed(OperationKind.RECEIVE, null, found, count);
        return true;
    }
}
