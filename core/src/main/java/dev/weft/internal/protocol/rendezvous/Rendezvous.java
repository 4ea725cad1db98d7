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
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The exchange that tagged and active messages share.
 *
 * <pre>
 * taken      sender: ANNOUNCE    receiver: READY    sender: DATA, DATA, ...
 * read       sender: ANNOUNCE, with a key    receiver: its device reads, then ANNOUNCE_ACK
 * not taken  sender: ANNOUNCE    receiver: ANNOUNCE_ACK with the send's status
 * </pre>
 */
public final class Rendezvous {
    private static final Sender DATA = Rendezvous::sendData;
    private static final Sender READ = Rendezvous::read;
    private static final DeviceLink.Step PLACE = Rendezvous::onRead;

    private Rendezvous() {}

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
        Registration source = device == null ? null : readableSource(link, device, send, headerLength);
        int headerOffset = AnnounceFrame.HEADER + (source == null ? 0 : RemoteKey.length(source.key()));
        long body = link.outlet.reserve(FrameId.ANNOUNCE, headerOffset + headerLength);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        if (!send.payload.isUsable() || !Payload.readAll(header, body + headerOffset)) {
            return link.outlet.abandon(send);
        }
        AnnounceFrame.write(body, kind, word, link.remoteId, link.publish(send), send.payload.length());
        if (device != null && source != null) {
            long address = source.published(DeviceLink.addressAt(send.payload, 0));
            AnnounceFrame.writeSource(body, address, device.memory.domain().index(), source.key());
        }
        link.credit.spend(cost);
        link.outlet.commit(send);
        link.traffic.sentRendezvous++;
        link.await(send, Stage.ANNOUNCED);
        return Flow.DONE;
    }

    /** Returns the region that holds a whole message, if peers may read it and the frame has room for its key. */
    private static @Nullable Registration readableSource(
            Link link, DeviceLink device, Operation send, int headerLength) {
        if (!device.memory.stopsReadsAtClose()) {
            return null;
        }
        Registration source = device.registrationAt(send.payload, 0, send.payload.length());
        return source != null
                        && source.access().allows(Access.READ)
                        && AnnounceFrame.HEADER + RemoteKey.length(source.key()) + headerLength
                                <= link.outlet.frameLimit()
                ? source
                : null;
    }

    /** Sees each announcement before its protocol does, and keeps what the lane's device needs to read the data. */
    public static void onAnnounce(Link link, long body, int length) {
        DeviceLink device = AnnounceFrame.address(body) == 0 ? null : DeviceLink.of(link);
        if (device != null) {
            device.sources.note(body, length);
        }
    }

    /** Asks a Weft peer to forget an announced tagged message. Its answer, either way, ends the send. */
    public static void withdraw(Link link, Operation send) {
        send.stage = Stage.WITHDRAWN;
        WithdrawFrame.write(link.replies.begin(FrameId.WITHDRAW, WithdrawFrame.LENGTH), send.tag, link.publish(send));
        link.replies.commit();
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
        if (link.device instanceof DeviceLink device && device.sources.aim(receive, senderId)) {
            receive.remoteId = senderId;
            receive.sequence = 0;
            receive.subject = PLACE;
            link.outlet.transfer(receive, READ);
            return;
        }
        link.await(receive, Stage.FETCHING);
        ReadyFrame.write(link.replies.begin(FrameId.READY, ReadyFrame.LENGTH), senderId, link.publish(receive), wanted);
        link.replies.commit();
    }

    private static Flow read(Link link, Operation receive) {
        Flow flow = device(link).read(receive, receive.mask);
        if (flow == Flow.DONE) {
            device(link).memory.release(receive.mask);
            link.await(receive, Stage.FETCHING);
        }
        return flow;
    }

    private static void onRead(Link link, Operation receive, long data, int length) {
        if (receive.moved + length == receive.expected) {
            acknowledge(link, receive.remoteId, receive.expected + receive.overflow, Status.OK);
        }
        Fetches.onRead(link, receive, data, length);
    }

    private static DeviceLink device(Link link) {
        return (DeviceLink) Objects.requireNonNull(link.device);
    }

    /** Ends an announced send without fetching its data. */
    public static void decline(Link link, long senderId, long messageLength, Status status) {
        if (link.device instanceof DeviceLink device) {
            device.sources.forget(senderId);
        }
        acknowledge(link, senderId, messageLength, status);
    }

    private static void acknowledge(Link link, long senderId, long messageLength, Status status) {
        if (!link.isEnded()) {
            long body = link.replies.begin(FrameId.ANNOUNCE_ACK, AckFrame.ANNOUNCE_LENGTH);
            AckFrame.write(body, senderId, status);
            AckFrame.writeLength(body, messageLength);
            link.replies.commit();
        }
    }

    public static void onDeclined(Link link, long body, int length) {
        AckFrame.check(length);
        Status status = AckFrame.status(body);
        Operation send = announced(link, AckFrame.requestId(body));
        send.moved = status.isOk() ? send.payload.length() : 0;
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
        link.outlet.transfer(send, DATA);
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
