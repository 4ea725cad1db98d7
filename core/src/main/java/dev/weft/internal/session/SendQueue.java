package dev.weft.internal.session;

import dev.weft.OperationKind;
import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.Keys;
import dev.weft.internal.config.Setting;
import dev.weft.internal.config.Settings;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.util.IntrusiveQueue;
import dev.weft.internal.util.QueueNode;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The sending side of a session. Three queues feed its lane, so that nothing which the peer waits for is stuck behind an
 * operation that waits for the peer:
 *
 * <pre>
 * priority   short protocol frames    always first
 * transfers  data that was asked for  \  a frame from each in turn,
 * pending    the user's operations    /  and each queue in order
 * </pre>
 *
 * While the peer {@linkplain Credit#isHeldBack() holds this side back}, tagged and stream sends leave the pending queue,
 * each kind for a queue of its own, so that neither blocks the other or the operations behind it.
 */
public final class SendQueue extends QueueNode {
    /** More than a typical window of sends, so that a queue that has formed can empty again. */
    private static final int FRAMES_PER_TURN = 64;

    /** Few enough that copying them from the peer's memory keeps other sessions waiting for well under a millisecond. */
    private static final long FETCHED_BYTES_PER_TURN = 4 << 20;

    public final Session session;
    public final Fragmenter fragmenter = new Fragmenter(this);
    public final Offers offers;

    private final IntrusiveQueue<Operation> pending = new IntrusiveQueue<>();
    private final IntrusiveQueue<Operation> transfers = new IntrusiveQueue<>();
    private final IntrusiveQueue<Operation> withheld = new IntrusiveQueue<>();

    /** Stream sends that were held back, and the later ones and the flushes that must follow them. */
    private final IntrusiveQueue<Operation> streamBacklog = new IntrusiveQueue<>();

    /** Operations whose last frame the lane has not written out yet. */
    private final IntrusiveQueue<Operation> inLane = new IntrusiveQueue<>();

    private final FrameCount laneFrames = new FrameCount();
    private Lane lane = NoLane.INSTANCE;
    private boolean open;
    private boolean accepting;
    private boolean transfersFirst;
    private long framesSent;
    private int frameLimit = Lane.SMALLEST_FRAME_LIMIT;
    private int fragmentLength = Lane.SMALLEST_FRAME_LIMIT;
    private long rendezvousThreshold = Long.MAX_VALUE;

    /** The longest payload that is simply copied into one frame, behind a header of one word. */
    private long shortLimit = -1;

    /** Caches {@link #canSendNow()}: the short limit while that is known to hold, and otherwise -1. */
    private long shortLimitNow = -1;

    SendQueue(Session session) {
        this.session = session;
        offers = new Offers(session);
    }

    void use(Lane newLane) {
        lane = newLane;
        onQueued();
        laneFrames.onNewLane(framesSent);
        frameLimit = lane.frameLimit();
        fragmentLength = lane.fragmentLength();
        Settings settings = session.worker.settings;
        long rendezvous = settings.get(Keys.RNDV_THRESH);
        rendezvousThreshold = rendezvous == Setting.AUTO ? lane.rendezvousThreshold() : rendezvous;
        long zeroCopyThreshold = fragmenter.use(lane, settings.get(Keys.ZCOPY_THRESH));
        shortLimit = Math.min(Math.min(rendezvousThreshold, zeroCopyThreshold) - 1, fragmentLength - Long.BYTES);
        wake();
    }

    void replaceLane(Lane replacement) {
        lane = replacement;
        fragmenter.use(lane, session.worker.settings.get(Keys.ZCOPY_THRESH));
    }

    void dropLane() {
        lane = NoLane.INSTANCE;
        fragmenter.use(lane, Setting.AUTO);
    }

    void open(boolean forNewOperations) {
        open = true;
        accepting = forNewOperations;
        offers.open();
        onQueued();
        wake();
    }

    void stopAccepting() {
        accepting = false;
        onQueued();
    }

    /** Must follow whatever could make {@link #canSendNow()} false. */
    void onQueued() {
        shortLimitNow = -1;
    }

    void abort(Status reason) {
        open = false;
        stopAccepting();
        unlink();
        PendingOperations.failAll(inLane, reason);
        PendingOperations.failAll(transfers, reason);
        offers.abort(reason);
        PendingOperations.failAll(withheld, reason);
        PendingOperations.failAll(streamBacklog, reason);
        PendingOperations.failAll(pending, reason);
    }

    /** Tells whether a new operation may go straight to the lane, because it would overtake nothing. */
    public boolean canSendNow() {
        return accepting && hasNoOperations() && session.priorityFrames.isEmpty();
    }

    /** As {@link #canSendNow()}, for a send that fits one frame. It may say no until the next {@link #submit}. */
    public boolean canSendShort(long length) {
        return length <= shortLimitNow;
    }

    private boolean hasNoOperations() {
        return pending.isEmpty() && withheld.isEmpty() && streamBacklog.isEmpty();
    }

    /** Starts a user's operation, or fails it if the session takes no more. */
    public void submit(Operation operation) {
        if (canSendNow()) {
            shortLimitNow = Math.min(shortLimit, offers.longestShortSend());
            start(operation);
            return;
        }
        Status refusal = session.refusal();
        if (refusal != null) {
            operation.fail(refusal);
        } else {
            enqueue(operation);
        }
    }

    /** Gives a new operation its first turn within the caller's call, and queues what is left of it. */
    private void start(Operation operation) {
        Flow flow = operation.advance(session);
        for (int frames = 1; flow == Flow.MORE && frames < FRAMES_PER_TURN; frames++) {
            flow = operation.advance(session);
        }
        if (flow != Flow.DONE) {
            add(pending, operation);
            if (flow == Flow.MORE) {
                wake();
            }
        }
    }

    /** Queues an operation behind the others, even in a session that is closing. */
    public void enqueue(Operation operation) {
        boolean first = pending.isEmpty();
        add(pending, operation);
        if (first) {
            wake();
        }
    }

    private void add(IntrusiveQueue<Operation> queue, Operation operation) {
        session.operations.moveTo(queue, operation);
        onQueued();
    }

    /** Sets a tagged send aside. Once the peer has room, the withheld sends go before the pending ones. */
    public void withhold(Operation send) {
        add(withheld, send);
    }

    /** Tells whether stream sends were set aside that this operation has to follow. */
    public boolean isBehindStream(Operation operation) {
        return !streamBacklog.isEmpty() && streamBacklog.first() != operation;
    }

    /** Makes an operation wait with the stream's sends, and lets the other operations pass. */
    public Flow waitWithStream(Operation operation) {
        if (streamBacklog.first() == operation) {
            return Flow.BLOCKED;
        }
        add(streamBacklog, operation);
        return Flow.DONE;
    }

    /** Sends data that the peer has asked for, or reads data that it has announced. Neither has a place in the user's order. */
    public void transfer(Operation operation) {
        operation.started = true;
        if (transfers.isEmpty()
                && session.priorityFrames.isEmpty()
                && open
                && operation.advance(session) == Flow.DONE) {
            return;
        }
        session.operations.moveTo(transfers, operation);
        wake();
    }

    /** Asks the scheduler for a turn, if there is anything to send. */
    public void wake() {
        // Each grant of credit leads here, so this is looked at regularly even if every send is short.
        offers.review(framesSent);
        shortLimitNow = Math.min(shortLimitNow, offers.longestShortSend());
        if (!session.priorityFrames.isEmpty() || (open && !(hasNoOperations() && transfers.isEmpty()))) {
            session.worker.scheduler.schedule(this);
        } else {
            session.writability.review();
        }
    }

    int takeTurn() {
        int sent = session.priorityFrames.send();
        if (!session.priorityFrames.isEmpty()) {
            return sent;
        }
        long fetchLimit = session.traffic.bytesFetched() + FETCHED_BYTES_PER_TURN;
        int frames = 0;
        for (; frames < FRAMES_PER_TURN && session.traffic.bytesFetched() < fetchLimit; frames++) {
            if (!open || !sendOneFrame()) {
                session.writability.review();
                return sent + frames;
            }
        }
        wake();
        return sent + frames;
    }

    private boolean sendOneFrame() {
        if (transfersFirst ? advanceFirst(transfers) : advanceOperations()) {
            transfersFirst = !transfersFirst;
            return true;
        }
        return transfersFirst ? advanceOperations() : advanceFirst(transfers);
    }

    private boolean advanceOperations() {
        if (advanceFirst(streamBacklog)) {
            return true;
        }
        Operation first = withheld.first();
        // A send that has begun has had its credit, so it finishes even if this side is held back again.
        boolean mayGo = first != null && (first.started || !session.credit.isHeldBack());
        return advanceFirst(mayGo ? withheld : pending);
    }

    private boolean advanceFirst(IntrusiveQueue<Operation> queue) {
        Operation operation = queue.first();
        return operation != null && operation.advance(session) != Flow.BLOCKED;
    }

    /** Returns where to write a frame's body, or 0 if there is no room. */
    public long reserve(int frameId, int length) {
        long body = lane.reserve(frameId, length);
        if (body == 0) {
            session.traffic.countLaneStall();
        }
        return body;
    }

    /** Counts an RDMA access that found no room. */
    public Flow stall() {
        session.traffic.countLaneStall();
        return Flow.BLOCKED;
    }

    /** Sends the reserved frame as part of an operation. */
    public void commit(Operation operation) {
        onCommitted(operation, lane.commit());
    }

    void onCommitted(Operation operation, boolean released) {
        operation.started = true;
        operation.lanePosition = released ? 0 : lane.position();
        framesSent++;
    }

    /**
     * Sends the reserved frame of a {@linkplain #canSendShort short} send, whose request is still idle. Usually the frame
     * leaves at once, and then only the outcome is written: the send never needs any state.
     */
    public void commitShort(DefaultRequest request, OperationKind kind, long tag, long length) {
        boolean released = lane.commit();
        framesSent++;
        session.traffic.countShort(length);
        if (released) {
            request.succeed(kind, session, tag, length);
        } else {
            awaitRelease(BufferedSend.begin(request, kind, session, tag, length));
        }
    }

    /**
     * Tells whether a message that needs no request may be written now, as one frame of this length.
     *
     * @throws WeftException if it never could
     */
    public boolean admitsImmediate(int frameLength) {
        Status refusal = session.refusal();
        if (refusal != null) {
            throw new WeftException(refusal);
        }
        if (open && frameLength > frameLimit) {
            throw new WeftException(
                    Status.LIMIT_EXCEEDED.withDetail("the message does not fit in UCX_TCP_TX_SEG_SIZE"));
        }
        return canSendNow();
    }

    /** Sends the reserved frame of such a message. */
    public void commitImmediate(OperationKind kind, long tag, long length) {
        boolean released = lane.commit();
        framesSent++;
        session.traffic.countShort(length);
        if (!released) {
            awaitRelease(BufferedSend.begin(session.worker.requests.takeInternal(), kind, session, tag, length));
        }
    }

    private void awaitRelease(Operation send) {
        send.lanePosition = lane.position();
        finish(send);
    }

    /** Sends the reserved frame, whose loss would lose nothing that the user has sent, so that a flush need not cover it. */
    public void commitUncounted() {
        laneFrames.onUncounted(framesSent);
        lane.commit();
    }

    /** Counts a frame that was written straight to the lane, before this queue used it. */
    public void countEarlierFrame() {
        laneFrames.onUncounted(framesSent);
    }

    void commitUncountedDeferred() {
        laneFrames.onUncounted(framesSent);
        lane.commitDeferred();
    }

    /** As {@link #commitUncounted()}, and completes an operation once the frame has left. */
    public Flow commitUncountedAndFinish(Operation operation) {
        laneFrames.onUncounted(framesSent);
        operation.lanePosition = lane.commit() ? 0 : lane.position();
        return finish(operation);
    }

    /** Completes an operation as soon as the lane holds none of its bytes. */
    public Flow finish(Operation operation) {
        if (operation.lanePosition == 0 || operation.lanePosition <= lane.released()) {
            operation.complete();
        } else {
            operation.started = true;
            session.operations.moveTo(inLane, operation);
        }
        return Flow.DONE;
    }

    /** Fails an operation whose buffer is unusable. If the peer has had a part and awaits the rest, the session ends. */
    public Flow failUnusable(Operation operation) {
        if (operation.started) {
            session.operations.moveTo(transfers, operation);
            session.end(Status.INVALID_BUFFER.withDetail("a buffer became unusable while it was being sent: "
                    + operation.explain(Payload.UNUSABLE).detail()));
        } else {
            operation.fail(Payload.UNUSABLE);
        }
        return Flow.DONE;
    }

    void completeReleased() {
        for (Operation first = inLane.first();
                first != null && first.lanePosition <= lane.released();
                first = inLane.first()) {
            first.complete();
        }
    }

    /** Tells whether a peer that has read this many frames has read all that the operations sent. */
    boolean isReadAfter(long frameCount) {
        return frameCount >= laneFrames.throughLastSent(framesSent);
    }

    /** Tells whether data that the peer has asked for, or been offered, is still being sent from a user's buffer. */
    boolean isTransferringSends() {
        for (Operation transfer = transfers.first(); transfer != null; transfer = transfers.after(transfer)) {
            if (transfer.isOutgoing()) {
                return true;
            }
        }
        return !offers.isEmpty();
    }

    /** Shows the first operation of each queue, and what it waits for. */
    void showFirst(BiConsumer<@Nullable Operation, @Nullable String> viewer) {
        String laneRoom = "the peer to read what was sent before";
        String budgetRoom = "room in the peer's " + Keys.RECEIVE_BUDGET.name()
                + " or receive limit, which its unreceived data fills";
        viewer.accept(inLane.first(), laneRoom);
        viewer.accept(transfers.first(), laneRoom);
        viewer.accept(withheld.first(), budgetRoom);
        viewer.accept(streamBacklog.first(), budgetRoom);
        viewer.accept(
                pending.first(),
                !open ? "the connection to be made" : session.credit.isAsking() ? budgetRoom : laneRoom);
    }

    public Lane lane() {
        return lane;
    }

    /** Tells whether the lane has taken a frame, so that the peer may have seen it. */
    public boolean hasCommittedFrame() {
        return laneFrames.onLane(framesSent) > 0;
    }

    public int frameLimit() {
        return frameLimit;
    }

    public int fragmentLength() {
        return fragmentLength;
    }

    long shortLimit() {
        return shortLimit;
    }

    public long rendezvousThreshold() {
        return rendezvousThreshold;
    }

    /** Returns how many frames the operations have sent. */
    public long framesSent() {
        return framesSent;
    }
}
