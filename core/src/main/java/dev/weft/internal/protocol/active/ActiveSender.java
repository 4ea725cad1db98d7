package dev.weft.internal.protocol.active;

import dev.weft.ActiveMessage;
import dev.weft.ActiveOptions;
import dev.weft.OperationKind;
import dev.weft.SegmentList;
import dev.weft.internal.bulk.BulkPaths;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.session.SendQueue;
import dev.weft.internal.session.Session;
import dev.weft.internal.wire.ActiveFrame;
import dev.weft.internal.wire.FrameId;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** Starts one worker's active message sends. */
public final class ActiveSender {
    private final BulkPaths paths;

    public ActiveSender(BulkPaths paths) {
        this.paths = paths;
    }

    static void checkId(int id) {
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

    /** Sends from one range of a segment. A short message is copied from the arguments into the lane, and needs no state. */
    public void send(
            SendQueue sendQueue,
            DefaultRequest request,
            int id,
            MemorySegment header,
            MemorySegment data,
            long offset,
            long length,
            ActiveOptions options) {
        long word = ActiveFrame.word(id, options.hasReply(), (int) header.byteSize());
        long frameLength = wholeLength(word, length);
        if (sendQueue.canSendShort(frameLength - ActiveFrame.HEADER) && !options.isRendezvous()) {
            long body = sendQueue.lane().reserve(wholeFrameId(word), (int) frameLength);
            long start = body + ActiveFrame.HEADER;
            if (body != 0 && Payload.read(data, offset, start, length) && Payload.readAll(header, start + length)) {
                writeWhole(sendQueue.session, body, word, frameLength);
                sendQueue.commitShort(request, OperationKind.ACTIVE_SEND, 0, length);
                return;
            }
        }
        ActiveSend send = ActiveSend.begin(request, paths, sendQueue.session, id, header, options);
        send.payload.set(data, offset, length);
        sendQueue.submit(send);
    }

    public void send(
            Session session,
            DefaultRequest request,
            int id,
            MemorySegment header,
            SegmentList data,
            ActiveOptions options) {
        ActiveSend send = ActiveSend.begin(request, paths, session, id, header, options);
        send.payload.set(data);
        session.sendQueue.submit(send);
    }

    /** Sends a message in one frame and without a request, or returns false. */
    public static boolean trySend(Session session, int id, MemorySegment header, MemorySegment data) {
        SendQueue sendQueue = session.sendQueue;
        long length = data.byteSize();
        long word = ActiveFrame.word(id, true, (int) header.byteSize());
        int frameLength = (int) wholeLength(word, length);
        long body = sendQueue.admitsImmediate(frameLength) ? sendQueue.reserve(wholeFrameId(word), frameLength) : 0;
        if (body == 0) {
            return session.writability.refuse();
        }
        Payload.readOrThrow(data, 0, body + ActiveFrame.HEADER, length);
        Payload.readOrThrow(header, 0, body + ActiveFrame.HEADER + length, header.byteSize());
        writeWhole(session, body, word, frameLength);
        sendQueue.commitImmediate(OperationKind.ACTIVE_SEND, 0, length);
        return true;
    }

    /** Returns the length of the one frame that would carry a whole message. */
    static long wholeLength(long word, long dataLength) {
        long footer = ActiveFrame.wantsReply(word) ? ActiveFrame.REPLY_FOOTER : 0;
        return ActiveFrame.HEADER + dataLength + ActiveFrame.headerLength(word) + footer;
    }

    static int wholeFrameId(long word) {
        return ActiveFrame.wantsReply(word) ? FrameId.ACTIVE_ONLY_REPLY : FrameId.ACTIVE_ONLY;
    }

    /** Writes the fields of such a frame. It takes no credit, because the peer hands it to a handler and holds nothing. */
    static void writeWhole(Session session, long body, long word, long frameLength) {
        ActiveFrame.writeStart(body, word);
        if (ActiveFrame.wantsReply(word)) {
            ActiveFrame.writeReplyFooter(body + frameLength - ActiveFrame.REPLY_FOOTER, session.remoteId());
        }
    }
}
