package dev.weft.internal.protocol.rendezvous;

import dev.weft.Status;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Operation;
import dev.weft.internal.session.Stage;
import dev.weft.internal.wire.AckFrame;
import dev.weft.internal.wire.AnnounceFrame;
import dev.weft.internal.wire.ConfirmFrame;
import dev.weft.internal.wire.Feature;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.MalformedException;
import dev.weft.internal.wire.ReadyFrame;
import dev.weft.internal.wire.WithdrawFrame;
import org.jspecify.annotations.Nullable;

/** Fetches or declines what a {@link RendezvousSender} has announced. */
public final class RendezvousReceiver {
    /** How a receive ends if its message is withdrawn, and it cannot wait for another. */
    public static final Status WITHDRAWN = Status.CANCELLED.withDetail("the sender withdrew the message");

    private static final Status SOURCE_GONE = Status.INVALID_BUFFER.withDetail("at the peer");

    /** The variant of a receive whose sender has to be told that it has the message, since it sends no data. */
    private static final int OWES_ACK = 1;

    private RendezvousReceiver() {}

    /** Records an ANNOUNCE frame before its protocol sees it, with what is needed to read the data. */
    public static Announcement onAnnounce(Link link, long body, int length) {
        Announcement announcement = record(link, AnnounceFrame.requestId(body));
        announcement.address = AnnounceFrame.address(body);
        Fetcher fetcher =
                announcement.address == 0 ? null : Announcements.of(link).fetcher();
        announcement.readable = fetcher != null && fetcher.note(announcement, body, length);
        return announcement;
    }

    /** Records a message whose data has to be asked for. */
    public static Announcement record(Link link, long senderId) {
        return Announcements.of(link).add(senderId);
    }

    public static boolean isAnnounced(Link link, long senderId) {
        return Announcements.find(link, senderId) != null;
    }

    /** Drops the record of a message, if there is one, and lets its keeper go. */
    public static void forget(Link link, long senderId) {
        Announcement announcement = Announcements.find(link, senderId);
        if (announcement != null) {
            Announcement.Keeper keeper = announcement.keeper;
            Announcements.of(link).remove(announcement);
            if (keeper != null) {
                keeper.onForgotten();
            }
        }
    }

    /**
     * Fetches an announced message into a receive's buffer.
     * <p>Its {@link Announcement.Keeper}, if it has one, hears how that ends, perhaps before this returns.
     */
    public static void fetch(Link link, Operation receive, long senderId, long messageLength) {
        Announcement announcement = Announcements.find(link, senderId);
        if (announcement == null) {
            receive.fail(link.isEnded() ? link.status() : WITHDRAWN);
            return;
        }
        receive.expected = receive.fit(messageLength);
        receive.remoteId = senderId;
        receive.variant = OWES_ACK;
        // Native UCX cannot be asked for just the start of a message. Discarding one never waits for its sender.
        if (receive.overflow > 0 && (receive.expected == 0 || !link.isWeft())) {
            receive.overflow = messageLength;
            decline(link, senderId, messageLength, Status.OK);
            receive.complete();
            return;
        }
        announcement.receive = receive;
        Fetcher fetcher = announcement.readable && messageLength > 0
                ? Announcements.of(link).fetcher()
                : null;
        if (fetcher != null) {
            announcement.readable = false;
            receive.remoteAddress = announcement.address;
            fetcher.aim(receive, announcement);
        }
        if (!link.has(Feature.WITHDRAWAL)) {
            // Native UCX may use the id again before its data has all arrived.
            forget(link, senderId);
        }
        if (messageLength == 0) {
            onFetched(link, receive);
        } else if (fetcher != null) {
            link.outlet.transfer(receive, fetcher);
        } else {
            ask(link, receive);
        }
    }

    /** Ends an announced send without fetching its data. */
    public static void decline(Link link, long senderId, long messageLength, Status status) {
        if (isAnnounced(link, senderId)) {
            forget(link, senderId);
            answer(link, senderId, messageLength, status);
        }
    }

    public static void onWithdraw(Link link, long body, int length) {
        Announcement announcement = Announcements.find(link, WithdrawFrame.readRequestId(body, length));
        if (announcement == null) {
            return;
        }
        Operation receive = announcement.receive;
        if (receive == null) {
            withdrawUnmatched(link, announcement);
        } else if (receive.subject instanceof DeviceFetcher && receive.stage != Stage.CONFIRMING) {
            announcement.withdrawn = true;
        } else {
            withdrawMatched(link, announcement, receive);
        }
    }

    private static void withdrawUnmatched(Link link, Announcement announcement) {
        if (link.has(Feature.WITHDRAWAL)) {
            forget(link, announcement.senderId);
        } else if (announcement.keeper != null && !announcement.keeper.isClaimed()) {
            decline(link, announcement.senderId, announcement.keeper.length(), Status.CANCELLED);
        }
    }

    private static void withdrawMatched(Link link, Announcement announcement, Operation receive) {
        receive.unmatch();
        Announcement.Keeper keeper = announcement.keeper;
        Announcements.of(link).remove(announcement);
        if (keeper != null) {
            keeper.onWithdrawn(receive);
        } else {
            receive.fail(WITHDRAWN);
        }
    }

    public static void onConfirm(Link link, long body, int length) {
        Announcement announcement = Announcements.find(link, ConfirmFrame.readRequestId(body, length));
        // The sender cannot tell a message that was dropped from one that was read, and confirms both.
        if (announcement != null) {
            Operation receive = announcement.receive;
            if (receive == null || receive.stage != Stage.CONFIRMING) {
                throw new MalformedException("the peer confirms a message that has not been read");
            }
            finish(link, receive, ConfirmFrame.isIntact(body) ? receive.outcome() : SOURCE_GONE);
        }
    }

    public static void onEnded(Link link) {
        Announcements.close(link);
    }

    /** Has the sender send the data. */
    static void ask(Link link, Operation receive) {
        receive.variant = 0;
        link.await(receive, Stage.FETCHING);
        long body = link.replies.begin(FrameId.READY, ReadyFrame.LENGTH);
        ReadyFrame.write(body, receive.remoteId, link.publish(receive), receive.expected);
        link.replies.commit();
    }

    /** Goes on with a receive whose last byte has been placed. */
    static void onFetched(Link link, Operation receive) {
        if (receive.variant == OWES_ACK) {
            Announcement announcement = recordOf(link, receive);
            if (announcement != null && announcement.withdrawn) {
                withdrawMatched(link, announcement, receive);
                return;
            }
            answer(link, receive.remoteId, receive.expected + receive.overflow, Status.OK);
            if (announcement != null) {
                link.await(receive, Stage.CONFIRMING);
                return;
            }
        }
        finish(link, receive, receive.outcome());
    }

    static void finish(Link link, Operation receive, Status outcome) {
        if (recordOf(link, receive) != null) {
            forget(link, receive.remoteId);
        }
        if (outcome == receive.outcome()) {
            receive.complete();
        } else {
            receive.fail(outcome);
        }
    }

    /** Returns the record of a receive's message, which lasts only if its sender can still withdraw it. */
    private static @Nullable Announcement recordOf(Link link, Operation receive) {
        Announcement announcement = Announcements.find(link, receive.remoteId);
        return announcement != null && announcement.receive == receive ? announcement : null;
    }

    private static void answer(Link link, long senderId, long messageLength, Status status) {
        long body = link.replies.begin(FrameId.ANNOUNCE_ACK, AckFrame.ANNOUNCE_LENGTH);
        AckFrame.write(body, senderId, status);
        AckFrame.writeLength(body, messageLength);
        link.replies.commit();
    }
}
