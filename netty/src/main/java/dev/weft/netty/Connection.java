package dev.weft.netty;

import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.cert.X509Certificate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What carries the bytes of a {@link WeftChannel}: an endpoint's stream, or a plain socket. */
sealed interface Connection permits StreamConnection, PlainConnection {
    Input input();

    List<String> lanes();

    @Nullable
    InetSocketAddress localAddress();

    @Nullable
    InetSocketAddress remoteAddress();

    List<X509Certificate> peerCertificates();

    /** Comes before the channel reads or writes. */
    void onConnected();

    /** Does the I/O that is possible now. */
    void handleReady();

    void write(ChannelOutboundBuffer messages) throws IOException;

    /** Takes a write that has left Netty's outbound buffer, and completes it when it counts as done. */
    void onWritten(PendingWrite write);

    /** Completes the writes whose outcome is known. */
    default void notifyWrites() {}

    default void onOptionChanged() {}

    default void onDeregistered() {}

    void shutdownOutput();

    /** Tells whether the promise of a close must wait for bytes that have been written. */
    default boolean delaysClose(int lingerSeconds) {
        return false;
    }

    /** Closes the channel by an action, and completes the promise as {@code SO_LINGER} says. */
    default void closeAndLinger(Runnable closeChannel, int lingerSeconds, ChannelPromise promise) {
        closeChannel.run();
        promise.trySuccess();
    }

    /** Closes as {@code SO_LINGER} says: with 0 by a reset, and otherwise after what has been written. */
    void close(int lingerSeconds);
}
