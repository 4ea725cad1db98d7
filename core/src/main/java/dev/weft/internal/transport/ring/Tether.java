package dev.weft.internal.transport.ring;

/** What ties a {@link RingLane} to its peer, apart from the memory. No method throws. */
public interface Tether {
    /** Makes the peer's lane {@linkplain RingLane#wake() wake}. */
    void ring();

    /** Says that the lane holds memory which {@link RingLane#trim()} can give back. */
    void onBulkAllocated();

    /** Returns the peer's process id as this process sees it, or 0. */
    int peerProcess();

    /**
     * Tells whether the peer was lately found to have let go, as it does when it dies. The lane's
     * {@linkplain RingLane#end end} then follows. It costs a few loads.
     */
    default boolean isBroken() {
        return false;
    }

    /** Lets go of the memory, and makes the peer's lane {@linkplain RingLane#end end}. It is called once. */
    void release();
}
