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
import org.jspecify.annotations.Nullable;

/** A lane over shared memory. A committed frame is already where the peer reads it, so nothing is ever held back. */
public final class RingLane extends Lane implements SharedMemory {
    /** Frames in one progress, so that a flood starves neither other lanes nor the caller. */
    private static final int BATCH = 64;

    /** A rendezvous copies as often as eager fragments do, so it only spares holding a long unexpected message. */
    private static final long RENDEZVOUS_THRESHOLD = 256 * 1024;

    private static final long NOT_BLOCKED = Long.MAX_VALUE;
    private static final long BLOCKED_UNTIL_OPEN = -1;

    private final RingLanes lanes;
    private final RingConnection connection;
    private final RingWriter writer;
    private final RingReader reader;
    private final Doorbell doorbell;
    private final ReadBackoff backoff;
    private final int bulkLength;
    private final SharedStatus status;
    private @Nullable LaneEvents events;
    private @Nullable Status endReason;
    private boolean open;
    private boolean paused;
    private boolean delivering;
    private boolean closed;
    private boolean backoffDue;

    /** Nothing but a frame can give {@link #progress()} work. Whatever could end that clears it. */
    private boolean fastPath;

    /** The writer's credit when it first found no room. Any more is worth another try. */
    private long blockedAtCredit = NOT_BLOCKED;

    private long trafficAtSweep;

    /** How far it had read when the writer's last stretch began. */
    private long readAtWindow = -1;

    private long writtenAtDelivery;

    /** Whether {@link RingLanes} polls this lane. */
    boolean active;

    RingLane(RingLanes lanes, Side own, Side peer, RingConnection connection, PageAllocator pages) {
        this.lanes = lanes;
        this.connection = connection;
        this.writer = new RingWriter(own, peer, pages);
        this.reader = new RingReader(own, peer, _ -> returnCredit());
        this.doorbell = new Doorbell(own, peer, lanes.ordering);
        this.backoff = new ReadBackoff(lanes.clock);
        this.bulkLength = own.bulkLength();
        this.status = new SharedStatus(own, peer);
    }

    /** Gives the lane room, once the peer is sure to get the memory. */
    public void open() {
        open = !closed && endReason == null;
        activate();
    }

    /** Has the lane polled again. */
    public void activate() {
        if (!active && !closed) {
            doorbell.arm(0);
            lanes.activate(this);
        }
    }

    /** Takes away the lane's room, and closes it once it has delivered what the ring holds. */
    public void end(Status reason) {
        if (endReason == null) {
            endReason = reason;
            stopSending();
            activate();
        }
    }

    /** Gives back the bulk area if it was idle since the last call, and returns whether to call again later. */
    public boolean trim() {
        try {
            return open && writer.trim();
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
            // A frame is usually answered, and room has to be watched for.
            activate();
            long body = open ? writer.reserve(frameId, length) : 0;
            if (body == 0) {
                blockedAtCredit = Math.min(blockedAtCredit, open ? writer.credit() : BLOCKED_UNTIL_OPEN);
                fastPath = false;
            } else if (length <= Records.INLINE_LIMIT && writer.openWindow()) {
                prefetchIfStreaming(length);
            }
            return body;
        } catch (WeftException failure) {
            end(failure.status());
            return 0;
        }
    }

    /** After a stretch of frames in one direction alone, more are likely to follow. */
    private void prefetchIfStreaming(int length) {
        // Longer frames store to several lines in a row, and so overlap their misses by themselves.
        if (length < Records.CACHE_LINE && readAtWindow == reader.position()) {
            writer.prefetchAhead();
        }
        readAtWindow = reader.position();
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

    /** Confirms nothing once the peer is gone, unless it closed after reading it all. */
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

    /** Tells cheaply whether {@link #progress()} is worth a call. */
    boolean mayHaveWork() {
        return !fastPath || reader.hasFrame();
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
        fastPath = !closed && !paused && endReason == null && blockedAtCredit == NOT_BLOCKED && !backoffDue;
        return work;
    }

    /** It comes with the next call, so that the caller has what was delivered first. */
    private void backOff() {
        backoffDue = false;
        while (backoff.isRunning(writer.position()) && !lanes.hasWorkBesides(this)) {
            lanes.clock.onSpinWait();
        }
        if (!reader.hasFrame()) {
            backoff.onNothingArrived();
        }
    }

    /** Tells whether {@link #progress()} has something to do. */
    boolean hasWork() {
        if (closed) {
            return false;
        }
        boolean room = blockedAtCredit != NOT_BLOCKED && hasNewRoom();
        return room || (!paused && (reader.hasFrame() || endReason != null));
    }

    /** Asks the peer to ring when there is work, and returns false if that request stands already. */
    boolean arm() {
        return !closed
                && doorbell.arm((paused ? 0 : Doorbell.FRAME) | (blockedAtCredit == NOT_BLOCKED ? 0 : Doorbell.ROOM));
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

    /** Takes the lane out of polling, or leaves it in. */
    void setActive(boolean polled) {
        active = polled;
        writer.closeWindow();
    }

    private int deliver() {
        long written = writer.position();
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
            reader.allowPeek(!closed && !paused);
            if (closed) {
                connection.release();
            }
        }
        if (open && written != writtenAtDelivery && written == writer.position()) {
            // The last delivery was answered, and this one not yet.
            writer.prefetchNext();
        }
        writtenAtDelivery = written;
        if (backoff.isDue(reader.position()) && open && !reader.hasFrame()) {
            int span = Records.span(0, reader.length());
            backoffDue = backoff.start(reader.position(), span, writer.position());
            fastPath &= !backoffDue;
        }
        return empty && endReason != null ? count + finish(endReason) : count;
    }

    /** Returns whether to go on. */
    private boolean deliverFrame(int number) {
        int length = reader.length();
        int verdict = listener().onFrame(reader.frameId(), reader.body(), length);
        if (closed) {
            return false;
        }
        if (verdict == LaneEvents.REFUSED) {
            paused = true;
            fastPath = false;
            return false;
        }
        reader.skip(length);
        return verdict == LaneEvents.CONSUMED && number < BATCH;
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

    /** A lane that is endReason gives none, so that its ring runs empty. */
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
