package dev.weft.testing.memory;

import dev.weft.Status;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.PeerMemory;
import dev.weft.internal.memory.shared.ProcessMemory;
import dev.weft.internal.transport.FramePeeker;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.SharedMemory;
import dev.weft.internal.transport.ZeroCopy;
import java.lang.foreign.MemorySegment;

/** A lane that uses all the freedom that {@link Lane} gives a transport, and checks that its user keeps the rules. */
final class MemoryLane extends Lane implements ZeroCopy, SharedMemory, Source {
    /** Follows each reservation, to show a write beyond its end. */
    private static final long GUARD = 0x5AFE_C0DE_5AFE_C0DEL;

    /** All nodes live in this process, so that is where their regions are mapped from. */
    private static final int PROCESS = (int) ProcessHandle.current().pid();

    private final World world;
    private final MemoryLoop loop;
    private final Socket socket;
    private final Conditions.Shape shape;
    private final FrameWriter writer;
    private final FrameReader reader;
    private LaneEvents events;
    private boolean widened;
    private boolean closed;
    private long reservation;
    private int reservedId;
    private int reservedLength;

    MemoryLane(World world, MemoryLoop loop, Socket socket, long connectTime) {
        this.world = world;
        this.loop = loop;
        this.socket = socket;
        this.shape = world.conditions.shape();
        this.writer = new FrameWriter(world, socket, connectTime);
        this.reader = new FrameReader(world, socket, this);
        loop.lanes.add(this);
    }

    @Override
    public String name() {
        return World.TRANSPORT;
    }

    @Override
    public void bind(LaneEvents events) {
        this.events = events;
    }

    @Override
    public void configureForWeftPeer(int peerFrameLimit, boolean promptAcks) {
        widened = true;
    }

    @Override
    public int frameLimit() {
        return SMALLEST_FRAME_LIMIT;
    }

    @Override
    public int fragmentLength() {
        return shape.fragmentLength();
    }

    @Override
    public long rendezvousThreshold() {
        return shape.rendezvousThreshold();
    }

    @Override
    public int zeroCopyThreshold() {
        return shape.lendThreshold();
    }

    @Override
    public int directFrameLimit() {
        return widened ? shape.landingLimit() : frameLimit();
    }

    @Override
    public long reserve(int frameId, int length) {
        boolean allowedId = (frameId >= 1 && frameId <= 31) || (frameId >= 64 && frameId <= 127);
        if (!allowedId || length < 0 || length > frameLimit()) {
            throw world.violation("reserved " + length + " bytes for a frame with id " + frameId);
        }
        forgetReservation();
        if (closed || !writer.admitsFrame()) {
            return 0;
        }
        reservation = Memory.allocate((long) length + Long.BYTES);
        reservedId = frameId;
        reservedLength = length;
        // A sender that leaves a field unwritten gets the same garbage in every run.
        Scratch.spoil(reservation, length);
        Memory.putLong(reservation + length, GUARD);
        return reservation;
    }

    @Override
    public boolean commit() {
        return writer.send(reservedId, takeReservation(), MemorySegment.NULL, 0, 0);
    }

    @Override
    public void commitDeferred() {
        if (shape.heldFrames() == 0 || world.conditions.sharesMemory()) {
            commit();
        } else {
            writer.sendLater(reservedId, takeReservation());
        }
    }

    @Override
    public boolean commitZeroCopy(MemorySegment payload, long offset, int length, long epoch) {
        if (shape.heldFrames() == 0 || !payload.isNative() || (long) reservedLength + length > directFrameLimit()) {
            throw world.violation("lent " + length + " bytes of " + payload + " to a lane of " + shape);
        }
        return writer.send(reservedId, takeReservation(), payload, offset, length);
    }

    @Override
    public void detachPayload() {
        writer.returnLent();
    }

    @Override
    public long position() {
        return writer.position;
    }

    @Override
    public long released() {
        return writer.released;
    }

    @Override
    public long confirmed() {
        return writer.confirmed;
    }

    @Override
    public void confirm() {
        writer.confirm();
    }

    @Override
    public FramePeeker peeker() {
        return reader;
    }

    @Override
    public void resume() {
        reader.resume();
    }

    @Override
    public SharedMemory sharedMemory() {
        return world.conditions.sharesMemory() ? this : null;
    }

    @Override
    public ZeroCopy zeroCopy() {
        return shape.lendThreshold() == Integer.MAX_VALUE ? null : this;
    }

    @Override
    public PeerMemory peerMemory() {
        return new ProcessMemory(PROCESS);
    }

    @Override
    public void showActivity() {}

    @Override
    public long peerActivity() {
        return 0;
    }

    @Override
    public boolean hasPeerClosed() {
        return !world.conditions.sharesMemory() || socket.isClosedAtEitherEnd();
    }

    @Override
    public boolean isPeerGone() {
        return world.conditions.sharesMemory() && socket.hasEnded();
    }

    @Override
    public long due() {
        return closed ? World.NEVER : Math.min(writer.due(), reader.due());
    }

    @Override
    public int serve() {
        if (due() > world.now()) {
            return 0;
        }
        if (events == null) {
            throw world.violation("a lane was not bound before the next progress");
        }
        if (writer.advance()) {
            events.onWritable();
        }
        Status end = reader.deliver();
        if (end != null && !closed) {
            close();
            events.onClosed(end);
        }
        return 1;
    }

    @Override
    public boolean borrows(MemorySegment buffer) {
        return writer.borrows(buffer);
    }

    @Override
    public void kill() {
        socket.loseFramesAfter(writer.confirmed);
        writer.fail(Status.CONNECTION_RESET.withDetail("this process was killed"));
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            reader.forgetPeeked();
            forgetReservation();
            writer.fail(Status.CANCELLED);
            socket.close();
            loop.lanes.remove(this);
        }
    }

    /** Returns who gets the next event, or null if nobody may. */
    LaneEvents listener() {
        return closed ? null : events;
    }

    private byte[] takeReservation() {
        if (reservation == 0 || Memory.getLong(reservation + reservedLength) != GUARD) {
            throw world.violation("frame " + reservedId + " was not reserved, or is longer than its reservation");
        }
        byte[] body = Memory.getBytes(reservation, reservedLength);
        forgetReservation();
        return body;
    }

    private void forgetReservation() {
        if (reservation != 0) {
            Memory.free(reservation);
            reservation = 0;
        }
    }
}
