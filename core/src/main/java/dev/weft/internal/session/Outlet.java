package dev.weft.internal.session;

import dev.weft.OperationKind;
import dev.weft.Status;
import dev.weft.internal.config.Keys;
import dev.weft.internal.config.Setting;
import dev.weft.internal.config.Settings;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.SharedMemory;
import dev.weft.internal.util.IntrusiveQueue;
import dev.weft.internal.util.QueueNode;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The sending side of a link. Three queues feed its lane, so that nothing the peer waits for is stuck behind an operation
 * that waits for the peer:
 *
 * <pre>
 * replies    short answers           always first
 * transfers  data that was asked for  \  frame by frame in turn,
 * pending    the user's operations    /  each queue in order
 * </pre>
 *
 * While the peer {@linkplain Credit#isHeldBack() holds this side back}, tagged and stream sends step out of the pending
 * queue, each kind into a queue of its own, so that neither blocks the other or what follows.
 */
public final class Outlet extends QueueNode {
    /** More than a typical window of sends, so that a queue that has formed can empty again. */
    private static final int FRAMES_PER_TURN = 64;

    public final Link link;
    public final Pieces pieces = new Pieces(this);

    private final IntrusiveQueue<Operation> pending = new IntrusiveQueue<>();
    private final IntrusiveQueue<Operation> transfers = new IntrusiveQueue<>();

    private final IntrusiveQueue<Operation> withheld = new IntrusiveQueue<>();

    /** Stream sends that were held back, and the later ones and flushes that must follow them. */
    private final IntrusiveQueue<Operation> streamBacklog = new IntrusiveQueue<>();

    /** Operations whose last frame the lane still holds. */
    private final IntrusiveQueue<Operation> held = new IntrusiveQueue<>();

    private Lane lane = NoLane.INSTANCE;
    private String laneName = "";

    private final FrameCount laneFrames = new FrameCount();
    private boolean open;
    private boolean accepting;
    private boolean transfersFirst;
    private long framesSent;
    private int frameLimit = Lane.SMALLEST_FRAME_LIMIT;
    private int fragmentLength = Lane.SMALLEST_FRAME_LIMIT;
    private int peerProcess;
    private @Nullable SharedMemory shared;

    /** The longest payload that is simply copied into one frame, behind one word. */
    private long shortLimit = -1;

    /** The short limit if the outlet is known to be clear, or else -1. Whatever could end that resets it. */
    private long expressLimit = -1;

    private long rendezvousThreshold = Long.MAX_VALUE;

    Outlet(Link link) {
        this.link = link;
    }

    /** Sends on this lane from now on. Replies flow at once, and the user's operations once the link is connected. */
    public void use(Lane newLane) {
        lane = newLane;
        obstruct();
        laneFrames.onNewLane(framesSent);
        laneName = lane.name();
        frameLimit = lane.frameLimit();
        fragmentLength = lane.fragmentLength();
        Settings settings = link.hub.settings;
        long rendezvous = settings.get(Keys.RNDV_THRESH);
        rendezvousThreshold = rendezvous == Setting.AUTO ? lane.rendezvousThreshold() : rendezvous;

        long lendThreshold = pieces.use(lane, settings.get(Keys.ZCOPY_THRESH));
        shortLimit = Math.min(Math.min(rendezvousThreshold, lendThreshold) - 1, fragmentLength - Long.BYTES);
        wake();
    }

    void leave(Lane closing) {
        if (lane == closing) {
            lane = NoLane.INSTANCE;
        }
    }

    void open(boolean forNewOperations) {
        open = true;
        accepting = forNewOperations;
        obstruct();
        shared = lane.sharedMemory();
        peerProcess = shared == null ? 0 : 1;
        wake();
    }

    void stopAccepting() {
        accepting = false;
        obstruct();
    }

    /** Notes that it may no longer be {@linkplain #isClear() clear}. */
    void obstruct() {
        expressLimit = -1;
    }

    void abort(Status reason) {
        open = false;
        stopAccepting();
        unlink();
        Link.failAll(held, reason);
        Link.failAll(transfers, reason);
        Link.failAll(withheld, reason);
        Link.failAll(streamBacklog, reason);
        Link.failAll(pending, reason);
    }

    /** Tells whether a new operation may go straight to the lane, because it would overtake nothing. */
    public boolean isClear() {
        return accepting && hasNoOperations() && link.replies.isEmpty();
    }

    private boolean hasNoOperations() {
        return pending.isEmpty() && withheld.isEmpty() && streamBacklog.isEmpty();
    }

    /** Starts a user's operation, or fails it if the link takes no more. */
    public void submit(Operation operation, Sender sender) {
        if (isClear()) {
            expressLimit = shortLimit;
            resume(operation, sender, sender.advance(link, operation));
            return;
        }
        Status refusal = link.refusal();
        if (refusal != null) {
            operation.fail(refusal);
        } else {
            enqueue(operation, sender);
        }
    }

    /** Goes on with a new operation after its first attempt, which the caller made while the outlet was clear. */
    public void resume(Operation operation, Sender sender, Flow first) {
        Flow flow = first;
        for (int frames = 1; flow == Flow.MORE && frames < FRAMES_PER_TURN; frames++) {
            flow = sender.advance(link, operation);
        }
        if (flow != Flow.DONE) {
            keep(operation, sender);
            if (flow == Flow.MORE) {
                wake();
            }
        }
    }

    /** Queues an operation behind the others, even on a link that is closing. */
    public void enqueue(Operation operation, Sender sender) {
        boolean first = pending.isEmpty();
        keep(operation, sender);
        if (first) {
            wake();
        }
    }

    private void keep(Operation operation, Sender sender) {
        keep(operation, sender, pending);
    }

    private void keep(Operation operation, Sender sender, IntrusiveQueue<Operation> queue) {
        operation.sender = sender;
        link.park(operation, queue);
        obstruct();
    }

    /** Sets a tagged send aside. Once the peer has room, those set aside go before the pending ones. */
    public void withhold(Operation send, Sender sender) {
        send.stage = Stage.WITHHELD;
        keep(send, sender, withheld);
    }

    /** Tells whether stream sends were set aside that this operation has to follow. */
    public boolean isBehindStream(Operation operation) {
        return !streamBacklog.isEmpty() && streamBacklog.first() != operation;
    }

    /** Makes an operation wait with the stream's sends, and lets the other operations pass. */
    public Flow waitWithStream(Operation operation, Sender sender) {
        if (streamBacklog.first() == operation) {
            return Flow.BLOCKED;
        }
        keep(operation, sender, streamBacklog);
        return Flow.DONE;
    }

    /** Tells whether a new send of this length may simply be copied into one frame, ahead of no other. */
    public boolean isExpress(long length) {
        return length <= expressLimit;
    }

    /** Sends the reserved frame of an {@linkplain #isExpress express} send, whose request is still idle. */
    public void commitExpress(Operation send, OperationKind kind, long tag, long length) {
        boolean gone = lane.commit();
        framesSent++;
        link.traffic.countShort(length);
        if (gone) {
            send.succeed(kind, link, tag, length);
        } else {
            holdExpress(send.begin(kind, link), tag, length);
        }
    }

    private void holdExpress(Operation send, long tag, long length) {
        send.payload.setCopied(length);
        send.tag = tag;
        send.moved = length;
        send.position = lane.position();
        finish(send);
    }

    /** Sends data that the peer has asked for. */
    public void transfer(Operation operation, Sender sender) {
        operation.stage = Stage.RUNNING;
        if (transfers.isEmpty() && link.replies.isEmpty() && open && sender.advance(link, operation) == Flow.DONE) {
            return;
        }
        operation.sender = sender;
        link.park(operation, transfers);
        wake();
    }

    /** Puts the link back in the rotation, if it has anything to send. */
    public void wake() {
        if (!link.replies.isEmpty() || (open && !(hasNoOperations() && transfers.isEmpty()))) {
            link.hub.dispatcher.schedule(this);
        }
    }

    int takeTurn() {
        int sent = link.replies.send();
        if (!link.replies.isEmpty()) {
            return sent;
        }
        for (int frames = 0; frames < FRAMES_PER_TURN; frames++) {
            if (!open || !sendOneFrame()) {
                return sent + frames;
            }
        }
        wake();
        return sent + FRAMES_PER_TURN;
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
        boolean released = first != null && (first.stage != Stage.WITHHELD || !link.credit.isHeldBack());
        return advanceFirst(released ? withheld : pending);
    }

    private boolean advanceFirst(IntrusiveQueue<Operation> queue) {
        Operation operation = queue.first();
        return operation != null && Objects.requireNonNull(operation.sender).advance(link, operation) != Flow.BLOCKED;
    }

    /** Returns where to write a frame's body, or 0 if there is no room. */
    public long reserve(int frameId, int length) {
        long body = lane.reserve(frameId, length);
        if (body == 0) {
            link.traffic.laneStalls++;
        }
        return body;
    }

    /** Sends the reserved frame as part of an operation. */
    public void commit(Operation operation) {
        committed(operation, lane.commit());
    }

    /** Sends the reserved frame, which holds none of the user's bytes. */
    public void commitReply() {
        laneFrames.onReply(framesSent);
        lane.commit();
    }

    void commitDeferredReply() {
        laneFrames.onReply(framesSent);
        lane.commitDeferred();
    }

    /** Sends the reserved frame, which carries nothing of the user's, and completes an operation once it has left. */
    public Flow commitAndFinish(Operation operation) {
        laneFrames.onReply(framesSent);
        operation.position = lane.commit() ? 0 : lane.position();
        return finish(operation);
    }

    void committed(Operation operation, boolean gone) {
        operation.stage = Stage.RUNNING;
        operation.position = gone ? 0 : lane.position();
        framesSent++;
    }

    /** Completes an operation as soon as the lane holds none of its bytes. */
    public Flow finish(Operation operation) {
        if (operation.position == 0 || operation.position <= lane.released()) {
            operation.complete();
        } else {
            operation.stage = Stage.RUNNING;
            link.park(operation, held);
        }
        return Flow.DONE;
    }

    /** Fails an operation whose buffer is unusable; and the link, if the peer has been promised the rest. */
    public Flow abandon(Operation operation) {
        if (operation.stage == Stage.UNSENT) {
            operation.fail(Payload.UNUSABLE);
        } else {
            link.park(operation, transfers);
            link.end(Status.INVALID_BUFFER.withDetail("a buffer became unusable while it was being sent"));
        }
        return Flow.DONE;
    }

    void completeReleased() {
        for (Operation first = held.first(); first != null && first.position <= lane.released(); first = held.first()) {
            first.complete();
        }
    }

    /** Tells whether a peer that has read this many frames has read all that the operations sent. */
    boolean isReadAfter(long frameCount) {
        return frameCount >= laneFrames.throughLastSent(framesSent);
    }

    /** Tells whether data that the peer has asked for is still being sent from a user's buffer. */
    boolean isTransferringSends() {
        for (Operation transfer = transfers.first(); transfer != null; transfer = transfers.after(transfer)) {
            if (transfer.isOutgoing()) {
                return true;
            }
        }
        return false;
    }

    public Lane lane() {
        return lane;
    }

    /** Returns the name of the lane in use, or last used. */
    public String laneName() {
        return laneName;
    }

    /** Tells whether the lane has taken a frame, so that the peer may have seen it. */
    public boolean isLaneUsed() {
        return laneFrames.onLane(framesSent) > 0;
    }

    /** Returns the peer's process id, or 0 if the link is not connected or cannot share memory. */
    public int peerProcess() {
        return peerProcess;
    }

    public int frameLimit() {
        return frameLimit;
    }

    public int fragmentLength() {
        return fragmentLength;
    }

    public long rendezvousThreshold() {
        return rendezvousThreshold;
    }

    /** Returns how many frames the operations have sent. */
    public long framesSent() {
        return framesSent;
    }

    public SharedMemory shared() {
        return Objects.requireNonNull(shared);
    }
}
