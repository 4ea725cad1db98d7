package dev.weft.spark;

import dev.weft.SegmentList;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The data of one reply, as ranges of mapped files. Opening and closing it may block. */
final class ServedWindow implements AutoCloseable {
    private final List<Long> blockLengths = new ArrayList<>();
    private final List<MappedFiles.Mapping> mappings = new ArrayList<>();
    private final SegmentList data = new SegmentList();

    private ServedWindow() {}

    /**
     * Gathers as much of a request as fits. It ends before a block that cannot be read, so that the failure comes with
     * the next request, and Spark blames the right map output.
     *
     * @throws IOException if the first block cannot be read
     */
    static ServedWindow open(WindowRequest request, BlockLocator locator, MappedFiles files) throws IOException {
        ServedWindow window = new ServedWindow();
        for (Block block : request.blocks()) {
            boolean first = window.blockLengths.isEmpty();
            try {
                window.add(block, locator.locate(block), first ? request.skip() : 0, files);
            } catch (Exception | InternalError e) {
                // Scala throws checked exceptions undeclared, and a fault in a mapped file is an InternalError.
                if (first) {
                    window.close();
                    throw new IOException("cannot read " + block.toBlockId().name() + ": " + e, e);
                }
                break;
            }
            if (window.data.byteSize() == WindowReply.MAX_BYTES) {
                break;
            }
        }
        return window;
    }

    private void add(Block block, BlockLocator.Location location, long skip, MappedFiles files) throws IOException {
        if (skip > location.length()) {
            throw new IOException("it has " + location.length() + " bytes, and the request skips " + skip);
        }
        long length = Math.min(location.length() - skip, WindowReply.MAX_BYTES - data.byteSize());
        if (length > 0) {
            MappedFiles.Mapping mapping = files.acquire(block.shuffleId(), location.file());
            mappings.add(mapping);
            MemorySegment range = mapping.bytes()
                    .asSlice(location.offset(), location.length())
                    .asSlice(skip, length);
            // Waits for the disk here, and not on the one thread that serves every peer.
            range.load();
            data.add(range, 0, length);
        }
        blockLengths.add(location.length());
    }

    List<Long> blockLengths() {
        return blockLengths;
    }

    SegmentList data() {
        return data;
    }

    @Override
    public void close() {
        try {
            // Resident pages count against the process's memory limit under YARN. Unloading leaves them in the page
            // cache.
            for (int index = 0; index < data.count(); index++) {
                data.segment(index).unload();
            }
        } finally {
            mappings.forEach(MappedFiles.Mapping::release);
        }
    }
}
