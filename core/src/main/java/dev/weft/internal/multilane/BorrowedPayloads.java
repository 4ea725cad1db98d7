package dev.weft.internal.multilane;

import dev.weft.internal.memory.ClosedMemory;
import dev.weft.internal.memory.Segments;
import dev.weft.internal.util.IntrusiveQueue;
import dev.weft.internal.util.ObjectPool;
import dev.weft.internal.util.QueueNode;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The payloads that have their place in the log, but are still only in the user's buffers. Most are acknowledged before their
 * sends need to complete, and so are never copied.
 */
final class BorrowedPayloads {
    /** The end of one frame. */
    static final class Entry extends QueueNode {
        long framePosition;
        long endPosition;
        long target;
        MemorySegment segment = MemorySegment.NULL;
        long offset;
        int length;
        long epoch;
    }

    private final IntrusiveQueue<Entry> entries = new IntrusiveQueue<>();
    private final ObjectPool<Entry> spares = new ObjectPool<>(Entry::new);
    private @Nullable Entry latest;

    /** Returns a new last entry, for the caller to fill. */
    Entry add() {
        Entry entry = spares.take();
        entries.add(entry);
        latest = entry;
        return entry;
    }

    boolean isEmpty() {
        return latest == null;
    }

    /** Returns the payload of the log's last frame, unless that is in the log. */
    @Nullable
    Entry ofLastFrame(long position) {
        return latest != null && latest.framePosition == position ? latest : null;
    }

    /** Returns the position of the first frame that has one, or {@code Long.MAX_VALUE}. */
    long lowestPosition() {
        Entry first = entries.first();
        return first == null ? Long.MAX_VALUE : first.framePosition;
    }

    /** Forgets those that will not be sent again. */
    void dropUpTo(long position) {
        for (Entry first = entries.first(); first != null && first.endPosition <= position; first = entries.first()) {
            remove(first);
        }
    }

    /** Copies the first to the log, and returns false if its buffer has become unreadable. */
    boolean copyFirst() {
        Entry first = Objects.requireNonNull(entries.first());
        try {
            Segments.read(first.segment, first.offset, first.target, first.length);
        } catch (IllegalStateException | WrongThreadException | InternalError unusable) {
            return false;
        }
        // A region is recorded as closed before zero pages replace it.
        VarHandle.loadLoadFence();
        if (ClosedMemory.isClosedSince(first.epoch, first.segment)) {
            return false;
        }
        remove(first);
        return true;
    }

    private void remove(Entry entry) {
        entry.unlink();
        entry.segment = MemorySegment.NULL;
        latest = entry == latest ? null : latest;
        spares.give(entry);
    }
}
