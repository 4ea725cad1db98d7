package dev.weft.internal.protocol.stream;

import dev.weft.Status;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Operation;
import dev.weft.internal.session.Outlet;
import dev.weft.internal.session.Sender;
import dev.weft.internal.wire.EndpointFrame;
import dev.weft.internal.wire.FrameId;

/** Sends stream bytes, as many at a time as there is credit for. */
final class StreamSender implements Sender {
    static final StreamSender INSTANCE = new StreamSender();

    /** Ends the stream, behind the sends before it. */
    static final Sender END = StreamSender::sendEnd;

    /** With less credit than this, waiting for more beats sending a sliver. */
    private static final long SMALLEST_PIECE = 1024;

    private StreamSender() {}

    @Override
    public Flow advance(Link link, Operation send) {
        Outlet outlet = link.outlet;
        if (outlet.isBehindStream(send)) {
            return outlet.waitWithStream(send, this);
        }
        long rest = send.payload.length() - send.moved;
        if (rest == 0) {
            return outlet.finish(send);
        }
        long most = link.credit.secureStream(Math.min(rest, SMALLEST_PIECE), rest);
        if (most == 0) {
            return link.credit.isHeldBack() ? outlet.waitWithStream(send, this) : Flow.BLOCKED;
        }
        long body = outlet.pieces.reserve(send, FrameId.STREAM, EndpointFrame.HEADER, 0, most);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        EndpointFrame.write(body, link.remoteId);
        if (!outlet.pieces.commit(send)) {
            return outlet.abandon(send);
        }
        link.credit.spend(outlet.pieces.length());
        if (send.moved < send.payload.length()) {
            return Flow.MORE;
        }
        link.traffic.countEager(outlet.pieces.length() == send.moved);
        return outlet.finish(send);
    }

    private static Flow sendEnd(Link link, Operation finish) {
        if (!link.isWeft()) {
            finish.fail(Status.UNSUPPORTED.withDetail("UCX's streams have no end, so finishing one needs a Weft peer"));
            return Flow.DONE;
        }
        if (link.outlet.isBehindStream(finish)) {
            return link.outlet.waitWithStream(finish, END);
        }
        if (link.outlet.reserve(FrameId.STREAM_END, 0) == 0) {
            return Flow.BLOCKED;
        }
        link.outlet.commit(finish);
        return link.outlet.finish(finish);
    }
}
