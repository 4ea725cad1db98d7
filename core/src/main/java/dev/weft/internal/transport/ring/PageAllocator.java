package dev.weft.internal.transport.ring;

import dev.weft.WeftException;

/** Backs a bulk area with pages only while it is in use. */
public interface PageAllocator {
    /** For memory that is always safe to write and is never trimmed. */
    PageAllocator PREALLOCATED = new PageAllocator() {
        @Override
        public void allocate(long address, int length) {}

        @Override
        public void free(long address, int length) {}
    };

    /**
     * Makes a range safe to write. {@link RingLane#trim()} frees it again once it is idle.
     *
     * @throws WeftException if there is no memory
     */
    void allocate(long address, int length);

    /** Frees the pages of a range, whose contents are no longer needed. */
    void free(long address, int length);
}
