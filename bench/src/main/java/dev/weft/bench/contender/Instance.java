package dev.weft.bench.contender;

import java.io.IOException;

/** A contender's processes in one run. Outside their turns they use no processor time. */
public interface Instance extends AutoCloseable {
    /** Waits until the processes have started, and connects them. */
    default void connect() throws IOException, InterruptedException {}

    /** Runs briefly, and tells whether the JIT had little to compile. */
    default boolean takeWarmUpTurn() throws IOException, InterruptedException {
        return true;
    }

    /** Returns the nanoseconds that one message, or one job, took. */
    double takeTurn() throws IOException, InterruptedException;

    @Override
    default void close() {}
}
