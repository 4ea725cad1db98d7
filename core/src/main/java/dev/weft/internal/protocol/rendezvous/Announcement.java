package dev.weft.internal.protocol.rendezvous;

import dev.weft.internal.bulk.BulkPath;
import org.jspecify.annotations.Nullable;

/** A message that a peer has announced, and that has been neither received nor declined. */
public final class Announcement {
    /** What keeps the message for matching. It hears once how the announcement ends, unless the session ends first. */
    public interface Holder {
        long length();

        /** Tells whether the user has taken the message out of matching. */
        boolean isClaimed();

        /** The sender has withdrawn the message while it was being fetched. Its receive is free again, and not complete. */
        void onWithdrawn();

        /** It has ended in any other way: the message was received, declined, or withdrawn before it had matched. */
        void onAnnouncementEnded();
    }

    long senderId;

    /** Where the data is in the sender's memory. */
    long address;

    /** The session's {@link BulkPath}'s key for that, until a fetch takes it over. Without one the data is asked for. */
    long key;

    /** Whether it was withdrawn while a device was reading it, which cannot be stopped. */
    boolean withdrawn;

    @Nullable
    MessageReceive receive;

    @Nullable
    Holder holder;

    Announcement() {}

    public void setHolder(Holder holder) {
        this.holder = holder;
    }
}
