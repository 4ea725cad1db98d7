package dev.weft.internal.security;

import dev.weft.internal.io.EventLoop;
import dev.weft.internal.io.GatherList;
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
final class TlsBuffers {
    /** The most that one system call moves. It stays in the processor's cache until the engine or the kernel gets to it. */
    private static final int BATCH = Integer.getInteger("weft.batch", 256) * 1024;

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
     * The plaintext of one record. An engine never gets a user's memory: if that were closed or unmapped meanwhile, the
     * JDK's engine would end the connection, and a native one would crash.
     */
    final ByteBuffer plaintext;

    final long plaintextAddress;

    /** One record, for an engine that is faster on the heap. */
    final ByteBuffer heapRecord = ByteBuffer.allocate(Records.ENGINE_ROOM);

    final GatherList oneRange = new GatherList();

    /** For each record of the batch that is being written: where it ends in {@link #wire}, and its plaintext's length. */
    final int[] recordEnds = new int[64];

    final int[] plaintextLengths = new int[recordEnds.length];

    private final ArrayDeque<Chunk> spares = new ArrayDeque<>();

    private TlsBuffers(int batchLength) {
        this.batchLength = batchLength;
        Arena arena = Arena.ofAuto();
        MemorySegment records = arena.allocate(batchLength + Records.ENGINE_ROOM, 64);
        MemorySegment clear = arena.allocate(Records.ENGINE_ROOM, 64);
        wire = records.asByteBuffer();
        wireAddress = records.address();
        plaintext = clear.asByteBuffer();
        plaintextAddress = clear.address();
    }

    static TlsBuffers of(EventLoop loop) {
        synchronized (OF_LOOPS) {
            return OF_LOOPS.computeIfAbsent(loop, _ -> new TlsBuffers(BATCH));
        }
    }

    static TlsBuffers forOneRecord() {
        return new TlsBuffers(2 * Records.LONGEST);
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
