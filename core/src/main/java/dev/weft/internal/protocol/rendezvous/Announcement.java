package dev.weft.internal.protocol.rendezvous;

import dev.weft.internal.session.Operation;
import org.jspecify.annotations.Nullable;

/** A message that a peer has announced, and that has been neither received nor declined. */
public final class Announcement {
    /** Who keeps the message for matching, and hears once how it ends, unless its link does first. */
    public interface Keeper {
        long length();

        /** Tells whether the user has taken the message out of matching. */
        boolean isClaimed();

        /** The message is gone, and the receive that was fetching it has been {@linkplain Operation#unmatch unmatched}. */
        void onWithdrawn(Operation receive);

        /** The message is gone in any other way, or can no longer be withdrawn. */
        void onForgotten();
    }

    long senderId;

    /** Whether the link's {@link Fetcher} can read it, at this address and with this key, and has not begun to. */
    boolean readable;

    long address;
    long key;

    /** Whether it was withdrawn while a device was reading it, which cannot be stopped. */
    boolean withdrawn;

    @Nullable
    Operation receive;

    @Nullable
    Keeper keeper;

    Announcement() {}

    public void keepIn(Keeper keeper) {
        this.keeper = keeper;
    }
}
