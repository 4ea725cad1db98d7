package dev.weft.internal.transport.tcp;

import dev.weft.internal.io.ByteChannel;
import dev.weft.internal.memory.ClosedMemory;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Segments;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** A lane's unwritten output: copied frames, and after them at most one zero-copy payload. */
final class OutboundBuffer {
    private final SocketBuffer bytes;

    private int reserved;
    private @Nullable MemorySegment payload;
    private long payloadOffset;
    private int payloadLength;
    private long payloadEpoch;
    private long queued;
    private long written;

    OutboundBuffer(SocketBuffer bytes) {
        this.bytes = bytes;
    }

    /** Returns the length of the stream so far. */
    long queued() {
        return queued;
    }

    /** Returns how much of the stream the channel has taken. */
    long written() {
        return written;
    }

    boolean isEmpty() {
        return queued == written;
    }

    /** Returns the address for the body of a frame, or 0 if it does not fit in the present buffer. */
    long reserve(int frameId, int length) {
        reserved = TcpFrames.HEADER_LENGTH + length;
        return reserved > bytes.room() || payload != null ? 0 : TcpFrames.putHeader(bytes.end(), frameId, length);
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
    void commitZeroCopy(MemorySegment segment, long offset, int length, long epoch) {
        TcpFrames.putHeader(bytes.end(), TcpFrames.id(bytes.end()), reservedLength() + length);
        commit();
        payload = length > 0 ? segment : null;
        payloadOffset = offset;
        payloadLength = length;
        payloadEpoch = epoch;
        queued += length;
    }

    /**
     * Copies what is unwritten of the zero-copy payload. Nothing more is reserved until the bytes fit in one buffer
     * again, so a lane never holds two such copies.
     *
     * @return 0, {@link Failures#NO_MEMORY} or {@link ByteChannel#UNUSABLE_SEGMENT}
     */
    long detachPayload() {
        MemorySegment segment = payload;
        if (segment == null) {
            return 0;
        }
        if (!bytes.makeRoomFor(payloadLength)) {
            return Failures.NO_MEMORY;
        }
        try {
            Segments.read(segment, payloadOffset, bytes.end(), payloadLength);
        } catch (IllegalStateException | WrongThreadException unusable) {
            return ByteChannel.UNUSABLE_SEGMENT;
        }
        // A region is recorded as closed before zero pages replace it, so this check catches a copy that read them.
        VarHandle.loadLoadFence();
        if (ClosedMemory.isClosedSince(payloadEpoch, segment)) {
            return ByteChannel.UNUSABLE_SEGMENT;
        }
        bytes.added(payloadLength);
        payload = null;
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

    /** Writes the copied bytes and any payload, unless its region has closed and now reads as zeroes. */
    long writeTo(ByteChannel channel) {
        MemorySegment segment = payload;
        if (segment == null) {
            return channel.write(bytes.start(), bytes.length());
        }
        long stamp = ClosedMemory.preventClosing();
        try {
            return ClosedMemory.isClosedSince(payloadEpoch, segment)
                    ? ByteChannel.UNUSABLE_SEGMENT
                    : channel.write(bytes.start(), bytes.length(), segment, payloadOffset, payloadLength);
        } finally {
            ClosedMemory.allowClosing(stamp);
        }
    }

    /** Drops the bytes that the channel has taken. */
    void onWritten(long count) {
        int copied = bytes.length();
        written += count;
        bytes.consumed((int) Math.min(count, copied));
        if (count > copied) {
            payloadOffset += count - copied;
            payloadLength -= (int) (count - copied);
            if (payloadLength == 0) {
                payload = null;
            }
        }
        trim();
    }

    /** Gives up the memory that is not needed. */
    void trim() {
        bytes.releaseIfEmpty();
        bytes.shrink();
    }

    /** Drops what is unwritten. */
    void discard() {
        bytes.release();
        payload = null;
    }
}
