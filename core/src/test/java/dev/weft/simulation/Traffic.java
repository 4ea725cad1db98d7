package dev.weft.simulation;

/** One family of operations: it makes them up, and knows what they must lead to. */
interface Traffic {
    /** Starts a random operation at a usable side. */
    void act(Side side);

    /** Receives what is waiting at a process, and tells whether there was anything. */
    boolean drain(SimulatedProcess process);

    /** Checks that no receive waits for what has been sent. The workers are at rest. */
    default void checkProgress() {}

    /** Checks the outcome, once every operation has ended. */
    void verify();
}
