package dev.weft.internal.io;

import java.net.InetSocketAddress;

/** A listening socket. */
public interface ServerChannel {
    /** Is called from inside {@link EventLoop#poll()}. No method throws. */
    interface Handler {
        /** Tells whether another connection can be taken now. While not, connections wait in the backlog. */
        boolean hasRoom();

        /** Hands over a channel that is not registered. */
        void onAccepted(ByteChannel channel, InetSocketAddress remote);

        /** Says which of the system's limits keeps connections in the backlog, once each time that begins. */
        void onStalled(String reason);
    }

    /** Returns the address that was asked for, with the port that was bound. */
    InetSocketAddress address();

    /** Closing twice is harmless. */
    void close();
}
