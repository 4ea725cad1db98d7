package dev.weft.internal.security;

import dev.weft.internal.io.ByteChannel;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Segments;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Decrypts a channel's input. Every whole record that has been read is decrypted at once, and no byte is handed on before
 * its record has passed the engine's check. So only plaintext and one partial record wait between calls.
 */
final class RecordReader {
    /** Holds the longest record and one of the engine's own, so that a read which fills it always brings plaintext. */
    private static final int SHORTEST_READ = Records.LONGEST + 512;

    /** How often in a row an engine may do nothing with a record. It does so when it has a status to report first. */
    private static final int MOST_IDLE_UNWRAPS = 32;

    private final ByteChannel socket;
    private final SSLEngine engine;
    /** It is faster on the heap, and has a {@link KeyLimit}. */
    private final boolean isJdkEngine;

    /** The plaintext for which the caller had no room. */
    private final ArrayDeque<TlsBuffers.Chunk> surplus = new ArrayDeque<>(0);

    private TlsBuffers.@Nullable Chunk partial;

    /** What a read returns after the plaintext: 0, the socket's error or {@link ByteChannel#FAILED}. */
    private long end;

    private @Nullable SSLException failure;
    private boolean closedByAlert;
    private boolean answerDue;
    private long bytesUntilKeyUpdate;

    // During a read: the room that is left in the user's segment and behind it in Weft's memory.
    private MemorySegment segment = MemorySegment.NULL;
    private long offset;
    private int segmentRoom;
    private long address;
    private int room;
    private boolean unusable;

    RecordReader(ByteChannel socket, SSLEngine engine, boolean isJdkEngine) {
        this.socket = socket;
        this.engine = engine;
        this.isJdkEngine = isJdkEngine;
        bytesUntilKeyUpdate = isJdkEngine ? KeyLimit.BYTES : Long.MAX_VALUE;
    }

    /** As {@link ByteChannel#read(MemorySegment, long, int, long, int)}. */
    long read(MemorySegment target, long targetOffset, int length, long tail, int tailLength, TlsBuffers buffers) {
        segment = target;
        offset = targetOffset;
        segmentRoom = length;
        address = tail;
        room = tailLength;
        unusable = false;
        placeSurplus(buffers);
        if (hasRoom() && end == 0) {
            readRecords(buffers);
        }
        segment = MemorySegment.NULL;
        long count = (long) length - segmentRoom + tailLength - room;
        if (count > 0) {
            return count;
        }
        return unusable ? ByteChannel.UNUSABLE_SEGMENT : end;
    }

    private boolean hasRoom() {
        return !unusable && (segmentRoom > 0 || room > 0);
    }

    private void placeSurplus(TlsBuffers buffers) {
        while (!surplus.isEmpty() && hasRoom()) {
            ByteBuffer bytes = surplus.element().bytes;
            int length = Math.clamp((long) segmentRoom + room, 0, bytes.remaining());
            buffers.plaintext.clear().put(0, bytes, bytes.position(), length);
            bytes.position(bytes.position() + place(buffers.plaintextAddress, length));
            if (!bytes.hasRemaining()) {
                buffers.give(surplus.remove());
            }
        }
    }

    private void readRecords(TlsBuffers buffers) {
        long count = socket.read(
                buffers.wireAddress, Math.clamp((long) segmentRoom + room, SHORTEST_READ, buffers.batchLength));
        if (count <= 0) {
            end = count;
            return;
        }
        ByteBuffer wire = buffers.wire.clear();
        try {
            while (wire.position() < count && end == 0) {
                takeRecord(wire, (int) count - wire.position(), buffers);
            }
            bytesUntilKeyUpdate -= count;
            if (bytesUntilKeyUpdate <= 0 && end == 0 && !engine.isOutboundDone()) {
                bytesUntilKeyUpdate = KeyLimit.BYTES;
                engine.beginHandshake();
                answerDue = true;
            }
        } catch (SSLException broken) {
            fail(broken);
        } catch (RuntimeException broken) {
            fail(new SSLException(broken));
        }
    }

    /** Decrypts the next record, or keeps what there is of it. */
    private void takeRecord(ByteBuffer wire, int available, TlsBuffers buffers) throws SSLException {
        int start = wire.position();
        if (partial == null && available >= Records.HEADER_LENGTH && checkedLength(wire, start) <= available) {
            int length = Records.length(wire, start);
            if (isJdkEngine) {
                unwrap(buffers.heapRecord.clear().put(0, wire, start, length).limit(length), buffers);
            } else {
                unwrap(wire.limit(start + length), buffers);
            }
            wire.clear().position(start + length);
            return;
        }
        TlsBuffers.Chunk chunk = partial != null ? partial : buffers.take();
        partial = chunk;
        ByteBuffer bytes = chunk.bytes;
        boolean hasHeader = bytes.position() >= Records.HEADER_LENGTH;
        int length = hasHeader ? Records.length(bytes, 0) : Records.HEADER_LENGTH;
        int piece = Math.min(length - bytes.position(), available);
        bytes.put(bytes.position(), wire, start, piece).position(bytes.position() + piece);
        wire.position(start + piece);
        if (bytes.position() >= Records.HEADER_LENGTH && bytes.position() == checkedLength(bytes, 0)) {
            partial = null;
            unwrap(bytes.flip(), buffers);
            buffers.give(chunk);
        }
    }

    private static int checkedLength(ByteBuffer bytes, int start) throws SSLException {
        // After the handshake, every record is disguised as application data.
        if (!Records.isPlausible(bytes, start, Records.APPLICATION_DATA)) {
            throw new SSLException("a record has a malformed header");
        }
        return Records.length(bytes, start);
    }

    private void unwrap(ByteBuffer record, TlsBuffers buffers) throws SSLException {
        for (int calls = 0; record.hasRemaining() && end == 0; calls++) {
            SSLEngineResult result = unwrapOnce(record, buffers);
            if (result.getHandshakeStatus() == SSLEngineResult.HandshakeStatus.NEED_TASK) {
                Negotiation.runTasks(engine);
                answerDue = true;
            }
            if (result.getStatus() == SSLEngineResult.Status.CLOSED) {
                closedByAlert = true;
                end = ByteChannel.END_OF_STREAM;
            } else if (calls == MOST_IDLE_UNWRAPS) {
                throw new SSLException("the TLS engine does not take a record, with the status " + result.getStatus());
            }
            answerDue |= result.getHandshakeStatus() == SSLEngineResult.HandshakeStatus.NEED_WRAP;
        }
    }

    /** Decrypts straight into the caller's memory if all of the record is sure to fit. */
    private SSLEngineResult unwrapOnce(ByteBuffer record, TlsBuffers buffers) throws SSLException {
        int most = record.remaining();
        SSLEngineResult result;
        if (segmentRoom >= most && !unusable && Segments.isStable(segment)) {
            result = engine.unwrap(record, buffers.view(segment.address() + offset, most));
            offset += result.bytesProduced();
            segmentRoom -= result.bytesProduced();
        } else if (segmentRoom == 0 && room >= most) {
            result = engine.unwrap(record, buffers.view(address, most));
            address += result.bytesProduced();
            room -= result.bytesProduced();
        } else {
            result = engine.unwrap(record, buffers.plaintext.clear());
            deliver(result.bytesProduced(), buffers);
        }
        return result;
    }

    private void deliver(int length, TlsBuffers buffers) {
        int placed = hasRoom() ? place(buffers.plaintextAddress, length) : 0;
        if (placed == length) {
            return;
        }
        // Short records share a chunk, or a read full of them would take one for each.
        TlsBuffers.Chunk last = surplus.peekLast();
        if (last == null || last.bytes.capacity() - last.bytes.limit() < length - placed) {
            last = buffers.take();
            last.bytes.limit(0);
            surplus.add(last);
        }
        int used = last.bytes.limit();
        last.bytes.limit(used + length - placed).put(used, buffers.plaintext, placed, length - placed);
    }

    /** Copies what fits of some plaintext to the caller's memory, and returns how much that is. */
    private int place(long source, int length) {
        int first = Math.min(length, segmentRoom);
        if (first > 0) {
            try {
                Segments.write(source, segment, offset, first);
            } catch (IllegalStateException | WrongThreadException | InternalError unwritable) {
                unusable = true;
                return 0;
            }
            offset += first;
            segmentRoom -= first;
        }
        int second = Math.min(length - first, room);
        Memory.copy(source + first, address, second);
        address += second;
        room -= second;
        return first + second;
    }

    /** Ends the input, after the plaintext that has passed the check. Only the first reason counts. */
    void fail(SSLException reason) {
        if (end == 0) {
            failure = reason;
            end = ByteChannel.FAILED;
        }
    }

    /** Tells whether a read would return something, whatever the socket has. */
    boolean hasResult() {
        return !surplus.isEmpty() || end != 0;
    }

    /** Tells whether the engine has asked to send something since the last call. */
    boolean takeAnswerDue() {
        boolean due = answerDue;
        answerDue = false;
        return due;
    }

    @Nullable
    SSLException failure() {
        return failure;
    }

    /** Tells whether the socket has ended without the alert by which TLS closes. */
    boolean isTruncated() {
        return end == ByteChannel.END_OF_STREAM && !closedByAlert;
    }
}
