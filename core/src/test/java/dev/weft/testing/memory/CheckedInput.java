package dev.weft.testing.memory;

import dev.weft.Status;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.security.TlsHandshake;
import dev.weft.internal.transport.FramePeeker;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.ReceiveTarget;
import dev.weft.internal.transport.ring.RingLane;
import dev.weft.internal.wire.FrameId;
import java.lang.foreign.MemorySegment;

/**
 * The receiving half of a {@link CheckedLane}. It poisons each body once its user may no longer read it. It also hands
 * short frames to a {@link ReceiveTarget}, one piece in each progress call, as a real lane does only with long ones.
 */
final class CheckedInput extends FramePeeker implements LaneEvents {
    private static final int SHORTEST_IN_PIECES = 64;

    private final LaneChecker checker;
    private final World world;
    private final Lane real;
    private final Runnable onEnded;
    private final EventLoop.Timer resumer;
    /** Is set while the lane carries a handshake. */
    WatchedHandshake handshake;

    /** Whether its session must survive its loss: it was added, or both ends are ready to resume. */
    boolean expendable;

    private LaneEvents events;
    private boolean closed;
    private int peekedLength = -1;

    /** Where the frame that is being handed over in pieces belongs, and how much of it is there. */
    private ReceiveTarget target;

    private int handedOver;

    private final class CheckedTarget implements ReceiveTarget {
        private final ReceiveTarget user;

        CheckedTarget(ReceiveTarget user) {
            this.user = user;
        }

        @Override
        public MemorySegment segment() {
            MemorySegment segment = user.segment();
            if (segment != null && (!segment.isNative() || segment.isReadOnly())) {
                throw world.violation("a receive target offered " + segment + ", which the kernel may not write");
            }
            return segment;
        }

        @Override
        public long offset() {
            return user.offset();
        }

        @Override
        public long room() {
            return user.room();
        }

        @Override
        public void placed(int length) {
            checkOpen();
            user.placed(length);
        }

        @Override
        public void copy(long source, int length) {
            checkOpen();
            user.copy(source, length);
            RawMemory.poison(source, length);
        }
    }

    CheckedInput(LaneChecker checker, Lane real, Runnable onEnded) {
        this.checker = checker;
        this.world = checker.world;
        this.real = real;
        this.onEnded = onEnded;
        resumer = checker.loop.newTimer(real::resume);
    }

    void bind(LaneEvents user) {
        if (events == null && !closed) {
            checker.onBound();
        }
        events = user;
        endHandshake();
        if (user instanceof TlsHandshake.Owner) {
            handshake = new WatchedHandshake(world, checker.loop, false, () -> checker.loop.breakConnectionOf(real));
        }
    }

    private void endHandshake() {
        if (handshake != null) {
            handshake.end();
            handshake = null;
        }
    }

    void close() {
        if (events == null) {
            checker.onBound();
        }
        closed = true;
        resumer.cancel();
        endHandshake();
    }

    @Override
    public int onFrame(int frameId, long body, int length) {
        checkOpen();
        if (frameId == CheckedLane.FILLER && real instanceof RingLane) {
            return CONSUMED;
        }
        if (target == null && length >= SHORTEST_IN_PIECES && sometimes()) {
            target = receiveTarget(frameId, body, length);
            handedOver = TARGET_HEADER_LENGTH;
            if (closed) {
                return CONSUMED;
            }
        }
        if (target != null) {
            return handOverPiece(body, length);
        }
        if (handshake != null) {
            handshake.onRead();
        }
        expendable |= frameId == FrameId.GROUP_JOIN_REPLY
                || (frameId == FrameId.GROUP_ACK && world.resumes() && (!real.isLocal() || world.hasRingsForRdma()));
        int verdict = events.onFrame(frameId, body, length);
        if (verdict == DEFERRED && real.peeker() == null) {
            throw world.violation("deferred a frame on a lane without a peeker");
        }
        if (verdict != REFUSED && verdict != DEFERRED) {
            RawMemory.poison(body, length);
        }
        return verdict;
    }

    /** Refuses the frame until its last piece, so that the real lane delivers it again. */
    private int handOverPiece(long body, int length) {
        ReceiveTarget current = target;
        long source = body + handedOver;
        int count = world.shorten(length - handedOver);
        handedOver += count;
        boolean last = handedOver == length;
        if (last) {
            target = null;
        } else {
            resumer.start(0);
        }
        if (!sometimes() && place(current, source, count)) {
            current.placed(count);
        } else {
            current.copy(source, count);
        }
        return last ? CONSUMED : REFUSED;
    }

    private static boolean place(ReceiveTarget target, long source, int count) {
        MemorySegment segment = target.segment();
        try {
            if (segment != null) {
                MemorySegment.copy(Memory.slice(source, count), 0, segment, target.offset(), count);
            }
            return segment != null;
        } catch (IllegalStateException | WrongThreadException unusable) {
            return false;
        }
    }

    @Override
    public ReceiveTarget receiveTarget(int frameId, long header, int length) {
        checkOpen();
        ReceiveTarget user = events.receiveTarget(frameId, header, length);
        if (user == null) {
            return null;
        }
        RawMemory.poison(header, TARGET_HEADER_LENGTH);
        return new CheckedTarget(user);
    }

    @Override
    public void onWritable() {
        checkOpen();
        events.onWritable();
    }

    @Override
    public void onClosed(Status reason) {
        checkOpen();
        onEnded.run();
        events.onClosed(reason);
    }

    /** Shows the next frame only now and then, as a lane may. */
    @Override
    public int peek(int frameId) {
        peekedLength = target != null || sometimes() ? -1 : real.peeker().peek(frameId);
        return peekedLength;
    }

    @Override
    public long peekedBody() {
        return real.peeker().peekedBody();
    }

    @Override
    public void skip(int length) {
        if (peekedLength < 0 || length != peekedLength) {
            throw world.violation("skipped a frame of " + length + " bytes that was not shown");
        }
        peekedLength = -1;
        RawMemory.poison(peekedBody(), length);
        real.peeker().skip(length);
    }

    private boolean sometimes() {
        return world.happens(world.conditions.shortTransferChance());
    }

    private void checkOpen() {
        if (closed || events == null) {
            throw world.violation("a lane reported an event " + (closed ? "after its close" : "before it was bound"));
        }
    }
}
