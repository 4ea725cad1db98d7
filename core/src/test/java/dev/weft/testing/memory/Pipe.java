package dev.weft.testing.memory;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;

/** One direction of a simulated TCP connection. The world is locked during every call. */
final class Pipe {
    @SuppressWarnings("ArrayRecordComponent")
    private record Packet(long start, byte[] bytes, long arrival) {
        long end() {
            return start + bytes.length;
        }
    }

    private final World world;
    private final Conditions.Shape shape;
    private final ArrayDeque<Packet> packets = new ArrayDeque<>(4);

    // Offsets in the stream.
    private long read;
    private long written;

    /** Where the stream is cut off. The sender never hears that the bytes beyond have arrived. */
    private long cut = Long.MAX_VALUE;

    Pipe(World world) {
        this.world = world;
        this.shape = world.conditions.shape();
    }

    int room() {
        return (int) (shape.sendBuffer() + shape.receiveWindow() - (written - read));
    }

    void write(byte[] bytes) {
        packets.add(new Packet(written, bytes, world.arrival()));
        written += bytes.length;
    }

    /** Tells whether the receiver has read all that will ever arrive of what was written. */
    boolean isDrained() {
        return read == Math.min(written, cut);
    }

    /** Returns when the next byte can be read, if the pipe is not drained. */
    long nextArrival() {
        return packets.element().arrival();
    }

    /** Returns how many bytes are in the receiver's buffer. */
    int available() {
        long limit = Math.min(cut, read + shape.receiveWindow());
        long arrived = read;
        long now = world.now();
        for (Packet packet : packets) {
            if (arrived >= limit || packet.arrival() > now) {
                break;
            }
            arrived = packet.end();
        }
        return (int) (Math.min(arrived, limit) - read);
    }

    int unacknowledged() {
        return (int) (written - read) - available();
    }

    /** Moves available bytes out. If the segment throws, none has been moved. */
    void read(MemorySegment target, long offset, int length) {
        for (int done = 0; done < length; ) {
            Packet packet = packets.element();
            int count = (int) Math.min(length - done, packet.end() - read);
            MemorySegment.copy(
                    packet.bytes(), (int) (read - packet.start()), target, ValueLayout.JAVA_BYTE, offset + done, count);
            skip(count);
            done += count;
        }
    }

    void skip(int length) {
        read += length;
        while (!packets.isEmpty() && packets.element().end() <= read) {
            packets.remove();
        }
    }

    /** Loses all that is not in the receiver's buffer yet, and all that is written later. */
    void cutAtDelivered() {
        cut = read + available();
    }

    /** Loses the unread bytes from a random place on, which is often in the middle of a frame. */
    void cutAnywhere() {
        cut = read + world.nextInt((int) (Math.min(written, cut) - read) + 1);
    }
}
