package dev.weft.testing.memory;

import static dev.weft.internal.transport.LaneEvents.TARGET_HEADER_LENGTH;

import dev.weft.Status;
import dev.weft.internal.transport.FramePeeker;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.ReceiveTarget;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** The receiving half of a {@link MemoryLane}: delivers frames whole, or lands them a piece in each progress. */
final class FrameReader extends FramePeeker {
    private static final int SHORTEST_LANDED = 64;

    private final World world;
    private final Socket socket;
    private final MemoryLane lane;
    private boolean paused;
    private boolean delivering;
    private Scratch peeked;
    private ReceiveTarget landing;
    private int landed;

    FrameReader(World world, Socket socket, MemoryLane lane) {
        this.world = world;
        this.socket = socket;
        this.lane = lane;
    }

    void resume() {
        paused = false;
    }

    /** Shows the next frame only now and then, as a lane may. */
    @Override
    public int peek(int frameId) {
        forgetPeeked();
        Packet packet = paused || delivering || landing != null || lane.listener() == null ? null : socket.peek();
        if (packet == null
                || packet.id() != frameId
                || !packet.isWhole()
                || world.happens(world.conditions.shortWriteChance())) {
            return -1;
        }
        peeked = Scratch.of(packet.body(), 0, packet.complete());
        return peeked.length();
    }

    @Override
    public long peekedBody() {
        return peeked.address();
    }

    @Override
    public void skip(int length) {
        if (peeked == null || peeked.length() != length) {
            throw world.violation("skipped a frame of " + length + " bytes that was not shown");
        }
        forgetPeeked();
        socket.consume();
    }

    void forgetPeeked() {
        if (peeked != null) {
            peeked.close();
            peeked = null;
        }
    }

    long due() {
        return paused ? World.NEVER : socket.due();
    }

    /** Delivers some of what has arrived, and returns the lane's end if that is all that is left. */
    Status deliver() {
        delivering = true;
        try {
            return deliverSome();
        } finally {
            delivering = false;
        }
    }

    private Status deliverSome() {
        // A peer on another thread could keep the queue filled for ever.
        for (int left = world.conditions.shape().queueFrames(); left > 0; left--) {
            Packet packet = socket.peek();
            if (paused || lane.listener() == null) {
                return null;
            }
            if (packet == null) {
                return socket.end();
            }
            if (packet.id() == Packet.CALL_MESSAGE) {
                return Status.PROTOCOL_ERROR.withDetail("a call message arrived on a lane");
            }
            if (!deliver(packet)) {
                break;
            }
        }
        return null;
    }

    /** Returns whether to go on. */
    private boolean deliver(Packet packet) {
        if (landing == null && offersToLand(packet)) {
            try (Scratch header = Scratch.of(packet.body(), 0, TARGET_HEADER_LENGTH)) {
                landing = lane.listener().receiveTarget(packet.id(), header.address(), packet.body().length);
                landed = TARGET_HEADER_LENGTH;
            }
            if (lane.listener() == null) {
                return false;
            }
        }
        if (landing != null) {
            return landPiece(packet);
        }
        int verdict = LaneEvents.CONSUMED;
        if (packet.isWhole()) {
            try (Scratch body = Scratch.of(packet.body(), 0, packet.complete())) {
                verdict = lane.listener().onFrame(packet.id(), body.address(), body.length());
            }
        }
        paused = verdict == LaneEvents.REFUSED;
        if (!paused) {
            socket.consume();
        }
        return verdict == LaneEvents.CONSUMED;
    }

    private boolean offersToLand(Packet packet) {
        return packet.complete() >= SHORTEST_LANDED
                && (packet.body().length > Lane.SMALLEST_FRAME_LIMIT
                        || world.happens(world.conditions.shortWriteChance()));
    }

    private boolean landPiece(Packet packet) {
        int rest = packet.complete() - landed;
        int length = world.happens(world.conditions.shortWriteChance()) ? 1 + world.nextInt(rest) : rest;
        ReceiveTarget target = landing;
        int offset = landed;
        landed += length;
        if (length == rest) {
            landing = null;
            socket.consume();
        }
        if (!world.happens(world.conditions.shortWriteChance()) && place(target, packet.body(), offset, length)) {
            target.placed(length);
        } else {
            try (Scratch piece = Scratch.of(packet.body(), offset, length)) {
                target.copy(piece.address(), length);
            }
        }
        return length == rest;
    }

    private boolean place(ReceiveTarget target, byte[] body, int offset, int length) {
        MemorySegment segment = target.segment();
        if (segment == null) {
            return false;
        }
        if (!segment.isNative() || segment.isReadOnly()) {
            throw world.violation("a landing offered " + segment + ", which the kernel may not write");
        }
        try {
            MemorySegment.copy(body, offset, segment, ValueLayout.JAVA_BYTE, target.offset(), length);
            return true;
        } catch (IllegalStateException | WrongThreadException unusable) {
            return false;
        }
    }
}
