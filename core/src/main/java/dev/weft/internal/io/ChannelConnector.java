package dev.weft.internal.io;

import dev.weft.Status;
import java.net.InetSocketAddress;

/** An outgoing connection that is not established yet. */
public interface ChannelConnector {
    /** Gets exactly one call, from inside {@link EventLoop#poll()}, unless the attempt is cancelled. */
    interface Handler {
        /** Hands over a channel that is not registered. */
        void onConnected(ByteChannel channel, InetSocketAddress local);

        void onFailed(Status reason);
    }

    /** Gives up. It does nothing once the handler has been called. */
    void cancel();
}
