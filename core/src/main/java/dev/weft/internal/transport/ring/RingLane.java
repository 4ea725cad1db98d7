package dev.weft.internal.transport.ring;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.memory.PeerMemory;
import dev.weft.internal.memory.shared.ProcessMemory;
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
    private final Tether tether;
    private final RingWriter writer;
    private final RingReader reader;
    private final Doorbell doorbell;
    private final Pacer pacer = new Pacer();
    private final int bulkLength;
    private final Presence presence;
    private @Nullable LaneEvents events;
    private @Nullable Status ending;
    private boolean open;
    private boolean paused;
    private boolean delivering;
    private boolean closed;
    private boolean restDue;

    /** Nothing but a frame can give {@link #progress()} work. Whatever could end that clears it. */
    private boolean calm;

    /** The writer's credit when it first found no room. Any more is worth another try. */
    private long blockedAtCredit = NOT_BLOCKED;

    private long trafficAtSweep;

    /** How far it had read when the writer's last stretch began. */
    private long readAtStretch = -1;

    private long writtenAtDelivery;

    /** Whether {@link RingLanes} polls this lane. */
    boolean active;

    RingLane(RingLanes lanes, Side own, Side peer, Tether tether) {
        this.lanes = lanes;
        this.tether = tether;
        this.writer = new RingWriter(own, peer, tether::onBulkAllocated);
        this.reader = new RingReader(own, peer, _ -> returnCredit());
        this.doorbell = new Doorbell(own, peer, lanes.ordering);
        this.bulkLength = own.bulkLength();
        this.presence = new Presence(own, peer);
    }

    /** Gives the lane room, once the peer is sure to get the memory. */
    public void open() {
        open = !closed && ending == null;
        wake();
    }

    /** Has the lane polled again. */
    public void wake() {
        if (!active && !closed) {
            doorbell.wish(0);
            lanes.activate(this);
        }
    }

    /** Takes away the lane's room, and closes it once it has delivered what the ring holds. */
    public void end(Status reason) {
        if (ending == null) {
            ending = reason;
            shut();
            wake();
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
        long body = writer.reserveAtOnce(frameId, length);
        return body != 0 ? body : reserveWithChecks(frameId, length);
    }

    private long reserveWithChecks(int frameId, int length) {
        try {
            // A frame is usually answered, and room has to be watched for.
            wake();
            long body = open ? writer.reserve(frameId, length) : 0;
            if (body == 0) {
                blockedAtCredit = Math.min(blockedAtCredit, open ? writer.credit() : BLOCKED_UNTIL_OPEN);
                calm = false;
            } else if (length <= Records.INLINE_LIMIT && writer.clearAhead()) {
                claimIfStreaming(length);
            }
            return body;
        } catch (WeftException failure) {
            end(failure.status());
            return 0;
        }
    }

    /** After a stretch of frames in one direction alone, more are likely to follow. */
    private void claimIfStreaming(int length) {
        // Longer frames store to several lines in a row, and so overlap their misses by themselves.
        if (length < Records.CACHE_LINE && readAtStretch == reader.position()) {
            writer.claimAhead();
        }
        readAtStretch = reader.position();
    }

    private void shut() {
        open = false;
        calm = false;
        writer.hold();
    }

    @Override
    public boolean commit() {
        if (!closed) {
            writer.commit();
            if (doorbell.mustRing(Doorbell.FRAME)) {
                tether.ring();
            }
        }
        return true;
    }

    /** Confirms nothing once the peer is gone, unless it closed after reading it all. */
    @Override
    public long confirmed() {
        return !isPeerGone() || presence.peerLeftAfter(writer.position()) ? 0 : -1;
    }

    @Override
    public boolean isPeerGone() {
        return ending != null || presence.hasEitherLeft() || tether.isBroken();
    }

    @Override
    public boolean hasPeerClosed() {
        return presence.hasEitherLeft();
    }

    @Override
    public void showActivity() {
        presence.showActivity();
    }

    @Override
    public long peerActivity() {
        return presence.peerActivity();
    }

    @Override
    public FramePeeker peeker() {
        return reader;
    }

    @Override
    public void resume() {
        paused = false;
        wake();
    }

    @Override
    public @Nullable SharedMemory sharedMemory() {
        return tether.peerProcess() == 0 ? null : this;
    }

    @Override
    public PeerMemory peerMemory() {
        return new ProcessMemory(tether.peerProcess());
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            reader.allowPreview(false);
            shut();
            presence.leave(reader.position());
            lanes.remove(this);
            if (!delivering) {
                tether.release();
            }
        }
    }

    /** Tells cheaply whether {@link #progress()} is worth a call. */
    boolean mayHaveWork() {
        return !calm || reader.hasFrame();
    }

    int progress() {
        int work = calm ? deliver() : 0;
        return calm || (restDue && work > 0) ? work : work + attend(work == 0);
    }

    private int attend(boolean deliveryDue) {
        if (closed || events == null) {
            return 0;
        }
        if (restDue) {
            rest();
        }
        int work = deliveryDue && !paused && (reader.hasFrame() || ending != null) ? deliver() : 0;
        if (blockedAtCredit != NOT_BLOCKED && hasNewRoom()) {
            blockedAtCredit = NOT_BLOCKED;
            listener().onWritable();
            work++;
        }
        calm = !closed && !paused && ending == null && blockedAtCredit == NOT_BLOCKED && !restDue;
        return work;
    }

    /** It comes with the next call, so that the caller has what was delivered first. */
    private void rest() {
        restDue = false;
        while (pacer.isResting(writer.position(), System.nanoTime()) && !lanes.hasWorkBesides(this)) {
            Thread.onSpinWait();
        }
        if (!reader.hasFrame()) {
            pacer.onRestedInVain();
        }
    }

    /** Tells whether {@link #progress()} has something to do. */
    boolean hasWork() {
        if (closed) {
            return false;
        }
        boolean room = blockedAtCredit != NOT_BLOCKED && hasNewRoom();
        return room || (!paused && (reader.hasFrame() || ending != null));
    }

    /** Asks the peer to ring when there is work, and returns false if that request stands already. */
    boolean wish() {
        return !closed
                && doorbell.wish((paused ? 0 : Doorbell.FRAME) | (blockedAtCredit == NOT_BLOCKED ? 0 : Doorbell.ROOM));
    }

    /** Tells whether no frame has passed since the last call. */
    boolean wasQuiet() {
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
        writer.hold();
    }

    private int deliver() {
        long written = writer.position();
        int count = 0;
        boolean dry = false;
        delivering = true;
        reader.allowPreview(false);
        try {
            do {
                dry = !find();
            } while (!dry && deliverFrame(++count));
        } finally {
            delivering = false;
            reader.allowPreview(!closed && !paused);
            if (closed) {
                tether.release();
            }
        }
        if (open && written != writtenAtDelivery && written == writer.position()) {
            // The last delivery was answered, and this one not yet.
            writer.claimNext();
        }
        writtenAtDelivery = written;
        if (pacer.isDue(reader.position()) && open && !reader.hasFrame()) {
            int span = Records.span(0, reader.length());
            restDue = pacer.startsRest(reader.position(), span, writer.position(), System.nanoTime());
            calm &= !restDue;
        }
        return dry && ending != null ? count + finish(ending) : count;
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
            calm = false;
            return false;
        }
        reader.skip(length);
        return verdict == LaneEvents.CONSUMED && number < BATCH;
    }

    private boolean find() {
        try {
            return reader.find();
        } catch (WeftException corruption) {
            ending = corruption.status();
            shut();
            return false;
        }
    }

    private int finish(Status reason) {
        close();
        listener().onClosed(reason);
        return 1;
    }

    /** A lane that is ending gives none, so that its ring runs dry. */
    private void returnCredit() {
        if (ending == null) {
            reader.returnCredit();
            if (doorbell.mustRing(Doorbell.ROOM)) {
                tether.ring();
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
