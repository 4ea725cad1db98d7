package dev.weft.internal.protocol.rendezvous;

import dev.weft.Status;
import dev.weft.internal.link.Link;
import dev.weft.internal.link.Operation;
import dev.weft.internal.link.Stage;
import dev.weft.internal.wire.AckFrame;
import dev.weft.internal.wire.AnnounceFrame;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.ReadyFrame;

/** Fetches or declines what a {@link RendezvousSender} has announced. */
public final class RendezvousReceiver {
    private RendezvousReceiver() {}

    /** Sees each announcement before its protocol does, and keeps what is needed to read the data. */
    public static void onAnnounce(Link link, long body, int length) {
        Fetcher fetcher = AnnounceFrame.address(body) == 0 ? null : Fetcher.of(link);
        if (fetcher != null) {
            // A frame that was refused comes again.
            fetcher.forget(AnnounceFrame.requestId(body));
            fetcher.note(body, length);
        }
    }

    /** Fetches an announced message into a receive's buffer. */
    public static void fetch(Link link, Operation receive, long senderId, long messageLength) {
        if (link.isEnded()) {
            receive.fail(link.status());
            return;
        }
        long wanted = receive.fit(messageLength);
        // Native UCX cannot be asked for just the start of a message.
        if (wanted == 0 || (wanted < messageLength && !link.isWeft())) {
            receive.overflow = messageLength;
            decline(link, senderId, messageLength, Status.OK);
            receive.complete();
            return;
        }
        receive.expected = wanted;
        receive.remoteId = senderId;
        if (link.fetcher instanceof Fetcher fetcher && fetcher.aim(receive)) {
            link.outlet.transfer(receive, fetcher);
        } else {
            ask(link, receive);
        }
    }

    /** Ends an announced send without fetching its data. */
    public static void decline(Link link, long senderId, long messageLength, Status status) {
        if (link.fetcher instanceof Fetcher fetcher) {
            fetcher.forget(senderId);
        }
        answer(link, senderId, messageLength, status);
    }

    public static void onEnded(Link link) {
        if (link.fetcher instanceof Fetcher fetcher) {
            fetcher.close();
        }
    }

    /** Has the sender send the data. */
    static void ask(Link link, Operation receive) {
        link.await(receive, Stage.FETCHING);
        long body = link.replies.begin(FrameId.READY, ReadyFrame.LENGTH);
        ReadyFrame.write(body, receive.remoteId, link.publish(receive), receive.expected);
        link.replies.commit();
    }

    /** Tells the sender that a receive has read its data. */
    static void acknowledge(Link link, Operation receive) {
        answer(link, receive.remoteId, receive.expected + receive.overflow, Status.OK);
    }

    private static void answer(Link link, long senderId, long messageLength, Status status) {
        if (!link.isEnded()) {
            long body = link.replies.begin(FrameId.ANNOUNCE_ACK, AckFrame.ANNOUNCE_LENGTH);
            AckFrame.write(body, senderId, status);
            AckFrame.writeLength(body, messageLength);
            link.replies.commit();
        }
    }
}
