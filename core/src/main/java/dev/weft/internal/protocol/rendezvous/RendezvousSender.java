package dev.weft.internal.protocol.rendezvous;

import dev.weft.Access;
import dev.weft.OperationKind;
import dev.weft.Status;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.memory.Registration;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Operation;
import dev.weft.internal.session.Outlet;
import dev.weft.internal.session.Sender;
import dev.weft.internal.session.Stage;
import dev.weft.internal.transport.ZeroCopy;
import dev.weft.internal.wire.AckFrame;
import dev.weft.internal.wire.AnnounceFrame;
import dev.weft.internal.wire.ConfirmFrame;
import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.DataFrame;
import dev.weft.internal.wire.Feature;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.MalformedException;
import dev.weft.internal.wire.ReadyFrame;
import dev.weft.internal.wire.RemoteKey;
import dev.weft.internal.wire.WithdrawFrame;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The sender's half of the exchange that tagged and active messages share.
 *
 * <pre>
 * taken      sender: ANNOUNCE    receiver: READY    sender: DATA, DATA, ...
 * read       sender: ANNOUNCE, with a key    receiver: its device or processor reads, then ANNOUNCE_ACK
 * not taken  sender: ANNOUNCE    receiver: ANNOUNCE_ACK with the send's status
 * </pre>
 *
 * With {@link Feature#WITHDRAWAL} the sender has the last word: a receive succeeds only with the last DATA, or with the
 * READ_CONFIRM that answers its ANNOUNCE_ACK. Until that has been sent, the sender can withdraw the message on its own.
 */
public final class RendezvousSender {
    private static final Sender DATA = RendezvousSender::sendData;

    private static final Sender CONFIRMATION = RendezvousSender::sendConfirmation;

    // The variants of an announced send. They leave 1 to the synchronous send that it may have been until then.
    private static final int ASKED_FOR = 2;
    private static final int FROM_SHARED_REGION = 3;
    private static final int FROM_PINNED_REGION = 4;

    private RendezvousSender() {}

    /**
     * Announces a message.
     *
     * @param word the tag, or the active message's word
     * @param header the active message's header, or an empty segment
     */
    public static Flow announce(Link link, Operation send, int kind, long word, MemorySegment header) {
        int headerLength = (int) header.byteSize();
        long cost = CreditFrame.cost(headerLength);
        if (!link.credit.secure(cost)) {
            return Flow.BLOCKED;
        }
        DeviceLink device = DeviceLink.of(link);
        Registration source = device == null ? sharedSource(link, send.payload) : pinnedSource(device, send.payload);
        int keyLength = source == null ? 0 : device == null ? source.key().length : RemoteKey.length(source.key());
        if (AnnounceFrame.HEADER + keyLength + headerLength > link.outlet.frameLimit()) {
            source = null;
            keyLength = 0;
        }
        int headerOffset = AnnounceFrame.HEADER + keyLength;
        long body = link.outlet.reserve(FrameId.ANNOUNCE, headerOffset + headerLength);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        if (!send.payload.isUsable() || !send.payload.readHeader(header, body + headerOffset)) {
            return link.outlet.abandon(send);
        }
        AnnounceFrame.write(body, kind, word, link.remoteId, link.publish(send), send.payload.length());
        send.variant = source == null ? 0 : device == null ? FROM_SHARED_REGION : FROM_PINNED_REGION;
        if (source != null) {
            long address = source.published(DeviceLink.addressAt(send.payload, 0));
            if (device == null) {
                AnnounceFrame.writeSource(body, address, source.key());
            } else {
                AnnounceFrame.writeSource(body, address, device.memory.domain().index(), source.key());
            }
        }
        link.credit.spend(cost);
        link.credit.onAnnounced();
        link.outlet.commit(send);
        link.traffic.sentRendezvous++;
        link.await(send, Stage.ANNOUNCED);
        return Flow.DONE;
    }

    /** Returns the region that holds a whole message, if the lane's device lets the peer read it. */
    private static @Nullable Registration pinnedSource(DeviceLink device, Payload payload) {
        Registration source =
                device.memory.stopsReadsAtClose() ? device.registrationAt(payload, 0, payload.length()) : null;
        return source != null && source.access().allows(Access.READ) ? source : null;
    }

    /** Returns the region that holds a whole message, if the peer can map it. */
    private static @Nullable Registration sharedSource(Link link, Payload payload) {
        long length = payload.length();
        return link.outlet.peerProcess() != 0 && link.isWeft() && length > 0 && payload.nativeRun(0) >= length
                ? link.hub.sharedRegions.find(DeviceLink.addressAt(payload, 0), length)
                : null;
    }

    /** Cancels a send that has been announced, if its peer allows that and its last frame has not been sent. */
    public static void cancel(Link link, Operation send) {
        boolean announced = send.stage == Stage.ANNOUNCED;
        if (link.has(Feature.WITHDRAWAL)) {
            boolean partlySent = send.stage == Stage.RUNNING && send.variant == ASKED_FOR;
            if (partlySent) {
                if (link.outlet.lane().zeroCopy() instanceof ZeroCopy zero) {
                    zero.detachPayload();
                }
            }
            if (announced || partlySent) {
                withdraw(link, send);
            }
        } else if (announced && link.isWeft() && send.kind() == OperationKind.SEND) {
            // The peer's answer, either way, ends the send.
            send.stage = Stage.WITHDRAWN;
            sendWithdrawal(link, send);
        }
    }

    /** Ends a send of which the peer has heard, so that it is never received. */
    public static void withdraw(Link link, Operation send) {
        sendWithdrawal(link, send);
        link.hasWithdrawn = true;
        send.moved = 0;
        send.fail(Status.CANCELLED);
        link.outlet.wake();
    }

    private static void sendWithdrawal(Link link, Operation send) {
        WithdrawFrame.write(link.replies.begin(FrameId.WITHDRAW, WithdrawFrame.LENGTH), send.tag, link.publish(send));
        link.replies.commit();
    }

    public static void onAcknowledged(Link link, long body, int length) {
        AckFrame.check(length);
        Status status = AckFrame.status(body);
        Operation send = announced(link, AckFrame.requestId(body));
        if (send == null) {
            return;
        }
        send.moved = status.isOk() ? send.payload.length() : 0;
        // Whether the peer read such a message or dropped it, this side cannot tell.
        link.traffic.bytesSent += send.variant == FROM_SHARED_REGION ? send.moved : 0;
        boolean mayHaveBeenRead = send.variant >= FROM_SHARED_REGION || send.payload.length() == 0;
        if (status.isOk() && mayHaveBeenRead && link.has(Feature.WITHDRAWAL)) {
            link.outlet.transfer(send, CONFIRMATION);
        } else {
            send.fail(status);
        }
    }

    private static Flow sendConfirmation(Link link, Operation send) {
        long body = link.outlet.reserve(FrameId.READ_CONFIRM, ConfirmFrame.LENGTH);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        boolean intact = send.payload.length() == 0 || send.payload.isUsable();
        ConfirmFrame.write(body, link.publish(send), intact);
        link.outlet.commit(send);
        if (!intact) {
            send.moved = 0;
            send.spoil(Payload.UNUSABLE);
        }
        return link.outlet.finish(send);
    }

    public static void onReady(Link link, long body, int length) {
        ReadyFrame.check(body, length);
        Operation send = announced(link, ReadyFrame.senderId(body));
        if (send == null) {
            return;
        }
        long whole = send.payload.length();
        long asked = ReadyFrame.length(body);
        if (asked > whole || (asked != 0 && asked < whole && !link.isWeft())) {
            throw new MalformedException("the peer asks for " + asked + " bytes of a message of " + whole);
        }
        send.expected = asked == 0 ? whole : asked;
        send.remoteId = ReadyFrame.receiverId(body);
        send.variant = ASKED_FOR;
        link.outlet.transfer(send, DATA);
    }

    /** Returns null for an answer that has crossed its send's withdrawal. */
    private static @Nullable Operation announced(Link link, long requestId) {
        Operation send = link.find(requestId);
        if (send == null && link.hasWithdrawn) {
            return null;
        }
        if (send == null || (send.stage != Stage.ANNOUNCED && send.stage != Stage.WITHDRAWN)) {
            throw Link.unexpectedAnswer(requestId);
        }
        return send;
    }

    private static Flow sendData(Link link, Operation send) {
        Outlet outlet = link.outlet;
        long body = outlet.pieces.reserve(send, FrameId.DATA, DataFrame.HEADER, 0, send.expected - send.moved);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        DataFrame.write(body, send.remoteId, send.moved);
        if (!outlet.pieces.commit(send)) {
            if (!link.isWeft()) {
                return outlet.abandon(send);
            }
            Fetches.refuse(link, send.remoteId, Status.INVALID_BUFFER);
            send.spoil(Payload.UNUSABLE);
            send.variant = 0;
            return outlet.finish(send);
        }
        if (send.moved < send.expected) {
            return Flow.MORE;
        }
        send.moved = send.payload.length();
        send.variant = 0;
        return outlet.finish(send);
    }
}
