package dev.weft.internal.security;

import dev.weft.internal.io.ByteChannel;
import dev.weft.internal.io.GatherList;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Segments;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;

/**
 * Encrypts a channel's output. Plaintext counts as written only once the socket has taken all of its record, because the
 * caller takes written bytes to be on their way. So the caller offers again what has been encrypted already, and that much
 * of its next write is skipped.
 */
final class RecordWriter {
    /** How often in a row an engine may take no data. It does so for each record of its own, such as a key update. */
    private static final int MOST_IDLE_WRAPS = 32;

    /** Each key update asks for an answer, which a peer that does not read could pile up. */
    private static final int LONGEST_BACKLOG = 1024;

    private final ByteChannel socket;
    private final SSLEngine engine;
    private final boolean prefersHeap;

    /** The records that the socket has not taken. */
    private final ArrayDeque<TlsBuffers.Chunk> backlog = new ArrayDeque<>(0);

    /** The plaintext that has been written, and not yet reported. */
    private long unreported;

    /** The socket's error, or 0. */
    private long error;

    /** How many records the batch in the buffers has. */
    private int records;

    /** The latest {@link #gather} has stopped at a segment that cannot be read. */
    private boolean unusable;

    RecordWriter(ByteChannel socket, SSLEngine engine, boolean prefersHeap) {
        this.socket = socket;
        this.engine = engine;
        this.prefersHeap = prefersHeap;
    }

    /** As {@link ByteChannel#write(GatherList)}. */
    long write(GatherList ranges, TlsBuffers buffers) throws SSLException {
        long offered = 0;
        for (int range = 0; range < ranges.count(); range++) {
            offered += ranges.length(range);
        }
        unusable = false;
        writeBacklog(buffers);
        while (unreported < offered && error == 0 && backlog.isEmpty() && !unusable) {
            encryptBatch(ranges, offered, buffers);
            writeBatch(buffers);
        }
        long count = Math.min(unreported, offered);
        unreported -= count;
        if (count > 0) {
            return count;
        }
        return error == 0 && unusable && backlog.isEmpty() ? ByteChannel.UNUSABLE_SEGMENT : error;
    }

    /** Sends what the engine has to say by itself. What the socket does not take may wait for the next write. */
    void writeOwnRecords(TlsBuffers buffers) throws SSLException {
        if (backlog.size() > LONGEST_BACKLOG) {
            throw new SSLException("it asks for key updates, and does not read the answers");
        }
        writeBacklog(buffers);
        beginBatch(buffers);
        do {
            wrap(buffers.plaintext.clear().limit(0), buffers);
        } while (engine.getHandshakeStatus() == SSLEngineResult.HandshakeStatus.NEED_WRAP && isBatchOpen(buffers));
        writeBatch(buffers);
    }

    private void beginBatch(TlsBuffers buffers) {
        buffers.wire.clear();
        records = 0;
    }

    private boolean isBatchOpen(TlsBuffers buffers) {
        return records < buffers.recordEnds.length && buffers.wire.position() <= buffers.batchLength - Records.LONGEST;
    }

    private void encryptBatch(GatherList ranges, long offered, TlsBuffers buffers) throws SSLException {
        beginBatch(buffers);
        int idleWraps = 0;
        for (long next = unreported; next < offered && error == 0 && isBatchOpen(buffers); ) {
            ByteBuffer plaintext = plaintextAt(ranges, next, offered, buffers);
            if (!plaintext.hasRemaining()) {
                return;
            }
            unusable = false;
            int taken = wrap(plaintext, buffers);
            idleWraps = taken > 0 ? 0 : idleWraps + 1;
            if (idleWraps == MOST_IDLE_WRAPS) {
                throw new SSLException("the TLS engine takes no more data");
            }
            next += taken;
        }
    }

    /** Returns up to a record's worth of the ranges, from an offset in their stream. It copies them only if it must. */
    private ByteBuffer plaintextAt(GatherList ranges, long offset, long offered, TlsBuffers buffers) {
        int range = 0;
        long skip = offset;
        while (skip >= ranges.length(range)) {
            skip -= ranges.length(range++);
        }
        int length = (int) Math.min(offered - offset, Records.LONGEST_PLAINTEXT);
        MemorySegment segment = ranges.segment(range);
        if (ranges.length(range) - skip >= length && (segment == null || Segments.isStable(segment))) {
            return buffers.view(ranges.address(range) + skip, length);
        }
        return buffers.plaintext.clear().limit(gather(ranges, range, skip, buffers.plaintextAddress));
    }

    private int gather(GatherList ranges, int first, long offset, long target) {
        long skip = offset;
        int length = 0;
        for (int range = first; range < ranges.count() && length < Records.LONGEST_PLAINTEXT; range++) {
            int piece = Math.clamp(ranges.length(range) - skip, 0, Records.LONGEST_PLAINTEXT - length);
            MemorySegment segment = ranges.segment(range);
            if (piece > 0 && segment == null) {
                Memory.copy(ranges.offset(range) + skip, target + length, piece);
            } else if (piece > 0 && segment != null) {
                try {
                    Segments.read(segment, ranges.offset(range) + skip, target + length, piece);
                } catch (IllegalStateException | WrongThreadException | InternalError unreadable) {
                    unusable = true;
                    return length;
                }
            }
            length += piece;
            skip = Math.max(0, skip - ranges.length(range));
        }
        return length;
    }

    /** Adds a record to the batch, and returns how much plaintext it has taken. */
    private int wrap(ByteBuffer plaintext, TlsBuffers buffers) throws SSLException {
        SSLEngineResult result = engine.wrap(plaintext, prefersHeap ? buffers.heapRecord.clear() : buffers.wire);
        if (prefersHeap) {
            buffers.wire.put(buffers.heapRecord.flip());
        }
        if (result.getHandshakeStatus() == SSLEngineResult.HandshakeStatus.NEED_TASK) {
            Negotiation.runTasks(engine);
        }
        buffers.recordEnds[records] = buffers.wire.position();
        buffers.plaintextLengths[records++] = result.bytesConsumed();
        if (result.getStatus() == SSLEngineResult.Status.CLOSED && plaintext.hasRemaining()) {
            error = ByteChannel.END_OF_STREAM;
        }
        return result.bytesConsumed();
    }

    private void writeBatch(TlsBuffers buffers) {
        int written = backlog.isEmpty() ? send(buffers) : 0;
        for (int record = 0; record < records && error == 0; record++) {
            int end = buffers.recordEnds[record];
            if (end <= written && backlog.isEmpty()) {
                unreported += buffers.plaintextLengths[record];
            }
            // A native engine may have put a record of its own in front, so that this is more than one chunk holds.
            while (written < end) {
                TlsBuffers.Chunk chunk = buffers.take();
                int length = Math.min(end - written, chunk.bytes.capacity());
                chunk.bytes.put(0, buffers.wire, written, length).limit(length);
                written += length;
                chunk.plaintextLength = written == end ? buffers.plaintextLengths[record] : 0;
                backlog.add(chunk);
            }
        }
    }

    private void writeBacklog(TlsBuffers buffers) {
        while (!backlog.isEmpty() && error == 0) {
            ByteBuffer wire = buffers.wire.clear();
            // It goes round the queue, since an iterator would be allocated.
            boolean fits = true;
            for (int left = backlog.size(); left > 0; left--) {
                TlsBuffers.Chunk chunk = backlog.remove();
                fits &= chunk.bytes.remaining() <= wire.remaining();
                if (fits) {
                    wire.put(chunk.bytes.mark());
                    chunk.bytes.reset();
                }
                backlog.add(chunk);
            }
            int written = send(buffers);
            dropFromBacklog(written, buffers);
            if (written < wire.position()) {
                return;
            }
        }
    }

    private void dropFromBacklog(int written, TlsBuffers buffers) {
        for (int left = written; left > 0; ) {
            TlsBuffers.Chunk chunk = backlog.element();
            int length = Math.min(left, chunk.bytes.remaining());
            chunk.bytes.position(chunk.bytes.position() + length);
            left -= length;
            if (!chunk.bytes.hasRemaining()) {
                unreported += chunk.plaintextLength;
                buffers.give(backlog.remove());
            }
        }
    }

    /** Returns how much of the wire buffer the socket has taken. */
    private int send(TlsBuffers buffers) {
        int length = buffers.wire.position();
        int written = 0;
        while (written < length && error == 0) {
            long result = socket.write(buffers.wireAddress + written, length - written);
            if (result <= 0) {
                error = result;
                break;
            }
            written += (int) result;
        }
        return written;
    }

    boolean hasBacklog() {
        return !backlog.isEmpty();
    }
}
