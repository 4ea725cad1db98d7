package dev.weft.internal.protocol.rendezvous;

import dev.weft.Status;
import dev.weft.internal.bulk.BulkPath;
import dev.weft.internal.bulk.BulkPaths;
import dev.weft.internal.session.Session;
import dev.weft.internal.session.SessionMap;
import dev.weft.internal.util.LongMap;
import dev.weft.internal.util.ObjectPool;
import dev.weft.internal.wire.AckFrame;
import dev.weft.internal.wire.AnnounceFrame;
import dev.weft.internal.wire.ConfirmFrame;
import dev.weft.internal.wire.Feature;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.MalformedException;
import dev.weft.internal.wire.WithdrawFrame;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Keeps what peers have announced, and fetches or declines it. {@link MessageSend} shows the exchange. */
public final class RendezvousReceiver {
    /** How a receive ends if its message is withdrawn, and it cannot wait for another. */
    public static final Status WITHDRAWN = Status.CANCELLED.withDetail("the sender withdrew the message");

    private static final Status SOURCE_GONE = Status.INVALID_BUFFER.withDetail("at the peer");

    private final BulkPaths paths;

    /** Each peer's announcements, by the ids of its sends. */
    private final SessionMap<LongMap<Announcement>> announcements = new SessionMap<>();

    private final ObjectPool<Announcement> pool = new ObjectPool<>(Announcement::new);

    public RendezvousReceiver(BulkPaths paths) {
        this.paths = paths;
    }

    /** Records an ANNOUNCE frame, before the tag or active message protocol sees it. */
    public Announcement onAnnounce(Session session, long body, int length) {
        Announcement announcement = add(session, AnnounceFrame.requestId(body));
        announcement.address = AnnounceFrame.address(body);
        if (announcement.address != 0) {
            announcement.key = paths.of(session).open(body, length);
        }
        return announcement;
    }

    /** Records a message whose data has to be asked for. */
    public Announcement add(Session session, long senderId) {
        LongMap<Announcement> bySenderId = announcements.get(session);
        if (bySenderId == null) {
            bySenderId = announcements.put(session, new LongMap<>(session.worker.random.nextLong()));
        }
        if (bySenderId.get(senderId) != null) {
            throw new MalformedException("request 0x" + Long.toHexString(senderId) + " was announced twice");
        }
        Announcement announcement = pool.take();
        announcement.senderId = senderId;
        announcement.key = BulkPath.NO_KEY;
        announcement.withdrawn = false;
        bySenderId.put(senderId, announcement);
        return announcement;
    }

    public boolean isAnnounced(Session session, long senderId) {
        return find(session, senderId) != null;
    }

    /** Fetches an announced message. Its {@link Announcement.Holder} hears how that ends, perhaps before this returns. */
    public void fetch(Session session, MessageReceive receive, long senderId, long messageLength) {
        Announcement announcement = find(session, senderId);
        if (announcement == null) {
            receive.fail(session.isEnded() ? session.status() : WITHDRAWN);
            return;
        }
        boolean truncated = receive.match(senderId, messageLength) > 0;
        // Native UCX cannot be asked for just the start of a message. And an empty buffer need not wait for the sender.
        if (truncated && (receive.expected() == 0 || !session.isWeft())) {
            decline(session, senderId, messageLength, Status.OK);
            receive.completeWithoutData(messageLength);
            return;
        }
        announcement.receive = receive;
        if (announcement.key != BulkPath.NO_KEY && messageLength > 0) {
            receive.setSource(paths.of(session), announcement.address, announcement.key);
            announcement.key = BulkPath.NO_KEY;
        }
        if (!session.has(Feature.WITHDRAWAL)) {
            // Native UCX may use the id again before all its data has arrived.
            forget(session, senderId);
        }
        if (messageLength == 0) {
            onFetched(session, receive);
        } else {
            receive.path().start(session, receive);
        }
    }

    /** Ends an announced send without fetching its data. */
    public void decline(Session session, long senderId, long messageLength, Status status) {
        if (isAnnounced(session, senderId)) {
            forget(session, senderId);
            acknowledge(session, senderId, messageLength, status);
        }
    }

    void onFetched(Session session, MessageReceive receive) {
        // After a direct read or an empty message the sender has had no READY, and so needs an ANNOUNCE_ACK.
        if (receive.path().readsSenderMemory() || receive.messageLength() == 0) {
            Announcement announcement = announcementOf(session, receive);
            if (announcement != null && announcement.withdrawn) {
                withdrawMatched(session, announcement, receive);
                return;
            }
            Status outcome = receive.wasRefused() ? Status.REGION_CLOSED : Status.OK;
            acknowledge(session, receive.senderId(), receive.messageLength(), outcome);
            if (announcement != null && outcome.isOk()) {
                receive.confirming = true;
                session.operations.await(receive);
                return;
            }
        }
        forgetMessageOf(session, receive);
        receive.complete();
    }

    public void onConfirm(Session session, long body, int length) {
        Announcement announcement = find(session, ConfirmFrame.readRequestId(body, length));
        // The sender cannot tell a message that was declined from one that was read, and confirms both.
        if (announcement == null) {
            return;
        }
        MessageReceive receive = announcement.receive;
        if (receive == null || !receive.confirming) {
            throw new MalformedException("the peer confirms a message that has not been read");
        }
        forgetMessageOf(session, receive);
        if (ConfirmFrame.isIntact(body)) {
            receive.complete();
        } else {
            receive.fail(SOURCE_GONE);
        }
    }

    public void onWithdraw(Session session, long body, int length) {
        Announcement announcement = find(session, WithdrawFrame.readRequestId(body, length));
        if (announcement == null) {
            return;
        }
        MessageReceive receive = announcement.receive;
        if (receive == null) {
            withdrawUnmatched(session, announcement);
        } else if (receive.confirming || receive.path().isInterruptible()) {
            withdrawMatched(session, announcement, receive);
        } else {
            announcement.withdrawn = true;
        }
    }

    private void withdrawUnmatched(Session session, Announcement announcement) {
        if (session.has(Feature.WITHDRAWAL)) {
            forget(session, announcement.senderId);
        } else if (announcement.holder != null && !announcement.holder.isClaimed()) {
            decline(session, announcement.senderId, announcement.holder.length(), Status.CANCELLED);
        }
    }

    private void withdrawMatched(Session session, Announcement announcement, MessageReceive receive) {
        receive.unmatch();
        Announcement.Holder holder = announcement.holder;
        remove(session, announcement);
        if (holder != null) {
            holder.onWithdrawn();
        } else {
            receive.fail(WITHDRAWN);
        }
    }

    /** Drops an announcement, if it is still here, and tells its holder. */
    public void forget(Session session, long senderId) {
        Announcement announcement = find(session, senderId);
        if (announcement != null) {
            Announcement.Holder holder = announcement.holder;
            remove(session, announcement);
            if (holder != null) {
                holder.onAnnouncementEnded();
            }
        }
    }

    void forgetMessageOf(Session session, MessageReceive receive) {
        if (announcementOf(session, receive) != null) {
            forget(session, receive.senderId());
        }
    }

    public void onEnded(Session session) {
        announcements.remove(session);
    }

    private @Nullable Announcement find(Session session, long senderId) {
        LongMap<Announcement> bySenderId = announcements.get(session);
        return bySenderId == null ? null : bySenderId.get(senderId);
    }

    /** Returns the announcement of a receive's message, which is kept only while its sender can still withdraw it. */
    private @Nullable Announcement announcementOf(Session session, MessageReceive receive) {
        Announcement announcement = find(session, receive.senderId());
        return announcement != null && announcement.receive == receive ? announcement : null;
    }

    private void remove(Session session, Announcement announcement) {
        if (announcement.key != BulkPath.NO_KEY) {
            paths.of(session).release(announcement.key);
        }
        Objects.requireNonNull(announcements.get(session)).remove(announcement.senderId);
        announcement.receive = null;
        announcement.holder = null;
        pool.give(announcement);
    }

    private static void acknowledge(Session session, long senderId, long messageLength, Status status) {
        long body = session.priorityFrames.begin(FrameId.ANNOUNCE_ACK, AckFrame.ANNOUNCE_LENGTH);
        AckFrame.write(body, senderId, status);
        AckFrame.writeLength(body, messageLength);
        session.priorityFrames.commit();
    }
}
