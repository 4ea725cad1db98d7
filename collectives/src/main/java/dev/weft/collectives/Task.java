package dev.weft.collectives;

import org.jspecify.annotations.Nullable;

/** Something that a rank can wait for: a collective operation, a transfer, or a step of forming a group. */
abstract class Task {
    /** Takes the steps that it can, and returns whether it has ended. */
    abstract boolean advance();

    /** Asks the peers that it has long been waiting for whether they will ever come. */
    void onStalled() {}

    /** Tells whether it waits for shared memory, whose change wakes nobody. */
    boolean polls() {
        return false;
    }

    /** Returns a number that changes whenever it advances without the worker. */
    long position() {
        return 0;
    }

    /** Makes it end soon, because its thread is interrupted. */
    abstract void interrupt();

    /** Returns what to throw, once it has ended. */
    @Nullable
    RuntimeException error() {
        return null;
    }
}
