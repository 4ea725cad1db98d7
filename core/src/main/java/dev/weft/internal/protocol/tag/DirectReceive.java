package dev.weft.internal.protocol.tag;

import dev.weft.OperationKind;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.session.LaneReceiver;
import dev.weft.internal.session.Session;
import dev.weft.internal.session.WorkerState;
import dev.weft.internal.transport.FramePeeker;
import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.EagerFrame;
import dev.weft.internal.wire.FrameId;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Lets a new receive take its message straight from a lane: the one that filled the last posted receive, or else the one
 * that last brought this tag. A receiver that is behind its sender is so spared posting, a progress call and matching for
 * each message. It works only while no posted receive could take that message, and leaves every unusual case to the {@link
 * TagMatcher}.
 */
public final class DirectReceive {
    /** After so many messages it asks whether a progress call is due, which serves the other lanes and the timers. */
    private static final int BATCH = 64;

    private static final int SOURCE_BITS = 9;

    private final WorkerState worker;
    private final TagMatcher matcher;

    private @Nullable LaneReceiver receiver;

    /** By a hash of the tag, the lane that last brought it. It is filled only while messages come from several lanes. */
    private final @Nullable LaneReceiver[] sources = new LaneReceiver[1 << SOURCE_BITS];

    private boolean hasSources;

    /** Whether it serves every receive, which it does while the matcher {@linkplain TagMatcher#isIdle() is idle}. */
    private boolean open;

    /** What is left of the batch while it is {@link #open}, and otherwise 0. */
    private int left;

    /** Whether it serves those receives that match none of the waiting messages, such as another peer's. */
    private boolean filtering;

    /** Whether it serves the receives from its lane's peer, although other peers' receives or messages wait. */
    private boolean openForPeer;

    /** What is left of the batch for filtered receives and those from one peer. */
    private int otherLeft;

    // The pattern that was last found to match none of the waiting messages.
    private boolean hasClearPattern;
    private long clearTag;
    private long clearMask;

    DirectReceive(WorkerState worker, TagMatcher matcher) {
        this.worker = worker;
        this.matcher = matcher;
    }

    /** Notes that a message from a lane has filled a posted receive. */
    void onMatched(LaneReceiver source, long tag) {
        if (receiver != source) {
            switchTo(source, tag);
        }
    }

    private void switchTo(LaneReceiver source, long tag) {
        close();
        if (receiver != null && source.peeker != null) {
            sources[slotOf(tag)] = source;
            hasSources = true;
        }
        receiver = source;
    }

    private static int slotOf(long tag) {
        return (int) ((tag * 0x9E37_79B9_7F4A_7C15L) >>> (Long.SIZE - SOURCE_BITS));
    }

    /** Opens it after {@link #onMatched}, in a progress call that has left no receive posted. */
    void open() {
        FramePeeker peeker = Objects.requireNonNull(receiver).peeker;
        open = peeker != null && matcher.isIdle();
        left = open ? BATCH : 0;
        otherLeft = BATCH;
        filtering = peeker != null && !open;
        if (filtering) {
            hasClearPattern = false;
            tryOpenForPeer();
        }
    }

    /** Opens it after {@link #onMatched} for receives from that peer, unless something of that peer's waits. */
    boolean tryOpenForPeer() {
        LaneReceiver source = Objects.requireNonNull(receiver);
        openForPeer = source.peeker != null && matcher.isIdleFor(source.session());
        otherLeft = BATCH;
        return openForPeer;
    }

    /** Must follow the posting of a receive, and the arrival of a message that a receive could take first. */
    void close() {
        open = false;
        openForPeer = false;
        filtering = false;
        left = 0;
    }

    void onEnded(Session ended) {
        if (receiver != null && receiver.session() == ended) {
            close();
            receiver = null;
        }
        if (hasSources) {
            // A match refills a slot, so clearing them all costs little and keeps the end of many sessions linear.
            Arrays.fill(sources, null);
            hasSources = false;
        }
    }

    /**
     * Completes an idle request, or changes nothing and returns false. It tries only the commonest case, and so stays
     * short enough for the JIT to inline it, and {@code Worker.receive} with it, into the user's loop.
     */
    public boolean tryUsual(
            DefaultRequest request, MemorySegment buffer, long offset, long capacity, long tag, long mask) {
        if (left > 0 && take(receiver, false, request, buffer, offset, capacity, tag, mask)) {
            left--;
            return true;
        }
        return false;
    }

    /** As {@link #tryUsual}, for the start of a batch, another lane, a synchronous message, or while other messages wait. */
    boolean tryOther(DefaultRequest request, MemorySegment buffer, long offset, long capacity, long tag, long mask) {
        if (open && left == 0 && worker.progressCanWait()) {
            left = BATCH;
            if (tryUsual(request, buffer, offset, capacity, tag, mask)) {
                return true;
            }
        }
        LaneReceiver source = hasSources && sources[slotOf(tag)] != null ? sources[slotOf(tag)] : receiver;
        if (left > 0 && takeEither(source, request, buffer, offset, capacity, tag, mask)) {
            left--;
            return true;
        }
        return filtering && passesFilter(tag, mask) && takeEither(source, request, buffer, offset, capacity, tag, mask);
    }

    /** As {@link #tryUsual}, for a receive from one peer. */
    boolean tryFrom(
            Session from,
            DefaultRequest request,
            MemorySegment buffer,
            long offset,
            long capacity,
            long tag,
            long mask) {
        if (!(open || openForPeer) || Objects.requireNonNull(receiver).session() != from) {
            return false;
        }
        return countInBatch() && take(receiver, false, request, buffer, offset, capacity, tag, mask);
    }

    private boolean takeEither(
            @Nullable LaneReceiver source,
            DefaultRequest request,
            MemorySegment buffer,
            long offset,
            long capacity,
            long tag,
            long mask) {
        return take(source, false, request, buffer, offset, capacity, tag, mask)
                || take(source, true, request, buffer, offset, capacity, tag, mask);
    }

    private boolean passesFilter(long tag, long mask) {
        if (!hasClearPattern || tag != clearTag || mask != clearMask) {
            if (!matcher.isIdleFor(tag, mask)) {
                return false;
            }
            hasClearPattern = true;
            clearTag = tag;
            clearMask = mask;
        }
        return countInBatch();
    }

    /** Returns false if the batch is over and a progress call is due. */
    private boolean countInBatch() {
        if (otherLeft == 0) {
            if (!worker.progressCanWait()) {
                return false;
            }
            otherLeft = BATCH;
        }
        otherLeft--;
        return true;
    }

    @SuppressWarnings("NullAway") // It has a lane with a peeker whenever it is open or filtering.
    private boolean take(
            @Nullable LaneReceiver source,
            boolean sync,
            DefaultRequest request,
            MemorySegment buffer,
            long offset,
            long capacity,
            long tag,
            long mask) {
        FramePeeker next = source.peeker;
        int headerLength = sync ? EagerFrame.SYNC_HEADER : EagerFrame.ONLY_HEADER;
        int length = next.peek(sync ? FrameId.SYNC_ONLY : FrameId.EAGER_ONLY);
        int count = length - headerLength;
        if (count < 0 || count > capacity) {
            return false;
        }
        long body = next.peekedBody();
        long messageTag = EagerFrame.tag(body);
        Session from = source.session();
        long cost = CreditFrame.cost(count);
        if (!TagPattern.matches(tag, mask, messageTag)
                || (sync && !namesItsSession(from, body))
                || !from.grants.tryCharge(cost)) {
            return false;
        }
        if (!Payload.write(body + headerLength, buffer, offset, count)) {
            from.grants.refund(cost);
            return false;
        }
        source.countFrame();
        TagReceiver.onWholeReceived(from, sync, body, count);
        request.succeed(OperationKind.RECEIVE, from.asSender(), messageTag, count);
        next.skip(length);
        return true;
    }

    private static boolean namesItsSession(Session session, long body) {
        return EagerFrame.endpointId(body, EagerFrame.SYNC_HEADER) == session.id && !session.isAnonymous();
    }
}
