package dev.weft.internal.io;

import dev.weft.Status;
import dev.weft.WeftException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.net.SocketOption;
import org.jspecify.annotations.Nullable;

/**
 * A connected, non-blocking stream of bytes, such as a TCP socket. One thread uses it at a time.
 *
 * <p>A read or write returns the number of bytes moved, 0 if it would block, or one of the negative constants below, so
 * that no outcome allocates. Addresses are of Weft's own memory. A user's memory is passed as its segment, so that the
 * JDK keeps it alive during the call.
 *
 * <p>The methods with a default need help from the operating system. Without them a connection is slower, or notices a
 * dead peer later.
 */
public interface ByteChannel {
    int READABLE = 1;
    int WRITABLE = 4;

    /** The peer has closed the connection. */
    long END_OF_STREAM = -1;

    /** The peer's host has stopped answering. */
    long TIMED_OUT = -2;

    /** The user's segment is closed, confined to another thread or no longer mapped. The channel is still usable. */
    long UNUSABLE_SEGMENT = -3;

    /** Any other failure, which {@link #lastError} describes. */
    long FAILED = -4;

    /** Serves a channel from inside {@link EventLoop#poll()}, for as long as it is ready. It does not throw. */
    interface Handler {
        /** Takes {@link #READABLE}, {@link #WRITABLE} or both. A failed channel is both, whatever the interest. */
        void onReady(int events);
    }

    /**
     * Starts reporting that the channel is {@link #READABLE}. While it is registered, it is closed if the loop becomes
     * unreachable.
     *
     * @throws WeftException if the loop cannot serve it, which leaves it open
     */
    void register(EventLoop loop, Handler handler);

    /**
     * Sets the events to report, if the channel is registered. With none, not even a failure is reported. Repeating the
     * present interest costs next to nothing.
     *
     * @return false if that failed, which {@link #lastError} describes
     */
    boolean setInterest(int events);

    /** Ends all reports, so that the channel can pass to another handler, loop or thread. Twice is harmless. */
    void deregister();

    long read(long address, int length);

    /** Reads into a range of a writable native segment, and what follows that into Weft's memory. */
    long read(MemorySegment segment, long offset, int length, long tail, int tailLength);

    /** Reads and drops the input that has arrived. */
    long discardInput();

    long write(long address, int length);

    /** Writes several ranges. One unusable segment may keep all of them from being written. */
    long write(GatherList ranges);

    /** Describes the latest failure, with the detail "{@code action}: cause". */
    Status lastError(String action);

    /** Returns null if the address cannot be found out. */
    @Nullable
    InetSocketAddress localAddress();

    /** Ends the outgoing direction after the bytes written so far. */
    void shutdownOutput();

    /** Tells whether closing now could lose written bytes, because further input would reset the connection. */
    boolean hasUndeliveredOutput();

    /** Deregisters and closes. Unread input is dropped first, so that it causes no reset. Call it only once. */
    void close();

    /** Turns Nagle's algorithm on or off. It is off at first. */
    default void setNagle(boolean enabled) {}

    /** Sets {@code SO_SNDBUF}, {@code SO_RCVBUF}, {@code SO_KEEPALIVE}, {@code SO_LINGER} or {@code TCP_NODELAY}. A failure is ignored. */
    default <T> void setOption(SocketOption<T> option, T value) {}

    /** Sends the TCP acknowledgement that is being delayed, if all input has been read. */
    default void acknowledgeNow() {}

    /** Bounds the time between two retransmissions or window probes. */
    default void limitBackoff(long nanos) {}

    /** Returns how many written bytes have not been transmitted even once, or a negative number if that is unknown. */
    default int unsentBytes() {
        return -1;
    }

    /** Returns how many written bytes the peer's host has not acknowledged, or a negative number if that is unknown. */
    default int unacknowledgedBytes() {
        return -1;
    }

    /**
     * Returns how long the peer's host has been silent, if it has left several transmissions or probes unanswered; or
     * else a negative number. A host whose process does not read still answers probes.
     */
    default long silenceNanos() {
        return -1;
    }
}
