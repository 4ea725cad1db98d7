package dev.weft.internal.transport.tcp;

import dev.weft.internal.memory.ClosedMemory;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Segments;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.Sockets;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** A lane's unwritten output: copied frames, and after them at most one borrowed payload. */
final class Outbox {
    private final ByteQueue bytes;
    private final Vectors vectors;
    private int reserved;
    private @Nullable MemorySegment borrowed;
    private long borrowedOffset;
    private int borrowedLength;
    private long borrowedAtEpoch;
    private long queued;
    private long written;

    Outbox(BufferPool pool, Vectors vectors) {
        this.bytes = new ByteQueue(pool);
        this.vectors = vectors;
    }

    /** Returns the length of the stream so far. */
    long queued() {
        return queued;
    }

    /** Returns how much of the stream the kernel has taken. */
    long written() {
        return written;
    }

    boolean isEmpty() {
        return queued == written;
    }

    /** Returns the address for the body of a frame, or 0 if it does not fit in the present buffer. */
    long reserve(int frameId, int length) {
        reserved = TcpFrames.HEADER_LENGTH + length;
        return reserved > bytes.room() || borrowed != null ? 0 : TcpFrames.putHeader(bytes.end(), frameId, length);
    }

    /** Returns false if there is no memory. */
    boolean makeRoom() {
        return bytes.makeRoom();
    }

    void commit() {
        bytes.added(reserved);
        queued += reserved;
        reserved = 0;
    }

    /** Returns the body length of the reserved frame. */
    int reservedLength() {
        return reserved - TcpFrames.HEADER_LENGTH;
    }

    /** Commits the reserved frame with a payload at its end. */
    void lend(MemorySegment payload, long offset, int length, long epoch) {
        TcpFrames.putHeader(bytes.end(), TcpFrames.id(bytes.end()), reservedLength() + length);
        commit();
        borrowed = length > 0 ? payload : null;
        borrowedOffset = offset;
        borrowedLength = length;
        borrowedAtEpoch = epoch;
        queued += length;
    }

    /**
     * Copies what is unwritten of the borrowed payload. Nothing more is reserved until the bytes fit in one buffer
     * again, so a lane never holds two such copies.
     *
     * @return 0, or a negated errno
     */
    long returnBorrowed() {
        MemorySegment payload = borrowed;
        if (payload == null) {
            return 0;
        }
        if (!bytes.makeRoomFor(borrowedLength)) {
            return -Errno.ENOMEM;
        }
        try {
            Segments.read(payload, borrowedOffset, bytes.end(), borrowedLength);
        } catch (IllegalStateException | WrongThreadException unusable) {
            return Vectors.UNUSABLE_SEGMENT;
        }
        // A closing is recorded before its pages go, so a copy that met zeroes is found out here.
        VarHandle.loadLoadFence();
        if (ClosedMemory.isClosedSince(borrowedAtEpoch, payload)) {
            return Vectors.UNUSABLE_SEGMENT;
        }
        bytes.added(borrowedLength);
        borrowed = null;
        return 0;
    }

    /** Starts the stream with a few bytes that are no frame. Returns false if there is no memory. */
    boolean begin(byte[] preamble) {
        if (!bytes.makeRoom()) {
            return false;
        }
        Memory.putBytes(bytes.end(), preamble);
        reserved = preamble.length;
        commit();
        return true;
    }

    /** Writes what the socket takes, and returns the count or a negated errno. */
    long write(int socket) {
        MemorySegment payload = borrowed;
        int copied = bytes.length();
        long count = payload == null ? Sockets.send(socket, bytes.start(), copied) : writeWith(payload, socket);
        if (count > 0) {
            written += count;
            bytes.consumed((int) Math.min(count, copied));
            if (count > copied) {
                borrowedOffset += count - copied;
                borrowedLength -= (int) (count - copied);
                borrowed = borrowedLength > 0 ? payload : null;
            }
        }
        rest();
        return count;
    }

    /** A closed region reads as zeroes, which must not pass for the user's bytes. */
    private long writeWith(MemorySegment payload, int socket) {
        long stamp = ClosedMemory.preventClosing();
        try {
            return ClosedMemory.isClosedSince(borrowedAtEpoch, payload)
                    ? Vectors.UNUSABLE_SEGMENT
                    : vectors.send(socket, bytes.start(), bytes.length(), payload, borrowedOffset, borrowedLength);
        } finally {
            ClosedMemory.allowClosing(stamp);
        }
    }

    /** Gives up the memory that is not needed. */
    void rest() {
        bytes.releaseIfEmpty();
        bytes.shrink();
    }

    /** Drops what is unwritten. */
    void discard() {
        bytes.release();
        borrowed = null;
    }
}
