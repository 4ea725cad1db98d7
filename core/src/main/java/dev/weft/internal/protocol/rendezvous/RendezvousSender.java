package dev.weft.internal.protocol.rendezvous;

import dev.weft.Access;
import dev.weft.Status;
import dev.weft.internal.link.Flow;
import dev.weft.internal.link.Link;
import dev.weft.internal.link.Operation;
import dev.weft.internal.link.Outlet;
import dev.weft.internal.link.Payload;
import dev.weft.internal.link.Sender;
import dev.weft.internal.link.Stage;
import dev.weft.internal.transport.Registration;
import dev.weft.internal.wire.AckFrame;
import dev.weft.internal.wire.AnnounceFrame;
import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.DataFrame;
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
 */
public final class RendezvousSender {
    private static final Sender DATA = RendezvousSender::sendData;

    /** The variant of an announced send whose receiver was given its region's key. */
    private static final int FROM_SHARED_REGION = 1;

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
        if (!link.credit.secure(cost, false)) {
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
        if (!send.payload.isUsable() || !Payload.readAll(header, body + headerOffset)) {
            return link.outlet.abandon(send);
        }
        AnnounceFrame.write(body, kind, word, link.remoteId, link.publish(send), send.payload.length());
        send.variant = source != null && device == null ? FROM_SHARED_REGION : 0;
        if (source != null) {
            long address = source.published(DeviceLink.addressAt(send.payload, 0));
            if (device == null) {
                AnnounceFrame.writeSource(body, address, source.key());
            } else {
                AnnounceFrame.writeSource(body, address, device.memory.domain().index(), source.key());
            }
        }
        link.credit.spend(cost);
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

    /** Asks a Weft peer to forget an announced tagged message. Its answer, either way, ends the send. */
    public static void withdraw(Link link, Operation send) {
        send.stage = Stage.WITHDRAWN;
        WithdrawFrame.write(link.replies.begin(FrameId.WITHDRAW, WithdrawFrame.LENGTH), send.tag, link.publish(send));
        link.replies.commit();
    }

    public static void onAcknowledged(Link link, long body, int length) {
        AckFrame.check(length);
        Status status = AckFrame.status(body);
        Operation send = announced(link, AckFrame.requestId(body));
        send.moved = status.isOk() ? send.payload.length() : 0;
        // Whether the peer read such a message or dropped it, this side cannot tell.
        link.traffic.bytesSent += send.variant == FROM_SHARED_REGION ? send.moved : 0;
        send.fail(status);
    }

    public static void onReady(Link link, long body, int length) {
        ReadyFrame.check(body, length);
        Operation send = announced(link, ReadyFrame.senderId(body));
        long whole = send.payload.length();
        long asked = ReadyFrame.length(body);
        if (asked > whole || (asked != 0 && asked < whole && !link.isWeft())) {
            throw new MalformedException("the peer asks for " + asked + " bytes of a message of " + whole);
        }
        send.expected = asked == 0 ? whole : asked;
        send.remoteId = ReadyFrame.receiverId(body);
        link.forget(send);
        if (send.variant == FROM_SHARED_REGION && sharedSource(link, send.payload) == null) {
            // A closed region would read as zeroes.
            Fetches.refuse(link, send.remoteId, Status.INVALID_BUFFER);
            send.fail(Status.INVALID_BUFFER.withDetail("its region was closed"));
        } else {
            link.outlet.transfer(send, DATA);
        }
    }

    private static Operation announced(Link link, long requestId) {
        Operation send = link.find(requestId);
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
            return outlet.finish(send);
        }
        if (send.moved < send.expected) {
            return Flow.MORE;
        }
        send.moved = send.payload.length();
        return outlet.finish(send);
    }
}
