package dev.weft.internal.protocol.active;

import dev.weft.ActiveMessage;
import dev.weft.ActiveOptions;
import dev.weft.OperationKind;
import dev.weft.Status;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.protocol.rendezvous.RendezvousSender;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Operation;
import dev.weft.internal.session.Outlet;
import dev.weft.internal.session.Sender;
import dev.weft.internal.session.Stage;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.wire.ActiveFrame;
import dev.weft.internal.wire.AnnounceFrame;
import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.FrameId;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** Sends an active message in one frame, in fragments or by rendezvous. */
public final class ActiveSender implements Sender {
    private static final ActiveSender INSTANCE = new ActiveSender();
    private static final int BY_SIZE = 0;
    private static final int EAGER = 1;
    private static final int RENDEZVOUS = 2;

    /** The most that a frame needs beside a header. Only a lane to a native peer can be too narrow for both. */
    private static final int HEADER_OVERHEAD = Lane.SMALLEST_FRAME_LIMIT - ActiveMessage.MAX_HEADER_LENGTH;

    private ActiveSender() {}

    public static void checkId(int id) {
        if (id < 0 || id > ActiveFrame.LARGEST_ID) {
            throw new IllegalArgumentException("an active message's id is from 0 to 65535, not " + id);
        }
    }

    /** Throws for a caller's mistake, before a request is begun. */
    public static void check(int id, MemorySegment header, ActiveOptions options) {
        checkId(id);
        Objects.requireNonNull(options, "options");
        if (header.byteSize() > ActiveMessage.MAX_HEADER_LENGTH) {
            throw new IllegalArgumentException("a header has at most " + ActiveMessage.MAX_HEADER_LENGTH
                    + " bytes, not " + header.byteSize() + "; send the rest as data");
        }
    }

    /** Sends from one range of a segment, with a request that is {@linkplain Operation#idle idle}. */
    public static void send(
            Outlet outlet,
            Operation send,
            int id,
            MemorySegment header,
            MemorySegment data,
            long offset,
            long length,
            ActiveOptions options) {
        Link link = outlet.link;
        int headerLength = (int) header.byteSize();
        boolean reply = options.hasReply();
        long carried = length + headerLength + (reply ? ActiveFrame.REPLY_FOOTER : 0);
        if (outlet.isExpress(carried) && !options.isRendezvous()) {
            long body = outlet.lane().reserve(wholeFrameId(reply), ActiveFrame.HEADER + (int) carried);
            long start = body + ActiveFrame.HEADER;
            if (body != 0 && Payload.read(data, offset, start, length) && Payload.readAll(header, start + length)) {
                ActiveFrame.writeStart(body, ActiveFrame.word(id, reply, headerLength));
                if (reply) {
                    ActiveFrame.writeReplyFooter(start + length + headerLength, link.remoteId);
                }
                outlet.commitExpress(send, OperationKind.ACTIVE_SEND, 0, length);
                return;
            }
        }
        submit(link, send.begin(OperationKind.ACTIVE_SEND, link).with(data, offset, length), id, header, options);
    }

    private static int wholeFrameId(boolean reply) {
        return reply ? FrameId.ACTIVE_ONLY_REPLY : FrameId.ACTIVE_ONLY;
    }

    public static void submit(Link link, Operation send, int id, MemorySegment header, ActiveOptions options) {
        send.mask = ActiveFrame.word(id, options.hasReply(), (int) header.byteSize());
        send.variant = options.isRendezvous() ? RENDEZVOUS : options.isEager() ? EAGER : BY_SIZE;
        send.subject = header;
        link.outlet.submit(send, INSTANCE);
    }

    @Override
    public Flow advance(Link link, Operation send) {
        return send.stage == Stage.UNSENT
                ? sendFirst(link, send, (MemorySegment) Objects.requireNonNull(send.subject))
                : sendMiddle(link, send);
    }

    private static Flow sendFirst(Link link, Operation send, MemorySegment header) {
        Outlet outlet = link.outlet;
        if (header.byteSize() > outlet.frameLimit() - HEADER_OVERHEAD) {
            send.fail(Status.LIMIT_EXCEEDED.withDetail("the header does not fit in UCX_TCP_TX_SEG_SIZE"));
            return Flow.DONE;
        }
        long word = send.mask;
        long length = send.payload.length();
        if (send.variant == BY_SIZE ? length >= outlet.rendezvousThreshold() : send.variant == RENDEZVOUS) {
            return RendezvousSender.announce(link, send, AnnounceFrame.ACTIVE, word, header);
        }
        boolean reply = ActiveFrame.wantsReply(word);
        int headerLength = (int) ActiveFrame.headerLength(word);
        long frameLength = ActiveFrame.HEADER + length + headerLength + (reply ? ActiveFrame.REPLY_FOOTER : 0);
        // Fragments are copied once more to be joined, so one frame is used for as long as it can be.
        if (frameLength > outlet.frameLimit()) {
            return sendFirstFragment(link, send, header);
        }
        // It takes no credit, because the receiver hands it to its handler and holds nothing.
        long body = outlet.reserve(wholeFrameId(reply), (int) frameLength);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        if (!fill(body, send, length, header)) {
            return outlet.abandon(send);
        }
        if (reply) {
            ActiveFrame.writeReplyFooter(body + frameLength - ActiveFrame.REPLY_FOOTER, link.remoteId);
        }
        link.traffic.sentEager++;
        return commit(link, send, (int) length);
    }

    private static Flow sendFirstFragment(Link link, Operation send, MemorySegment header) {
        long length = send.payload.length();
        long cost = CreditFrame.cost(length + header.byteSize());
        if (!link.credit.allowsEager(cost)) {
            return RendezvousSender.announce(link, send, AnnounceFrame.ACTIVE, send.mask, header);
        }
        int around = ActiveFrame.HEADER + (int) header.byteSize() + ActiveFrame.FIRST_FOOTER;
        int count = Math.max(0, link.outlet.fragmentLength() - around);
        long body = link.credit.secureEager(cost) ? link.outlet.reserve(FrameId.ACTIVE_FIRST, around + count) : 0;
        if (body == 0) {
            return Flow.BLOCKED;
        }
        if (!send.payload.isUsable() || !fill(body, send, count, header)) {
            return link.outlet.abandon(send);
        }
        send.sequence = link.hub.nextMessageId();
        long footer = body + around + count - ActiveFrame.FIRST_FOOTER;
        ActiveFrame.writeFirstFooter(footer, send.sequence, link.remoteId, length);
        link.credit.spend(cost);
        link.traffic.sentFragmented++;
        return commit(link, send, count);
    }

    /** Writes the word, the first bytes of the data, and the header. Returns false if a buffer is unusable. */
    private static boolean fill(long body, Operation send, long count, MemorySegment header) {
        long data = body + ActiveFrame.HEADER;
        ActiveFrame.writeStart(body, send.mask);
        return send.payload.read(0, data, count) && send.payload.readHeader(header, data + count);
    }

    private static Flow sendMiddle(Link link, Operation send) {
        int around = ActiveFrame.HEADER + ActiveFrame.MIDDLE_FOOTER;
        int count = (int) Math.min(send.payload.length() - send.moved, link.outlet.fragmentLength() - around);
        long body = link.outlet.reserve(FrameId.ACTIVE_MIDDLE, around + count);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        if (!send.payload.read(send.moved, body + ActiveFrame.HEADER, count)) {
            return link.outlet.abandon(send);
        }
        ActiveFrame.writeStart(body, send.moved);
        ActiveFrame.writeMiddleFooter(body + ActiveFrame.HEADER + count, send.sequence, link.remoteId);
        return commit(link, send, count);
    }

    private static Flow commit(Link link, Operation send, int count) {
        link.outlet.commit(send);
        link.traffic.bytesSent += count;
        send.moved += count;
        return send.moved < send.payload.length() ? Flow.MORE : link.outlet.finish(send);
    }
}
