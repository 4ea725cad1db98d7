package dev.weft.testing.memory;

import dev.weft.Status;
import dev.weft.internal.memory.ClosedMemory;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.Arrays;

/** The sending half of a {@link MemoryLane}: room, held frames and confirmation. */
final class FrameWriter {
    private static final Status UNREADABLE = Status.INVALID_BUFFER.withDetail("a lent payload became unreadable");

    long position;
    long released;
    long confirmed;

    private final World world;
    private final Socket socket;
    private final long connectTime;
    private final ArrayDeque<Frame> held = new ArrayDeque<>(4);
    private final ArrayDeque<Confirmation> confirmations = new ArrayDeque<>(2);
    private boolean roomWanted;
    private boolean releaseUnannounced;
    private boolean broken;

    /** The position of the last frame that was left to wait for company. */
    private long lastUnhurried;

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
        final long epoch = ClosedMemory.epoch();
        int copied;
        int written;

        Frame(int id, byte[] start, MemorySegment payload, long offset, int length) {
            this.id = id;
            this.body = length == 0 ? start : Arrays.copyOf(start, start.length + length);
            this.payload = payload;
            this.payloadOffset = offset;
            this.payloadStart = start.length;
            this.copied = start.length;
        }

        /** Returns false if the payload has become unreadable. */
        boolean copyUpTo(int end) {
            if (end <= copied) {
                return true;
            }
            try {
                MemorySegment.copy(
                        payload,
                        ValueLayout.JAVA_BYTE,
                        payloadOffset + copied - payloadStart,
                        body,
                        copied,
                        end - copied);
            } catch (IllegalStateException | WrongThreadException unreadable) {
                return false;
            }
            copied = end;
            return !ClosedMemory.isClosedSince(epoch, payload);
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
        boolean waitedFor = !held.isEmpty();
        if (hold(new Frame(id, start, payload, offset, length)) && (!waitedFor || lastUnhurried > released)) {
            writeHeld();
            releaseUnannounced |= waitedFor;
        }
        return released == position;
    }

    /** Keeps a frame until the next frame or progress call, which is as long as a lane may. */
    void sendLater(int id, byte[] body) {
        if (hold(new Frame(id, body, MemorySegment.NULL, 0, 0))) {
            lastUnhurried = position;
            socket.setDelaying(true);
        }
    }

    void returnLent() {
        if (!held.stream().allMatch(frame -> frame.copyUpTo(frame.body.length))) {
            fail(UNREADABLE);
        }
    }

    boolean borrows(MemorySegment buffer) {
        for (Frame frame : held) {
            long offset = frame.payload.address() + frame.payloadOffset - buffer.address();
            if (frame.copied < frame.body.length && buffer.isNative() && offset >= 0 && offset < buffer.byteSize()) {
                return true;
            }
        }
        return false;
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
        if (releaseUnannounced || (!held.isEmpty() && socket.hasRoom())) {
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
        boolean news = room || releaseUnannounced || released + confirmed > before;
        releaseUnannounced = false;
        return news;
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

    /** Returns false if the frame goes nowhere. */
    private boolean hold(Frame frame) {
        position++;
        if (world.loses(frame.id)) {
            fail(Status.IO_ERROR.withDetail("injected failure of frame " + frame.id));
        }
        return !broken && held.add(frame);
    }

    private boolean hasRoom() {
        int limit = world.conditions.shape().heldFrames();
        return !broken && (limit == 0 ? socket.hasRoom() : held.size() < limit);
    }

    private long confirmationDue() {
        Confirmation next = confirmations.peek();
        return next != null && next.position <= arrived && !socket.isPeerDelaying() ? next.due : World.NEVER;
    }

    private void writeHeld() {
        boolean mayHold = world.conditions.shape().heldFrames() > 0;
        while (!held.isEmpty() && socket.hasRoom()) {
            Frame frame = held.element();
            int rest = frame.body.length - frame.written;
            boolean cutShort = mayHold && world.happens(world.conditions.shortWriteChance());
            int end = frame.written + (cutShort ? world.nextInt(Math.max(rest, 1)) : rest);
            if (!frame.copyUpTo(end)) {
                fail(UNREADABLE);
                return;
            }
            frame.written = end;
            if (cutShort) {
                return;
            }
            held.remove();
            if (socket.write(frame.id, ++released, frame.body, frame.body.length)) {
                arrived = released;
            }
            socket.setDelaying(lastUnhurried > released);
        }
    }
}
