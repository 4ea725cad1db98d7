package dev.weft.internal.protocol.rendezvous;

import dev.weft.internal.session.Link;
import dev.weft.internal.session.Operation;
import dev.weft.internal.session.Sender;
import org.jspecify.annotations.Nullable;

/** One link's way to read announced messages from their sender's memory. It advances the receives that it has aimed. */
interface Fetcher extends Sender {
    /** Returns null if the link has no such way. */
    static @Nullable Fetcher open(Link link) {
        DeviceLink device = DeviceLink.of(link);
        if (device != null) {
            return new DeviceFetcher(device);
        }
        return link.isWeft() && link.outlet.peerProcess() != 0 ? new MappedFetcher(link) : null;
    }

    /** Takes the key from an announcement's frame, and returns whether this side can read the data. */
    boolean note(Announcement announcement, long body, int length);

    /** Prepares a receive to read a message that has been noted. */
    default void aim(Operation receive, Announcement announcement) {}

    /** Lets go of a message that was noted and will not be read. */
    default void forget(Announcement announcement) {}

    /** Lets go of everything, once the link has ended. */
    default void close() {}
}
