package dev.weft.internal.security;

import dev.weft.internal.io.EventLoop;
import dev.weft.internal.io.GatherList;
import dev.weft.internal.memory.BufferViews;
import dev.weft.internal.memory.Memory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * The memory in which the channels of one worker encrypt and decrypt. A channel keeps something only between calls, in
 * {@link Chunk}s, so an idle one holds none. All of it is freed by the garbage collector.
 */
@SuppressWarnings("FieldCanBeLocal")
final class TlsBuffers {
    /** The most that one system call moves. It stays in the processor's cache until the engine or the kernel gets to it. */
    private static final int BATCH = 256 * 1024;

    private static final int MOST_SPARE_CHUNKS = 64;

    private static final Map<EventLoop, TlsBuffers> OF_LOOPS = new WeakHashMap<>();

    /** One record or its plaintext, on the heap, between its position and its limit. */
    static final class Chunk {
        final ByteBuffer bytes = ByteBuffer.allocate(Records.LONGEST);

        /** In output: how much of the caller's stream has been written once this has. */
        int plaintextLength;
    }

    final int batchLength;

    /** Records, as the kernel takes and gives them. */
    final ByteBuffer wire;

    final long wireAddress;

    /**
     * The plaintext of one record, where that is in several pieces or in memory that is not {@linkplain Segments#isStable
     * stable}. If such memory were closed or unmapped under it, the JDK's engine would end the connection, and a native one
     * would crash.
     */
    final ByteBuffer plaintext;

    final long plaintextAddress;

    /** One record, for an engine that is faster on the heap. */
    final ByteBuffer heapRecord = ByteBuffer.allocate(Records.ENGINE_ROOM);

    final GatherList oneRange = new GatherList();

    /** For each record of the batch that is being written: where it ends in {@link #wire}, and its plaintext's length. */
    final int[] recordEnds = new int[64];

    final int[] plaintextLengths = new int[recordEnds.length];

    // These keep the two addresses valid.
    private final MemorySegment records;
    private final MemorySegment clear;

    private final ArrayDeque<Chunk> spares = new ArrayDeque<>();
    private final BufferViews views = new BufferViews();

    private TlsBuffers(int batchLength) {
        this.batchLength = batchLength;
        Arena arena = Arena.ofAuto();
        records = arena.allocate(batchLength + Records.ENGINE_ROOM, 64);
        clear = arena.allocate(Records.ENGINE_ROOM, 64);
        wire = records.asByteBuffer();
        wireAddress = Memory.adopt(this, records);
        plaintext = clear.asByteBuffer();
        plaintextAddress = Memory.adopt(this, clear);
    }

    static TlsBuffers of(EventLoop loop) {
        synchronized (OF_LOOPS) {
            return OF_LOOPS.computeIfAbsent(loop, _ -> new TlsBuffers(BATCH));
        }
    }

    static TlsBuffers forOneRecord() {
        return new TlsBuffers(2 * Records.LONGEST);
    }

    /** Returns a buffer whose remaining bytes are those at an address, up to a record's worth. It is valid until the next call. */
    ByteBuffer view(long address, int length) {
        return views.view(address, length);
    }

    /** Returns a chunk that is ready to be filled. */
    Chunk take() {
        Chunk chunk = spares.pollLast();
        return chunk == null ? new Chunk() : chunk;
    }

    void give(Chunk chunk) {
        if (spares.size() < MOST_SPARE_CHUNKS) {
            chunk.bytes.clear();
            spares.add(chunk);
        }
    }
}
