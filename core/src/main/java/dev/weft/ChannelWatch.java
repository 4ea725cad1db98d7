package dev.weft;

import dev.weft.internal.worker.DefaultChannelWatch;
import java.nio.channels.SelectionKey;

/** A {@linkplain Worker#watch worker's interest} in one of the JDK's channels. Each method is a call on that worker. */
public sealed interface ChannelWatch extends AutoCloseable permits DefaultChannelWatch {
    /** Sets the operations to report, such as {@link SelectionKey#OP_READ}. It does nothing once the channel is closed. */
    void setInterest(int operations);

    /**
     * Ends the reports, and leaves the channel open. Call it also after closing the channel, whose socket the JDK frees in the
     * worker's next progress call. Closing twice is harmless.
     */
    @Override
    void close();
}
