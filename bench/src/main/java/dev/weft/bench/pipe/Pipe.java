package dev.weft.bench.pipe;

import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.function.LongConsumer;

/**
 * One end of an ordered, two-way channel for messages of the workload's size, each starting with a 64-bit stamp.
 *
 * <p>An implementation has a public constructor that takes an {@link End} and a blocking {@link SocketChannel} to the
 * other end, which is for its own use. Threads that it starts there are not pinned.
 */
public interface Pipe extends AutoCloseable {
    /** Sends a message, or returns false if there is no room now. */
    boolean offer(long stamp);

    /** Moves data, and hands over the stamps that have arrived. The receiver may call {@link #offer}. */
    void poll(LongConsumer receiver);

    /** Delivers what was accepted, and frees everything. */
    @Override
    void close() throws IOException;
}
