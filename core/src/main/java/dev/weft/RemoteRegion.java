package dev.weft;

import dev.weft.internal.protocol.rma.RegionHandle;
import java.lang.foreign.MemorySegment;

/**
 * A peer's memory, reached through one endpoint by offset. It serves its worker's one thread at a time, and a buffer is
 * Weft's until its request is done. The completion of a get or of an atomic that fetches proves that it has happened;
 * for a put or an update, only a {@linkplain Endpoint#flush() flush} does.
 *
 * <p>A forbidden access touches nothing, and fails with {@link Status#OUT_OF_BOUNDS}, {@link Status#ACCESS_DENIED} or
 * {@link Status#REGION_CLOSED}. A put or an update may have completed before the peer refuses it; then the next flush
 * fails instead. If an RDMA device refuses it, the endpoint ends as well.
 *
 * <p>An atomic on a word whose address is not a multiple of its size fails with {@link Status#INVALID_PARAMETER}. One
 * of 32 bits truncates its operand, and sign-extends the {@linkplain Request#value() value} that it fetches.
 */
public sealed interface RemoteRegion extends AutoCloseable permits RegionHandle {
    /** Returns the peer's address of offset 0. */
    long address();

    /** Returns the length. */
    long length();

    /** Tells whether the memory is mapped here, so that operations need no progress by its owner. It is false until the endpoint has connected. */
    boolean isDirect();

    /** Writes to the peer's memory. */
    Request put(MemorySegment source, long remoteOffset);

    /** Writes a range to the peer's memory. */
    void put(MemorySegment source, long offset, long length, long remoteOffset, Request request);

    /** Writes to the peer's memory, and tells it so. */
    Request putWithData(MemorySegment source, long remoteOffset, long data);

    /**
     * Writes to the peer's memory and, once the bytes are readable there, adds an entry with {@code data} to its
     * {@link Worker#remoteCompletions()}. With a native peer it gives {@link Status#UNSUPPORTED}, and writes nothing.
     */
    void putWithData(MemorySegment source, long offset, long length, long remoteOffset, long data, Request request);

    /** Reads the peer's memory. */
    Request get(MemorySegment target, long remoteOffset);

    /** Reads the peer's memory. Completion proves that the bytes are here. */
    void get(MemorySegment target, long offset, long length, long remoteOffset, Request request);

    /** Changes a word atomically. */
    Request update(Atomic operation, long remoteOffset, long operand);

    /** Changes a word atomically. */
    void update(Atomic operation, long remoteOffset, long operand, Request request);

    /** Changes a word atomically, and fetches its earlier value. */
    Request fetch(Atomic operation, long remoteOffset, long operand);

    /** Changes a word atomically, and fetches its earlier {@link Request#value()}. */
    void fetch(Atomic operation, long remoteOffset, long operand, Request request);

    /** Replaces a 32-bit word if it is as expected, and fetches its earlier value. */
    Request compareAndSwap32(long remoteOffset, int expected, int replacement);

    /** Replaces a 32-bit word if it is as expected, and fetches its earlier value. */
    void compareAndSwap32(long remoteOffset, int expected, int replacement, Request request);

    /** Replaces a 64-bit word if it is as expected, and fetches its earlier value. */
    Request compareAndSwap64(long remoteOffset, long expected, long replacement);

    /** Replaces a 64-bit word if it is as expected, and fetches its earlier value. */
    void compareAndSwap64(long remoteOffset, long expected, long replacement, Request request);

    /** Lets go of the peer's memory. Operations already started go on; new ones throw. */
    @Override
    void close();
}
