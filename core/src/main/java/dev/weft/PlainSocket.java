package dev.weft;

import dev.weft.internal.worker.DefaultPlainSocket;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketOption;
import java.nio.channels.GatheringByteChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.SelectionKey;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A non-blocking TCP connection to a program that does not speak UCX. It carries bytes as they are, and is never secured. A
 * listener that {@linkplain Worker#listen(InetSocketAddress, java.util.function.Consumer, java.util.function.Consumer,
 * java.time.Duration) shares its port} gives one out, and {@link Worker#connectPlain} makes one.
 *
 * <p>Reads and writes work as on a {@link java.nio.channels.SocketChannel}, and need a worker to {@linkplain #watch watch} the
 * socket. From then on each method is a call on that worker, and the socket closes with it. Before that, any one thread may
 * use it. The cause of an {@link IOException} is a {@link WeftException} with the status.
 */
public sealed interface PlainSocket extends ReadableByteChannel, GatheringByteChannel permits DefaultPlainSocket {
    /**
     * Has a worker serve an accepted socket, for life. At first there is no interest.
     *
     * @param onReady a callback, which gets the operations that are ready, for as long as they are
     * @throws IllegalStateException if a worker watches it already
     */
    void watch(Worker worker, IntConsumer onReady);

    /** Sets the operations to report: {@link SelectionKey#OP_READ}, {@link SelectionKey#OP_WRITE}, both or none. */
    void setInterest(int operations);

    /** Returns {@link Status#IN_PROGRESS} while it connects, then {@link Status#OK} or why connecting has failed. */
    Status status();

    /** Returns null until it is connected. */
    @Nullable
    InetSocketAddress localAddress();

    InetSocketAddress remoteAddress();

    /**
     * Sets {@code TCP_NODELAY} (on at first), {@code SO_KEEPALIVE}, {@code SO_SNDBUF}, {@code SO_RCVBUF} or {@code SO_LINGER} of
     * {@link java.net.StandardSocketOptions} on a connected socket. A close never waits, so any linger but 0 is the default.
     *
     * @throws UnsupportedOperationException for another option
     */
    <T> void setOption(SocketOption<T> option, T value);

    /** Ends the outgoing direction after the bytes written so far. */
    void shutdownOutput();

    /** Closes it. The system still sends what has been written, unless {@code SO_LINGER} is 0. Closing twice is harmless. */
    @Override
    void close();
}
