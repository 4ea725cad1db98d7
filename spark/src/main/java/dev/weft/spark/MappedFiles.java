package dev.weft.spark;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Maps each data file once, and keeps the recently used ones. One mapping a block would exhaust vm.max_map_count. */
final class MappedFiles implements AutoCloseable {
    /** A whole file, which stays mapped until the cache and all its users have released it. */
    static final class Mapping {
        private final Arena arena;
        private final MemorySegment bytes;
        private final AtomicInteger references = new AtomicInteger(1);

        private Mapping(Path file) throws IOException {
            try (FileChannel channel = FileChannel.open(file)) {
                arena = Arena.ofShared();
                bytes = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena);
            }
        }

        MemorySegment bytes() {
            return bytes;
        }

        void release() {
            if (references.decrementAndGet() == 0) {
                arena.close();
            }
        }
    }

    /** Reads what tells a file from an earlier one of the same name, or null if the file system has no such thing. */
    @FunctionalInterface
    interface Inodes {
        @Nullable
        Object of(Path file) throws IOException;
    }

    /**
     * The inode counts because a retried map task or a migration may put a new file under the old name. Windows reports
     * none, and does not let a mapped file be replaced.
     */
    private record Key(int shuffleId, Path file, @Nullable Object inode) {}

    private final SequencedMap<Key, Mapping> leastRecentFirst = new LinkedHashMap<>();
    private final Inodes inodes;
    private int capacity;

    MappedFiles(int capacity) {
        this(
                capacity,
                file -> Files.readAttributes(file, BasicFileAttributes.class).fileKey());
    }

    MappedFiles(int capacity, Inodes inodes) {
        this.capacity = capacity;
        this.inodes = inodes;
    }

    /** Returns the file's mapping, which the caller must release. */
    synchronized Mapping acquire(int shuffleId, Path file) throws IOException {
        Key key = new Key(shuffleId, file, inodes.of(file));
        Mapping mapping = leastRecentFirst.get(key);
        if (mapping == null) {
            mapping = new Mapping(file);
        }
        mapping.references.incrementAndGet();
        leastRecentFirst.putLast(key, mapping);
        if (leastRecentFirst.size() > capacity) {
            leastRecentFirst.pollFirstEntry().getValue().release();
        }
        return mapping;
    }

    /** Drops the files of a shuffle. A deleted file keeps its disk space for as long as it is mapped. */
    synchronized void unmapShuffle(int shuffleId) {
        for (var entries = leastRecentFirst.entrySet().iterator(); entries.hasNext(); ) {
            var entry = entries.next();
            if (entry.getKey().shuffleId() == shuffleId) {
                entry.getValue().release();
                entries.remove();
            }
        }
    }

    /** Empties the cache and disables it. A mapping that is in use stays until it is released. */
    @Override
    public synchronized void close() {
        capacity = 0;
        leastRecentFirst.values().forEach(Mapping::release);
        leastRecentFirst.clear();
    }
}
