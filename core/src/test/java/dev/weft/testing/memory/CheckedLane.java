package dev.weft.testing.memory;

import dev.weft.internal.memory.Memory;
import dev.weft.internal.security.Credentials;
import dev.weft.internal.transport.FramePeeker;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.SharedMemory;
import dev.weft.internal.transport.ZeroCopy;
import dev.weft.internal.transport.ring.RingLane;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.GroupFrames;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;

/**
 * Wraps a real lane. It checks that the lane's user keeps the rules, declares the small sizes of the world's {@link
 * Conditions.Shape}, makes the lane run out of room early, and loses frames.
 */
final class CheckedLane extends Lane implements ZeroCopy {
    /**
     * No protocol uses this id. Such frames take a ring's room without touching its memory, and are never delivered.
     */
    static final int FILLER = 127;

    private static final int FILLERS_PER_RING = 16;

    private final LaneChecker checker;
    private final World world;
    private final Conditions.Shape shape;
    private final Lane real;
    private final CheckedInput input;
    private boolean closed;
    private int fillersOwed;

    private long reservation;
    private int reservedId;
    private int reservedLength;

    /** The word that follows the reservation, to show a write beyond its end. */
    private long guard;

    /** How many frames the lane has held back in a row, and the position of the last. */
    private int heldFrames;

    private long heldPosition;

    /** The address of the latest zero-copy payload, and the position at which the lane is done with it. */
    private long payloadAddress;

    private long payloadPosition;

    CheckedLane(LaneChecker checker, Lane real) {
        this.checker = checker;
        this.world = checker.world;
        this.shape = world.conditions.shape();
        this.real = real;
        input = new CheckedInput(checker, real, this::onEnded);
        real.bind(input);
    }

    @Override
    public String name() {
        return real.name();
    }

    @Override
    public void bind(LaneEvents events) {
        input.bind(events);
    }

    @Override
    public void configureForWeftPeer(int peerFrameLimit, boolean promptAcks) {
        real.configureForWeftPeer(peerFrameLimit, promptAcks);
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
    public ZeroCopy zeroCopy() {
        return real.zeroCopy() == null || shape.zeroCopyThreshold() == Conditions.Shape.NO_ZERO_COPY ? null : this;
    }

    @Override
    public int zeroCopyThreshold() {
        return shape.zeroCopyThreshold();
    }

    @Override
    public int directFrameLimit() {
        return Math.min(shape.directFrameLimit(), real.zeroCopy().directFrameLimit());
    }

    @Override
    public FramePeeker peeker() {
        return real.peeker() == null ? null : input;
    }

    @Override
    public boolean isEncrypted() {
        return real.isEncrypted();
    }

    @Override
    public Credentials credentials() {
        return real.credentials();
    }

    @Override
    public InetAddress peerHost() {
        return real.peerHost();
    }

    @Override
    public boolean leavesHost() {
        return real.peerHost() != null && world.stripes();
    }

    @Override
    public int undeliveredBytes() {
        return real.undeliveredBytes();
    }

    @Override
    public boolean isLocal() {
        return real.isLocal() && !world.hasRingsForRdma();
    }

    @Override
    public SharedMemory sharedMemory() {
        return real.sharedMemory();
    }

    @Override
    public long reserve(int frameId, int length) {
        boolean allowedId = (frameId >= 1 && frameId <= 31) || (frameId >= 64 && frameId <= 127);
        if (!allowedId || length < 0 || length > frameLimit()) {
            throw world.violation("reserved " + length + " bytes for a frame with id " + frameId);
        }
        reservation = !checker.loop.isKilled() && !holdsTooMany() && sendFillers() ? real.reserve(frameId, length) : 0;
        if (input.handshake != null) {
            input.handshake.onWrite(length, reservation != 0);
        }
        if (reservation != 0) {
            reservedId = frameId;
            reservedLength = length;
            RawMemory.poison(reservation, length);
            guard = Memory.getLong(reservation + length);
        }
        return reservation;
    }

    /** Refusing room here relies on the real lane's promise to announce the release of a frame that it holds. */
    private boolean holdsTooMany() {
        if (real.released() >= heldPosition) {
            heldFrames = 0;
        }
        return shape.heldFrames() > 0 && heldFrames >= shape.heldFrames();
    }

    private boolean sendFillers() {
        for (; fillersOwed > 0; fillersOwed--) {
            if (real.reserve(FILLER, real.frameLimit() - 256) == 0) {
                return false;
            }
            real.commit();
        }
        return true;
    }

    @Override
    public boolean commit() {
        return !survivesCommit() || noteHeld(real.commit());
    }

    @Override
    public void commitDeferred() {
        if (survivesCommit()) {
            real.commitDeferred();
        }
    }

    @Override
    public boolean commitZeroCopy(MemorySegment payload, long offset, int length, long epoch) {
        if (zeroCopy() == null || !payload.isNative() || (long) reservedLength + length > directFrameLimit()) {
            throw world.violation("a zero-copy send of " + length + " bytes of " + payload + " on a lane of " + shape);
        }
        survivesCommit();
        boolean released = real.zeroCopy().commitZeroCopy(payload, offset, length, epoch);
        payloadAddress = payload.address() + offset;
        payloadPosition = length == 0 ? 0 : real.position();
        return noteHeld(released);
    }

    /**
     * Checks the reservation, and decides whether its frame is lost. A broken socket loses the frame by itself, but a
     * ring would still deliver it, so then this returns false.
     */
    private boolean survivesCommit() {
        if (reservation == 0 || (!closed && Memory.getLong(reservation + reservedLength) != guard)) {
            throw world.violation("frame " + reservedId + " was not reserved, or is longer than its reservation");
        }
        if (reservedId == FrameId.GROUP_ACK && world.overstatesWindows) {
            long delivered = GroupFrames.position(reservation, reservedLength, GroupFrames.ACK_LENGTH);
            GroupFrames.writeAck(
                    reservation,
                    delivered,
                    GroupFrames.count(reservation),
                    1 << 20,
                    GroupFrames.discarded(reservation));
        }
        reservation = 0;
        boolean isRing = real instanceof RingLane;
        if (isRing && shape.ringFillers() > 0 && world.happens(0.7)) {
            fillersOwed = 1 + world.nextInt(shape.ringFillers());
        }
        // A handshake has too few frames to meet a full ring otherwise.
        if (isRing && input.handshake != null && world.happens(0.2)) {
            fillersOwed = FILLERS_PER_RING + 1;
        }
        input.expendable |= reservedId == FrameId.GROUP_JOIN || reservedId == FrameId.GROUP_JOIN_REPLY;
        if (!world.losses.loses(reservedId, input.expendable)) {
            return true;
        }
        checker.loop.breakConnectionOf(real);
        return !isRing;
    }

    private boolean noteHeld(boolean released) {
        if (!released) {
            heldFrames++;
            heldPosition = real.position();
        }
        return released;
    }

    @Override
    public void detachPayload() {
        real.zeroCopy().detachPayload();
        payloadPosition = 0;
    }

    /** Tells whether the lane has yet to read a zero-copy payload in this buffer. */
    boolean isSending(MemorySegment buffer) {
        long offset = payloadAddress - buffer.address();
        return real.released() < payloadPosition && buffer.isNative() && offset >= 0 && offset < buffer.byteSize();
    }

    @Override
    public long position() {
        return real.position();
    }

    @Override
    public long released() {
        return real.released();
    }

    @Override
    public long confirmed() {
        return real.confirmed();
    }

    @Override
    public void confirm() {
        real.confirm();
    }

    @Override
    public void resume() {
        real.resume();
    }

    @Override
    public void close() {
        onEnded();
        real.close();
    }

    private void onEnded() {
        if (!closed) {
            closed = true;
            input.close();
            checker.onClosed(this);
        }
    }
}
