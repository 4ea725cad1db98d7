package dev.weft.internal.protocol.rendezvous;

import dev.weft.internal.link.Link;
import dev.weft.internal.link.Operation;
import dev.weft.internal.link.Sender;
import org.jspecify.annotations.Nullable;

/** One link's way to read announced messages from their sender's memory. It advances the receives that it has aimed. */
interface Fetcher extends Sender {
    /** Returns null if the link has no such way. */
    static @Nullable Fetcher of(Link link) {
        if (link.fetcher == null) {
            DeviceLink device = DeviceLink.of(link);
            if (device != null) {
                link.fetcher = new DeviceFetcher(device, link.hub.random.nextLong());
            } else if (link.isWeft() && link.outlet.peerProcess() != 0) {
                link.fetcher = new MappedFetcher(link);
            }
        }
        return (Fetcher) link.fetcher;
    }

    /** Keeps where an announcement says that its data is, if this side can read there. */
    void note(long body, int length);

    /** Prepares a receive to read the message with its {@code remoteId}, or returns false if it must be asked for. */
    boolean aim(Operation receive);

    void forget(long senderId);

    /** Lets go of everything, once the link has ended. */
    default void close() {}
}
