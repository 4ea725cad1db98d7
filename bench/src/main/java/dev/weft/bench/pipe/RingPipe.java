package dev.weft.bench.pipe;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.LongConsumer;

/**
 * The floor on shared memory: one single-writer ring each way, copied into and out of. A long message takes several
 * slots, so that both processors copy at once.
 *
 * <pre>
 * | slots consumed, padded to 128 | slot | slot | ...        slot = | its number, from 1 | up to 32 KiB |
 * </pre>
 */
public final class RingPipe implements Pipe {
    private static final VarHandle WORD = JAVA_LONG.varHandle().withInvokeExactBehavior();
    private static final long FIRST_SLOT = 128;
    private static final long LARGEST_CHUNK = 32 << 10;
    private static final long RING_BYTES = 512 << 10;
    private static final int SLOTS_PER_POLL = 256;

    private final Arena arena = Arena.ofConfined();
    private final long size;
    private final long chunk;
    private final long slotBytes;
    private final long slots;
    private final MemorySegment outgoing;
    private final MemorySegment incoming;
    private final MemorySegment source;
    private final MemorySegment target;
    private long written;
    private long writeLimit;
    private long read;
    private long arrivedBytes;

    public RingPipe(End end, SocketChannel peer) throws IOException {
        size = end.size();
        chunk = Math.min(size, LARGEST_CHUNK);
        long alignment = chunk == Long.BYTES ? 2 * Long.BYTES : 64;
        slotBytes = Math.ceilDiv(Long.BYTES + chunk, alignment) * alignment;
        slots = Long.highestOneBit(RING_BYTES / Math.max(chunk, 64));
        source = arena.allocate(size, 64);
        target = arena.allocate(size, 64);
        Path own = Files.createTempFile(Path.of("/dev/shm"), "weft-bench", "");
        try {
            outgoing = map(own);
            incoming = map(Path.of(Notes.exchange(peer, own.toString())));
            Notes.exchange(peer, "mapped");
        } finally {
            Files.delete(own);
        }
    }

    @Override
    public boolean offer(long stamp) {
        if (!hasRoom()) {
            return false;
        }
        if (size == Long.BYTES) {
            outgoing.set(JAVA_LONG, slot(written) + Long.BYTES, stamp);
            publish();
            return true;
        }
        source.set(JAVA_LONG, 0, stamp);
        for (long done = 0; done < size; done += chunk) {
            while (!hasRoom()) {
                Thread.onSpinWait();
            }
            MemorySegment.copy(source, done, outgoing, slot(written) + Long.BYTES, Math.min(chunk, size - done));
            publish();
        }
        return true;
    }

    @Override
    public void poll(LongConsumer receiver) {
        for (int count = 0;
                count < SLOTS_PER_POLL && (long) WORD.getAcquire(incoming, slot(read)) == read + 1;
                count++) {
            long data = slot(read) + Long.BYTES;
            if (size == Long.BYTES) {
                long stamp = incoming.get(JAVA_LONG, data);
                consume();
                receiver.accept(stamp);
                continue;
            }
            long length = Math.min(chunk, size - arrivedBytes);
            MemorySegment.copy(incoming, data, target, arrivedBytes, length);
            consume();
            arrivedBytes += length;
            if (arrivedBytes == size) {
                arrivedBytes = 0;
                receiver.accept(target.get(JAVA_LONG, 0));
            }
        }
    }

    @Override
    public void close() {
        arena.close();
    }

    private boolean hasRoom() {
        if (written == writeLimit) {
            writeLimit = (long) WORD.getAcquire(outgoing, 0L) + slots;
        }
        return written < writeLimit;
    }

    private void publish() {
        WORD.setRelease(outgoing, slot(written), written + 1);
        written++;
    }

    /** Credit goes back a quarter of the ring at a time. */
    private void consume() {
        if ((++read & (slots / 4 - 1)) == 0) {
            WORD.setRelease(incoming, 0L, read);
        }
    }

    private long slot(long number) {
        return FIRST_SLOT + (number & (slots - 1)) * slotBytes;
    }

    private MemorySegment map(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            return channel.map(MapMode.READ_WRITE, 0, FIRST_SLOT + slots * slotBytes, arena);
        }
    }
}
