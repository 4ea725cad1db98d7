package dev.weft.internal.transport;

import dev.weft.Status;
import dev.weft.internal.memory.MemoryDomain;
import dev.weft.internal.memory.Registration;
import org.jspecify.annotations.Nullable;

/**
 * What a lane's device can do to the peer's registered memory, with no progress by the peer.
 *
 * <p>An access is reserved like a frame, then sent by {@link Lane#commit()}, and counts in the lane's positions: it is
 * {@linkplain Lane#confirmed() confirmed} once it has happened at the peer. Without room, a method returns 0 or false,
 * and {@link LaneEvents#onWritable} follows. A write takes effect before any later access or frame of the lane. An access
 * that the peer's device refuses ends the lane, unless the lane can go on. It is then reported to its callback, or without one
 * to {@link LaneEvents#onWriteRefused}.
 *
 * <p>Callbacks run in the order of sending, as events of the lane. After the
 * lane's close or end there are no more reports, and the device no longer touches any registration for it.
 */
public interface RemoteMemory {
    long NO_KEY = -1;

    /** Learns that an access has finished. It does not throw. */
    interface Callback {
        /**
         * Reports one access.
         *
         * @param data where the bytes of a staged read, or an atomic's earlier word, can be read until this returns; else 0
         */
        void onAccessed(long data, int length);

        /** Reports one access that the peer's device has refused. */
        void onAccessRefused(Status reason, int length);
    }

    /** Returns the domain whose registrations this lane can use. */
    MemoryDomain domain();

    /** Returns the index of the peer's domain, which tells which part of a remote key to {@link #unpack}. */
    int peerDomain();

    /** Returns the key in these bytes, which is to be {@linkplain #release released}; or {@link #NO_KEY}. */
    long unpack(long packed, int length);

    /** Lets go of a key once the accesses reserved so far have finished. The lane's end releases all that remain. */
    default void release(long key) {}

    /** Makes the writes from now on take effect after all earlier ones, also in a peer's memory that has relaxed ordering. */
    default void orderWrites() {}

    /** Returns the most bytes of an access that is staged in the transport's own memory. */
    int stagingLimit();

    /** Returns the most bytes of an access to or from a registration. */
    int directLimit();

    /** Reserves a staged write, and returns where to put its bytes. */
    long reserveWrite(long key, long remoteAddress, int length);

    /** Reserves a write from a real address within a registration. */
    boolean reserveWrite(
            long key, long remoteAddress, int length, Registration source, long address, Callback callback);

    /** Reserves a staged read. */
    boolean reserveRead(long key, long remoteAddress, int length, Callback callback);

    /** Reserves a read to a real address within a registration. */
    boolean reserveRead(long key, long remoteAddress, int length, Registration target, long address, Callback callback);

    /**
     * Tells whether closing the lane stops the peer's reads at once. Only then may a rendezvous let the peer read a
     * send's buffer, which the user may reuse after an abort.
     */
    default boolean stopsReadsAtClose() {
        return true;
    }

    /** Tells whether the device has the two atomics below, on aligned 64-bit words. */
    boolean hasAtomics();

    boolean reserveAdd(long key, long remoteAddress, long operand, @Nullable Callback callback);

    boolean reserveCompareAndSwap(long key, long remoteAddress, long expected, long replacement, Callback callback);
}
