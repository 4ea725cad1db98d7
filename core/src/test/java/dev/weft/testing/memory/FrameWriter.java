package dev.weft.testing.memory;

import dev.weft.Status;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.Arrays;

/** The sending half of a {@link MemoryLane}: room, held frames and confirmation. */
final class FrameWriter {
    long position;
    long released;
    long confirmed;

    private final World world;
    private final Socket socket;
    private final long connectTime;
    private final ArrayDeque<Frame> held = new ArrayDeque<>(4);
    private final ArrayDeque<Confirmation> confirmations = new ArrayDeque<>(2);
    private boolean roomWanted;
    private boolean broken;

    /** The last position that reached a peer which was still there. */
    private long arrived;

    private record Confirmation(long position, long due) {}

    /** A committed frame. A lent payload is read as late as possible, which shows a send that completed too early. */
    private static final class Frame {
        final int id;
        final byte[] body;
        final MemorySegment payload;
        final long payloadOffset;
        final int payloadStart;
        int written;

        Frame(int id, byte[] start, MemorySegment payload, long offset, int length) {
            this.id = id;
            this.body = length == 0 ? start : Arrays.copyOf(start, start.length + length);
            this.payload = payload;
            this.payloadOffset = offset;
            this.payloadStart = start.length;
        }

        void writeUpTo(int end) {
            int from = Math.max(written, payloadStart);
            if (end > from) {
                MemorySegment.copy(
                        payload, ValueLayout.JAVA_BYTE, payloadOffset + from - payloadStart, body, from, end - from);
            }
            written = end;
        }
    }

    FrameWriter(World world, Socket socket, long connectTime) {
        this.world = world;
        this.socket = socket;
        this.connectTime = connectTime;
    }

    /** Tells whether there is room, and if not, remembers to announce it. */
    boolean admitsFrame() {
        boolean room = world.now() >= connectTime && hasRoom();
        roomWanted |= !room;
        return room;
    }

    /** Returns true if the frame has left. */
    boolean send(int id, byte[] start, MemorySegment payload, long offset, int length) {
        position++;
        if (world.loses(id)) {
            fail(Status.IO_ERROR.withDetail("injected failure of frame " + id));
        }
        if (broken) {
            return false;
        }
        held.add(new Frame(id, start, payload, offset, length));
        if (held.size() == 1) {
            writeHeld();
        }
        return released == position;
    }

    void confirm() {
        if (position > confirmed) {
            confirmations.add(new Confirmation(position, world.arrival()));
        }
    }

    long due() {
        if (broken) {
            return World.NEVER;
        }
        if (!held.isEmpty() && socket.hasRoom()) {
            return 0;
        }
        return Math.min(confirmationDue(), roomWanted && hasRoom() ? connectTime : World.NEVER);
    }

    /** Does what is due, and tells whether that has to be announced. */
    boolean advance() {
        long before = released + confirmed;
        writeHeld();
        while (!broken && confirmationDue() <= world.now()) {
            confirmed = confirmations.remove().position;
        }
        boolean room = roomWanted && world.now() >= connectTime && hasRoom();
        roomWanted &= !room;
        return room || released + confirmed > before;
    }

    /** Ends the connection. The peer gets the part of a frame that had been written. */
    void fail(Status reason) {
        Frame partial = held.peek();
        if (partial != null && partial.written > 0) {
            socket.write(partial.id, released + 1, partial.body, partial.written);
        }
        held.clear();
        broken = true;
        socket.sever(reason);
    }

    private boolean hasRoom() {
        int limit = world.conditions.shape().heldFrames();
        return !broken && (limit == 0 ? socket.hasRoom() : held.size() < limit);
    }

    private long confirmationDue() {
        Confirmation next = confirmations.peek();
        return next != null && next.position <= arrived ? next.due : World.NEVER;
    }

    private void writeHeld() {
        boolean mayHold = world.conditions.shape().heldFrames() > 0;
        while (!held.isEmpty() && socket.hasRoom()) {
            Frame frame = held.element();
            int rest = frame.body.length - frame.written;
            boolean cutShort = mayHold && world.happens(world.conditions.shortWriteChance());
            try {
                frame.writeUpTo(frame.written + (cutShort ? world.nextInt(Math.max(rest, 1)) : rest));
            } catch (IllegalStateException | WrongThreadException unreadable) {
                fail(Status.INVALID_BUFFER.withDetail(unreadable.toString()));
                return;
            }
            if (cutShort) {
                return;
            }
            held.remove();
            if (socket.write(frame.id, ++released, frame.body, frame.body.length)) {
                arrived = released;
            }
        }
    }
}
