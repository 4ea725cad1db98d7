package dev.weft.testing.memory;

import java.lang.foreign.MemorySegment;

/** Something that gives one worker work: a lane, a call, or a queue of those that peers have dialled. */
interface Source {
    /** Returns when it next has work: a time not after now if it has some, or {@link World#NEVER}. */
    long due();

    /** Does the work that is due, and returns zero if there was none. */
    int serve();

    /** Tells whether it has yet to read a part of a user's buffer. */
    default boolean borrows(MemorySegment buffer) {
        return false;
    }

    /** Ends it as the death of its process would. */
    void kill();

    /** Frees it without reporting any event. */
    void close();
}
