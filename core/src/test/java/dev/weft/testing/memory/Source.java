package dev.weft.testing.memory;

import dev.weft.internal.transport.Lane;

/** What a {@link SimulatedLoop} polls: a socket, or the connection under a ring. */
interface Source {
    /** Returns when it is next ready: a time not after now if it is, or {@link World#NEVER}. The world is locked. */
    long readyTime();

    /** Reports that it is ready. */
    void serve();

    /** Ends it as the death of its process would. */
    void kill();

    /** Tells whether it is the connection under this lane. */
    default boolean carries(Lane lane) {
        return false;
    }

    /** Makes the connection fail, so that nothing more gets through. */
    default void breakConnection() {
        kill();
    }
}
