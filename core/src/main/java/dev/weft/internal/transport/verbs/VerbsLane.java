package dev.weft.internal.transport.verbs;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.io.Resources;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.os.VerbsLayout;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.PairedLane;
import dev.weft.internal.transport.RemoteMemory;
import dev.weft.internal.transport.TransportAddress;
import org.jspecify.annotations.Nullable;

/**
 * A queue pair. A frame is released once it is posted, and confirmed once the peer's device has acknowledged it. Its
 * endpoint address is a byte of flags, of which Weft sets none, and the pair's number in three bytes.
 */
final class VerbsLane extends PairedLane {
    /** A buffer, less the header and the id of a private frame. */
    private static final int FRAME_LIMIT = Buffers.LENGTH - 2;

    /** Four frames; from here a read from a region should beat two copies. */
    private static final int RENDEZVOUS_THRESHOLD = 32 * 1024;

    private static final int ENDPOINT_LENGTH = 4;

    private enum State {
        UNCONNECTED,
        PROBING,
        OPEN,
        /** Closed, while released frames are on their way. */
        LINGERING,
        /** Stopped, while the frames that had arrived are fetched. */
        HALTED,
        FREED
    }

    final SendQueue queue;
    final Inbox inbox;
    private final WorkerPort port;
    private final Hardware.QueuePair pair;
    private final Resources.Entry openPair;
    private final int number;
    private final Window window = new Window();
    private State state = State.UNCONNECTED;
    private @Nullable LaneEvents events;
    private @Nullable LaneMemory memory;
    private @Nullable Runnable whenFreed;
    private EventLoop.@Nullable Timer deadline;
    private Status reason = Status.CONNECTION_RESET;
    private long haltMark;
    private boolean scheduled;
    private boolean destroyed;
    private boolean peerIsWeft;

    /** The reserved message, or 0 if the reservation is an access to memory. */
    private long draft;

    private int draftId;

    VerbsLane(WorkerPort port, Hardware.QueuePair pair) {
        this.port = port;
        this.pair = pair;
        openPair = port.poller.resources().add(pair::close);
        number = pair.number();
        queue = new SendQueue(this, port.sends, pair);
        inbox = new Inbox(this, window, port.poller.allocator());
    }

    @Override
    public String name() {
        return VerbsTransport.NAME;
    }

    @Override
    public void bind(LaneEvents events) {
        this.events = events;
        inbox.bind(events);
    }

    @Override
    public TransportAddress address() {
        return VerbsTransport.entry(port.place);
    }

    @Override
    public byte[] endpointAddress() {
        return new byte[] {0, (byte) number, (byte) (number >> 8), (byte) (number >> 16)};
    }

    @Override
    public void connect(TransportAddress peer, byte[] endpoint) {
        if (endpoint.length < ENDPOINT_LENGTH || state != State.UNCONNECTED) {
            throw new WeftException(Status.PROTOCOL_ERROR.withDetail("the peer's endpoint address is damaged or late"));
        }
        int peerNumber = (endpoint[1] & 0xFF) | (endpoint[2] & 0xFF) << 8 | (endpoint[3] & 0xFF) << 16;
        pair.connect(VerbsTransport.device(peer), peerNumber);
        memory = new LaneMemory(this, port.place, peer.domain());
        state = State.OPEN;
        schedule();
    }

    @Override
    public void probe(long timeoutNanos) {
        state = State.PROBING;
        deadline = port.poller.schedule(timeoutNanos, () -> {
            port.sends.purge();
            if (!queue.hasAnswer()) {
                end(unreachable("it did not answer within WEFT_RDMA_PROBE_TIMEOUT"));
            }
        });
        queue.probe();
    }

    private Status unreachable(String why) {
        return Status.UNREACHABLE.withDetail(port.place.port().name() + " does not reach the peer's device: " + why);
    }

    @Override
    public void configureForWeftPeer(int peerFrameLimit, boolean promptAcks) {
        peerIsWeft = true;
    }

    @Override
    public int frameLimit() {
        return FRAME_LIMIT;
    }

    @Override
    public long rendezvousThreshold() {
        return RENDEZVOUS_THRESHOLD;
    }

    @Override
    public long reserve(int frameId, int length) {
        boolean escaped = frameId >= Inbox.FIRST_PRIVATE_ID;
        draft = state == State.OPEN && window.isOpen()
                ? queue.reserve(VerbsLayout.OPERATION_SEND, length + (escaped ? 2 : 1), null)
                : 0;
        if (draft == 0) {
            return 0;
        }
        draftId = escaped ? 0 : frameId;
        if (escaped) {
            Memory.putByte(draft + 1 + length, frameId);
        }
        return draft + 1;
    }

    /** Returns whether an access to memory may be reserved, which needs no room in the window. */
    boolean beginAccess() {
        draft = 0;
        return state == State.OPEN;
    }

    @Override
    public boolean commit() {
        if (draft != 0) {
            Memory.putByte(draft, draftId | window.spend());
        }
        return queue.commit();
    }

    @Override
    public long position() {
        return queue.queued();
    }

    @Override
    public long released() {
        return queue.posted();
    }

    @Override
    public long confirmed() {
        return queue.confirmed();
    }

    @Override
    public void confirm() {
        if (state == State.OPEN) {
            queue.confirm();
        }
    }

    @Override
    public @Nullable RemoteMemory remoteMemory() {
        return memory;
    }

    @Override
    public void resume() {
        inbox.resume();
        schedule();
    }

    /** Asks for a call of {@link #serve()}. */
    void schedule() {
        if (!scheduled) {
            scheduled = true;
            port.schedule(this);
        }
    }

    /** Does and reports whatever has become due. Any event may close the lane. */
    void serve() {
        scheduled = false;
        queue.retire();
        if (state == State.PROBING && queue.hasAnswer()) {
            cancelDeadline();
            state = State.OPEN;
        }
        inbox.deliverHeld();
        if (state == State.OPEN && window.owesPureGrant()) {
            sendPureGrant();
        }
        if (state != State.UNCONNECTED && !isHalted()) {
            queue.pursueConfirmation();
        }
        if (state == State.OPEN && events != null) {
            events.onWritable();
        }
        if (state == State.LINGERING && queue.isIdle()) {
            halt();
        }
        if (isHalted()) {
            finish();
        }
    }

    private void sendPureGrant() {
        long message = queue.reserve(VerbsLayout.OPERATION_SEND, 1, null);
        if (message != 0) {
            Memory.putByte(message, Window.PURE_GRANT);
            window.onPureGrantSent();
            queue.commit();
        }
    }

    /** Takes the status of a completion that failed, after which the device has stopped the pair. */
    void onError(int status) {
        if (!isHalted()) {
            String text = port.queues.describe(status);
            end(state == State.PROBING ? unreachable(text) : Failures.explain(status, text));
        }
    }

    @Override
    public void end(Status why) {
        if (!isHalted()) {
            reason = why;
            halt();
        }
    }

    @Override
    public void whenFreed(Runnable task) {
        whenFreed = task;
    }

    @Override
    public void close() {
        events = null;
        inbox.bind(null);
        queue.stopReporting();
        queue.flush();
        if (state == State.OPEN && !queue.isIdle() && !queue.usesRegion()) {
            linger();
        } else if (state != State.LINGERING) {
            end(Status.CANCELLED);
            if (!destroyed && !queue.drain()) {
                destroy();
            }
            schedule();
        }
    }

    /** The sends that failed with this lane have given their buffers back, so the peer must not read those any more. */
    private void linger() {
        state = State.LINGERING;
        deadline = port.poller.schedule(port.lingerNanos, () -> end(Status.TIMED_OUT));
        pair.forbidReads();
        // The lifeline would tell the peer too, but only after more progress here.
        long last = peerIsWeft ? queue.reserve(VerbsLayout.OPERATION_SEND, Short.BYTES, null) : 0;
        if (last != 0) {
            Memory.putShort(last, Inbox.END);
            queue.commitSignalled();
        }
        queue.confirm();
    }

    boolean isLingering() {
        return state == State.LINGERING;
    }

    boolean isHalted() {
        return state == State.HALTED || state == State.FREED;
    }

    private void halt() {
        state = State.HALTED;
        cancelDeadline();
        port.sends.discard(queue);
        pair.halt();
        haltMark = port.receives.mark();
        schedule();
        if (whenFreed != null) {
            whenFreed.run();
        }
    }

    /** Some devices drop a pair's completions as it is destroyed, so those are fetched first. */
    private void finish() {
        if (state == State.HALTED && !port.receives.hasPassed(haltMark)) {
            schedule();
            return;
        }
        free();
        LaneEvents last = events;
        if (last == null) {
            inbox.clear();
        } else if (inbox.isEmpty()) {
            close();
            last.onClosed(reason);
        }
    }

    /** Frees a closed lane at once. */
    void discard() {
        end(Status.CANCELLED);
        free();
        inbox.clear();
    }

    private void free() {
        if (state == State.FREED) {
            return;
        }
        state = State.FREED;
        destroy();
        port.sends.purge();
        queue.retire();
        queue.abandon();
    }

    private void destroy() {
        if (!destroyed) {
            destroyed = true;
            port.sends.purge();
            openPair.release();
            port.lanes.remove(number);
        }
    }

    private void cancelDeadline() {
        if (deadline != null) {
            deadline.cancel();
            deadline = null;
        }
    }
}
