package dev.weft.internal.transport.ring;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.memory.PeerMemory;
import dev.weft.internal.transport.FramePeeker;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.SharedMemory;
import dev.weft.internal.transport.ring.RingLayout.Side;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A lane over shared memory. A committed frame is already where the peer reads it, so nothing is ever held back.
 *
 * <p>The methods that run for each frame are close to the compiler's limits for inlining, so rare cases have methods of
 * their own.
 */
public final class RingLane extends Lane implements SharedMemory {
    /** The most frames that one progress call delivers, so that a flood starves neither other lanes nor the caller. */
    private static final int BATCH = 64;

    /**
     * A rendezvous through the ring copies as often as eager fragments do. It only avoids buffering a long unexpected
     * message, so the threshold is high.
     */
    private static final long RENDEZVOUS_THRESHOLD = 256 * 1024;

    /** Once this much of the ring has been read without a sleep, the peer's fences cost more than a {@link Recheck}. */
    static final int READ_BEFORE_WAIVER = 8192;

    private static final long NOT_BLOCKED = Long.MAX_VALUE;
    private static final long BLOCKED_UNTIL_OPEN = -1;

    final RingReader reader;

    private final RingLanes lanes;
    private final RingConnection connection;
    private final RingWriter writer;

    private final WritePrefetcher prefetcher;
    private final Doorbell doorbell;
    private final ReadBackoff backoff;
    private final BooleanSupplier hasOtherWork;
    private final int bulkLength;
    private final SharedStatus status;
    private @Nullable LaneEvents events;

    /** Why the lane will close once it has delivered what the ring holds, or null while it works. */
    private @Nullable Status endReason;

    private boolean open;

    /** Whether the listener has refused a frame, and not yet called {@link #resume()}. */
    private boolean paused;

    /** Whether the listener is reading the memory, so that a close must not release it yet. */
    private boolean delivering;

    private boolean closed;
    private boolean backoffDue;

    /** Whether only a new frame can give {@link #progress()} work. Anything else that needs attention clears it. */
    boolean fastPath;

    /** The writer's credit when it first found no room. Any more credit is reported as room. */
    private long blockedAtCredit = NOT_BLOCKED;

    private long trafficAtSweep;

    private long readAtArm;

    /** Whether {@link RingLanes} polls this lane. */
    boolean active;

    RingLane(RingLanes lanes, Side own, Side peer, RingConnection connection, PageAllocator pages) {
        this.lanes = lanes;
        this.connection = connection;
        this.writer = new RingWriter(own, peer, pages);
        this.reader = new RingReader(own, peer, _ -> returnCredit(), this::onCheckpoint);
        this.prefetcher = new WritePrefetcher(writer, reader);
        this.doorbell = new Doorbell(own, peer);
        this.backoff = new ReadBackoff(lanes.clock, peer);
        this.hasOtherWork = () -> lanes.hasWorkBesides(this);
        this.bulkLength = own.bulkLength();
        this.status = new SharedStatus(own, peer);
        if (lanes.withinThread) {
            doorbell.waiveFence();
        }
    }

    /** Allows sending, once the peer is sure to get the memory. */
    public void open() {
        open = !closed && endReason == null;
        activate();
    }

    /** Disarms the doorbell of a suspended lane, and has the lane polled again. */
    public void activate() {
        if (!active && !closed) {
            doorbell.arm(0);
            lanes.activate(this);
        }
    }

    /** Stops sending, and closes the lane once it has delivered what the ring holds. */
    public void end(Status reason) {
        if (endReason == null) {
            endReason = reason;
            stopSending();
            activate();
        }
    }

    /** Frees the bulk area's pages if it was idle since the last call, and returns whether to call again later. */
    public boolean trim() {
        try {
            return open && writer.bulk().trim();
        } catch (WeftException failure) {
            end(failure.status());
            return false;
        }
    }

    @Override
    public String name() {
        return lanes.name;
    }

    @Override
    public void bind(LaneEvents events) {
        this.events = events;
    }

    @Override
    public int frameLimit() {
        return RingLayout.frameLimit(bulkLength);
    }

    @Override
    public int fragmentLength() {
        return bulkLength / RingLayout.FRAGMENTS;
    }

    @Override
    public long rendezvousThreshold() {
        return RENDEZVOUS_THRESHOLD;
    }

    @Override
    public long reserve(int frameId, int length) {
        long body = writer.reserveInWindow(frameId, length);
        return body != 0 ? body : reserveWithChecks(frameId, length);
    }

    private long reserveWithChecks(int frameId, int length) {
        try {
            // A lane that sends must be polled, for the likely reply and for credit.
            activate();
            long body = open ? writer.reserve(frameId, length) : 0;
            if (body == 0) {
                blockedAtCredit = Math.min(blockedAtCredit, open ? writer.credit() : BLOCKED_UNTIL_OPEN);
                fastPath = false;
            } else {
                prefetch(length);
            }
            return body;
        } catch (WeftException failure) {
            end(failure.status());
            return 0;
        }
    }

    private void prefetch(int length) {
        if (writer.openWindow() && !lanes.withinThread) {
            prefetcher.onWindowOpened();
        }
        if (length > Records.INLINE_LIMIT && !lanes.withinThread && prefetcher.onBulkReserved(length)) {
            fastPath = false;
        }
    }

    private void stopSending() {
        open = false;
        fastPath = false;
        writer.closeWindow();
    }

    @Override
    public boolean commit() {
        if (!closed) {
            writer.commit();
            if (doorbell.mustRing(Doorbell.FRAME)) {
                connection.ringDoorbell();
            }
        }
        return true;
    }

    /** A frame is confirmed as soon as it is committed, unless the peer has gone without reading them all. */
    @Override
    public long confirmed() {
        return !isPeerGone() || status.peerClosedAfter(writer.position()) ? 0 : -1;
    }

    @Override
    public boolean isPeerGone() {
        return endReason != null || status.isEitherClosed() || connection.hasHungUp();
    }

    @Override
    public boolean hasPeerClosed() {
        return status.isEitherClosed();
    }

    @Override
    public void showActivity() {
        status.showActivity();
    }

    @Override
    public long peerActivity() {
        return status.peerActivity();
    }

    @Override
    public FramePeeker peeker() {
        return reader;
    }

    @Override
    public void resume() {
        paused = false;
        activate();
    }

    @Override
    public boolean isLocal() {
        return true;
    }

    @Override
    public @Nullable SharedMemory sharedMemory() {
        return connection.peerMemory() == null ? null : this;
    }

    @Override
    public PeerMemory peerMemory() {
        return Objects.requireNonNull(connection.peerMemory());
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            reader.allowPeek(false);
            stopSending();
            status.close(reader.position());
            lanes.remove(this);
            if (!delivering) {
                connection.release();
            }
        }
    }

    int progress() {
        int work = fastPath ? deliver() : 0;
        return fastPath || (backoffDue && work > 0) ? work : work + progressSlowPath(work == 0);
    }

    private int progressSlowPath(boolean deliveryDue) {
        if (closed || events == null) {
            return 0;
        }
        if (backoffDue) {
            backOff();
        }
        int work = deliveryDue && !paused && (reader.hasFrame() || endReason != null) ? deliver() : 0;
        if (blockedAtCredit != NOT_BLOCKED && hasNewRoom()) {
            blockedAtCredit = NOT_BLOCKED;
            listener().onWritable();
            work++;
        }
        prefetcher.afterProgress(open && deliveryDue && work == 0);
        fastPath = !closed && !paused && endReason == null && blockedAtCredit == NOT_BLOCKED && !backoffDue;
        return work;
    }

    /** Runs in the progress call after the one that decided on it, so that the caller gets its frames first. */
    private void backOff() {
        backoffDue = false;
        backoff.run(reader.position(), writer.position(), hasOtherWork);
        reader.allowPeek(!paused);
    }

    /** Tells whether {@link #progress()} has something to do. */
    boolean hasWork() {
        if (closed) {
            return false;
        }
        boolean room = blockedAtCredit != NOT_BLOCKED && hasNewRoom();
        return room || (!paused && (reader.hasFrame() || endReason != null));
    }

    /** Arms the doorbell for what the lane is waiting for, and returns whether that needs a {@link Recheck}. */
    boolean arm() {
        if (closed) {
            return false;
        }
        readAtArm = reader.position();
        doorbell.arm((paused ? 0 : Doorbell.FRAME) | (blockedAtCredit == NOT_BLOCKED ? 0 : Doorbell.ROOM));
        return !lanes.withinThread && doorbell.revokeWaiver();
    }

    /** Tells whether no frame has passed since the last call. */
    boolean wasIdle() {
        long before = trafficAtSweep;
        trafficAtSweep = reader.position() + writer.position();
        return trafficAtSweep == before;
    }

    boolean isClosed() {
        return closed;
    }

    /** Sets whether it is polled. Closing the window makes the next send activate a suspended lane. */
    void setActive(boolean polled) {
        active = polled;
        writer.closeWindow();
    }

    private int deliver() {
        boolean expectsAnswer = prefetcher.expectsAnswer();
        int count = 0;
        boolean empty = false;
        delivering = true;
        reader.allowPeek(false);
        try {
            do {
                empty = !find();
            } while (!empty && deliverFrame(++count));
        } finally {
            delivering = false;
            reader.allowPeek(!closed && !paused && !backoffDue);
            if (closed) {
                connection.release();
            }
        }
        if (expectsAnswer) {
            prefetcher.afterDelivery();
        }

        return empty && endReason != null ? count + finish(endReason) : count;
    }

    /** Returns whether to deliver another frame. */
    private boolean deliverFrame(int number) {
        int length = reader.length();
        int verdict = listener().onFrame(reader.frameId(), reader.body(), length);
        if (closed || verdict == LaneEvents.DEFERRED) {
            return false;
        }
        if (verdict == LaneEvents.REFUSED) {
            paused = true;
            fastPath = false;
            return false;
        }
        reader.skip(length);
        return verdict == LaneEvents.CONSUMED && number < BATCH && !backoffDue;
    }

    private boolean find() {
        try {
            return reader.find();
        } catch (WeftException corruption) {
            endReason = corruption.status();
            stopSending();
            return false;
        }
    }

    private int finish(Status reason) {
        close();
        listener().onClosed(reason);
        return 1;
    }

    private void onCheckpoint(int length) {
        if (!open || !active || lanes.withinThread) {
            return;
        }
        if (reader.position() - readAtArm >= READ_BEFORE_WAIVER) {
            doorbell.waiveFence();
        }
        if (backoff.isDue(reader.position(), length, writer.position())) {
            backoffDue = true;
            fastPath = false;
            reader.allowPeek(false);
        }
    }

    /** A lane that is ending returns no credit, so that the peer cannot keep its ring from emptying. */
    private void returnCredit() {
        if (endReason == null) {
            reader.returnCredit();
            if (doorbell.mustRing(Doorbell.ROOM)) {
                connection.ringDoorbell();
            }
        }
    }

    private boolean hasNewRoom() {
        if (!open) {
            return false;
        }
        try {
            writer.readCredit();
        } catch (WeftException failure) {
            end(failure.status());
            return false;
        }
        return writer.credit() > blockedAtCredit;
    }

    private LaneEvents listener() {
        return Objects.requireNonNull(events);
    }
}
