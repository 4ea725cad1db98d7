package dev.weft.internal.memory;

import dev.weft.SegmentList;
import dev.weft.Status;
import dev.weft.WeftException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The user's buffer of one operation: a range of a segment, or a list of ranges. A copy reports false, and never throws,
 * if the memory or its region has been closed, belongs to another thread or is a mapping of a file that has shrunk.
 */
public final class Payload {
    /** Stands for a reason until {@link #whyUnusable()} has found it. */
    public static final Status UNUSABLE = Status.INVALID_BUFFER.withDetail(
            "its arena or region is closed, its arena is confined to another thread, or its file has shrunk");

    // Such memory is freed by closing its arena or never, so a finished request may keep the segment.
    private static final Class<?> CONFINED = Arena.ofConfined().scope().getClass();
    private static final Class<?> SHARED = Arena.ofShared().scope().getClass();
    private static final MemorySegment.Scope GLOBAL = Arena.global().scope();

    /** Whether it holds something that only the collector can free. */
    private boolean collectable;

    // The epochs of ClosedMemory at which the operation began, and at which a buffer was last found intact.
    private long startEpoch;
    private long checkedEpoch;

    private long length;
    private @Nullable SegmentList list;
    private int index;

    // The range that holds the positions from runStart to runEnd.
    private MemorySegment segment = MemorySegment.NULL;
    private long runOffset;
    private long runStart;
    private long runEnd;

    /** Throws if a caller's range does not lie in its segment. */
    public static void checkSource(MemorySegment segment, long offset, long length) {
        Segments.checkRange(segment, offset, length);
    }

    /** Throws if a caller's range cannot be written. */
    public static void checkTarget(MemorySegment segment, long offset, long length) {
        checkSource(segment, offset, length);
        if (segment.isReadOnly()) {
            throw new IllegalArgumentException("cannot receive into a read-only segment");
        }
    }

    public static void checkTarget(SegmentList list) {
        for (int range = 0; range < list.count(); range++) {
            checkTarget(list.segment(range), 0, 0);
        }
    }

    public static boolean isUsable(MemorySegment segment) {
        return segment.scope().isAlive() && segment.isAccessibleBy(Thread.currentThread());
    }

    /** Copies a whole segment out, and returns false if it is unusable. */
    public static boolean readAll(MemorySegment source, long target) {
        return source.byteSize() == 0 || read(source, 0, target, source.byteSize());
    }

    /** Copies out of a range that has been checked, and returns false if its segment is unusable. */
    public static boolean read(MemorySegment source, long offset, long target, long count) {
        try {
            Segments.read(source, offset, target, count);
            return true;
        } catch (IllegalStateException | WrongThreadException | InternalError unusable) {
            return false;
        }
    }

    /** As {@link #read(MemorySegment, long, long, long)}, for a call that has no request to fail. */
    public static void readOrThrow(MemorySegment source, long offset, long target, long count) {
        if (count > 0 && !read(source, offset, target, count)) {
            Payload failed = new Payload();
            failed.set(source, offset, count);
            throw new WeftException(failed.whyUnusable());
        }
    }

    /** Copies into a range that has been checked, and returns false if its segment is unusable. */
    public static boolean write(long source, MemorySegment target, long offset, long count) {
        try {
            Segments.write(source, target, offset, count);
            return true;
        } catch (IllegalStateException | WrongThreadException | InternalError unusable) {
            return false;
        }
    }

    @SuppressWarnings("MemorySegmentReferenceEquality")
    public void set(MemorySegment segment, long offset, long length) {
        // A reference store costs a garbage collector's write barrier, and a reused request mostly keeps its buffer.
        if (this.segment != segment) {
            hold(segment);
        }
        startEpoch = ClosedMemory.epoch();
        this.length = length;

        runOffset = offset;
        runStart = 0;
        runEnd = length;
    }

    private void hold(MemorySegment changed) {
        segment = changed;
        MemorySegment.Scope scope = changed.scope();
        collectable = scope.getClass() != CONFINED && scope.getClass() != SHARED && scope != GLOBAL;
    }

    public void set(SegmentList list) {
        this.list = list;
        collectable = true;
        startEpoch = ClosedMemory.epoch();
        length = list.byteSize();
        rewind();
    }

    /** Lets go of the user's buffer, so that a finished request does not keep it alive. */
    public void release() {
        if (collectable) {
            collectable = false;
            segment = MemorySegment.NULL;
            list = null;
        }
    }

    /** Copies out another whole segment of the same operation, and returns false if it is unusable. */
    public boolean readHeader(MemorySegment header, long target) {
        return readAll(header, target) && !isInClosedRegion(header);
    }

    /** A region that was closed after the operation began reads as zeroes, which must not pass for its bytes. */
    private boolean isInClosedRegion(MemorySegment part) {
        return ClosedMemory.isClosedSince(startEpoch, part);
    }

    public long startEpoch() {
        return startEpoch;
    }

    private boolean isIntact() {
        return ClosedMemory.epoch() == checkedEpoch || checkRegions();
    }

    private boolean checkRegions() {
        long epoch = ClosedMemory.epoch();
        for (int range = 0; range < (list == null ? 1 : list.count()); range++) {
            if (isInClosedRegion(list == null ? segment : list.segment(range))) {
                return false;
            }
        }
        checkedEpoch = epoch;
        return true;
    }

    public long length() {
        return length;
    }

    public boolean isUsable() {
        if (list == null) {
            return isUsable(segment) && isIntact();
        }
        for (int range = 0; range < list.count(); range++) {
            if (!isUsable(list.segment(range))) {
                return false;
            }
        }
        return isIntact();
    }

    /** Says why a copy has failed. */
    public Status whyUnusable() {
        for (int range = 0; range < (list == null ? 1 : list.count()); range++) {
            Status reason = whyUnusable(list == null ? segment : list.segment(range));
            if (reason != null) {
                return reason;
            }
        }
        boolean changed = list != null && list.byteSize() != length;
        return Status.INVALID_BUFFER.withDetail(
                changed ? "its list was changed during the operation" : "the file that it maps has shrunk");
    }

    /** Returns null unless a segment of this operation is closed, or belongs to another thread. */
    public @Nullable Status whyUnusable(MemorySegment part) {
        if (!part.scope().isAlive()) {
            return Status.INVALID_BUFFER.withDetail("its arena has been closed");
        }
        if (!part.isAccessibleBy(Thread.currentThread())) {
            return Status.INVALID_BUFFER.withDetail("its arena is confined to another thread than "
                    + Thread.currentThread() + ", which drives the worker; use a shared arena");
        }
        return isInClosedRegion(part) ? Status.INVALID_BUFFER.withDetail("its region has been closed") : null;
    }

    /** Copies bytes out of the buffer. */
    public boolean read(long position, long target, long count) {
        try {
            if (list == null) {
                Segments.read(segment, runOffset + position, target, count);
            } else {
                copyRanges(position, target, count, false);
            }
            // The bytes must have been read before the check that they were still the user's.
            VarHandle.acquireFence();
            return isIntact();
        } catch (IllegalStateException | WrongThreadException | IndexOutOfBoundsException | InternalError unusable) {
            return false;
        }
    }

    /** As {@link #read(long, long, long)}, for the body of a reserved frame, which may be overwritten even if this fails. */
    public boolean readIntoFrame(long position, long target, long count) {
        Segments.prefetchTarget(segment, target, count);
        return read(position, target, count);
    }

    /** Copies bytes into the buffer. */
    public boolean write(long position, long source, long count) {
        try {
            if (list == null) {
                Segments.write(source, segment, runOffset + position, count);
            } else {
                copyRanges(position, source, count, true);
            }
            return isIntact();
        } catch (RuntimeException | InternalError unusable) {
            return false;
        }
    }

    /**
     * Returns how many bytes from a position lie in one usable native segment, which may be 0. They are at
     * {@link #runOffset} in {@link #runSegment()}.
     */
    public long nativeRun(long position) {
        return seek(position) && segment.isNative() && isUsable(segment) && isIntact() ? runEnd - position : 0;
    }

    public MemorySegment runSegment() {
        return segment;
    }

    public long runOffset(long position) {
        return runOffset + position - runStart;
    }

    private void copyRanges(long position, long address, long count, boolean inward) {
        for (long done = 0; done < count; ) {
            if (!seek(position + done)) {
                throw new IllegalStateException("the list was changed during the operation");
            }
            long piece = Math.min(count - done, runEnd - position - done);
            if (inward) {
                Segments.write(address + done, segment, runOffset(position + done), piece);
            } else {
                Segments.read(segment, runOffset(position + done), address + done, piece);
            }
            done += piece;
        }
    }

    private boolean seek(long position) {
        if (position < runStart) {
            rewind();
        }
        while (position >= runEnd) {
            if (list == null || index >= list.count()) {
                return false;
            }
            segment = list.segment(index);
            runOffset = list.offset(index);
            runStart = runEnd;
            runEnd += list.length(index++);
        }
        return true;
    }

    private void rewind() {
        index = 0;
        runStart = 0;
        runEnd = 0;
    }

    /** Returns the address of a position for which {@link #nativeRun} has just found a run. */
    public long runAddress(long position) {
        return segment.address() + runOffset(position);
    }
}
