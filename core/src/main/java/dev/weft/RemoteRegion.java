package dev.weft;

import dev.weft.internal.protocol.rma.DefaultRemoteRegion;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/**
 * A peer's memory, accessed by offset through one endpoint. Only one thread at a time may use it, as for its worker,
 * and a buffer belongs to Weft until its request is done. The completion of a get or a fetching atomic proves that it
 * took effect. For a put or an update, only a {@linkplain Endpoint#flush() flush} proves that.
 *
 * <p>A forbidden access has no effect, and fails with {@link Status#OUT_OF_BOUNDS}, {@link Status#ACCESS_DENIED} or
 * {@link Status#REGION_CLOSED}. A put or an update may have completed before the peer refuses it; then the next flush
 * fails instead. If an RDMA device refuses it, the endpoint may end as well; docs/rdma.md says when.
 *
 * <p>An atomic on a word whose address is not a multiple of its size fails with {@link Status#INVALID_PARAMETER}. A
 * 32-bit atomic truncates its operand, and sign-extends the {@linkplain Request#value() value} that it fetches.
 */
public sealed interface RemoteRegion extends AutoCloseable permits DefaultRemoteRegion {
    /** Returns the peer's address of offset 0. */
    long address();

    /** Returns the length. */
    long length();

    /**
     * Tells whether the memory is mapped into this process, so that operations need no progress by its owner. It is
     * false until the endpoint has connected.
     */
    boolean isDirect();

    /**
     * Returns the peer's memory itself, if it {@linkplain #isDirect() is mapped}, may be read, and its owner still has it open. It is
     * read-only unless the region may be written. Any thread may use the segment, and accesses to it take no part in the endpoint's
     * order or flushes.
     *
     * <p>The segment is safe for good. Once the owner has closed the region or died, or this handle or its endpoint is closed, it
     * may read as zeroes and writes reach nobody. So to know that bytes which were read are good, call this again afterwards,
     * which is a call on the worker like any other.
     */
    Optional<MemorySegment> memory();

    /** Writes to the peer's memory. */
    Request put(MemorySegment source, long remoteOffset);

    /** Writes a range to the peer's memory. */
    void put(MemorySegment source, long offset, long length, long remoteOffset, Request request);

    /**
     * Writes many ranges, each to the offset with the same index, as so many puts in that order would. If the key forbids one, none
     * is written. After any other failure, some may have been. It cannot be cancelled. The list and the array are free when this
     * returns, and the buffers when the request is done.
     */
    void put(SegmentList sources, long[] remoteOffsets, Request request);

    /** Writes to the peer's memory, and notifies the peer. */
    Request putWithData(MemorySegment source, long remoteOffset, long data);

    /**
     * Writes to the peer's memory and, once the bytes are readable there, adds an entry with {@code data} to the peer's
     * {@link Worker#remoteCompletions()}. With a native UCX peer it fails with {@link Status#UNSUPPORTED}, and writes
     * nothing.
     */
    void putWithData(MemorySegment source, long offset, long length, long remoteOffset, long data, Request request);

    /** Reads the peer's memory. */
    Request get(MemorySegment target, long remoteOffset);

    /** Reads the peer's memory. Completion proves that the bytes are in the target. */
    void get(MemorySegment target, long offset, long length, long remoteOffset, Request request);

    /** Reads many ranges, as {@link #put(SegmentList, long[], Request)} writes them. */
    void get(SegmentList targets, long[] remoteOffsets, Request request);

    /** Changes a word atomically. */
    Request update(Atomic operation, long remoteOffset, long operand);

    /** Changes a word atomically. */
    void update(Atomic operation, long remoteOffset, long operand, Request request);

    /** Changes a word atomically, and fetches its previous value. */
    Request fetch(Atomic operation, long remoteOffset, long operand);

    /** Changes a word atomically, and fetches its previous value into {@link Request#value()}. */
    void fetch(Atomic operation, long remoteOffset, long operand, Request request);

    /** Replaces a 32-bit word if it equals {@code expected}, and fetches its previous value. */
    Request compareAndSwap32(long remoteOffset, int expected, int replacement);

    /** Replaces a 32-bit word if it equals {@code expected}, and fetches its previous value. */
    void compareAndSwap32(long remoteOffset, int expected, int replacement, Request request);

    /** Replaces a 64-bit word if it equals {@code expected}, and fetches its previous value. */
    Request compareAndSwap64(long remoteOffset, long expected, long replacement);

    /** Replaces a 64-bit word if it equals {@code expected}, and fetches its previous value. */
    void compareAndSwap64(long remoteOffset, long expected, long replacement, Request request);

    /** Releases this handle to the peer's memory. Operations that have started continue; starting a new one throws. */
    @Override
    void close();
}
