package dev.weft.internal.protocol.rma;

import dev.weft.OperationKind;
import dev.weft.internal.region.LocalRegion;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.session.Account;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Session;
import dev.weft.internal.session.Transfer;
import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.DataFrame;
import dev.weft.internal.wire.FrameId;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Sends a region's bytes to a peer that has asked for them. The peer's account is charged for it until it completes. */
final class GetReply extends Transfer {
    private final RegionServer server;
    private @Nullable LocalRegion region;
    private @Nullable Account account;
    private long requestId;

    private GetReply(DefaultRequest request, RegionServer server) {
        super(request);
        this.server = server;
    }

    static void start(
            RegionServer server, Session session, long requestId, LocalRegion region, long address, long length) {
        DefaultRequest request = session.worker.requests.takeInternal();
        GetReply known = request.reuseState(GetReply.class);
        GetReply reply = known != null ? known : request.addState(new GetReply(request, server));
        reply.begin(OperationKind.GET, session, 0);
        reply.payload.set(region.memory(), address - region.address(), length);
        reply.region = region;
        reply.requestId = requestId;
        reply.account = session.account;
        session.account.owe(CreditFrame.BASE_COST);
        session.sendQueue.transfer(reply);
    }

    /** It always copies, because the region may be closed while a lane would still be reading from it. */
    @Override
    protected Flow advance(Session session) {
        int count = (int) Math.min(remaining(), session.sendQueue.fragmentLength() - DataFrame.HEADER);
        long body = session.sendQueue.reserve(FrameId.GET_REPLY, DataFrame.HEADER + count);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        LocalRegion source = Objects.requireNonNull(region);
        boolean copied = source.enter();
        if (copied) {
            copied = payload.read(transferred(), body + DataFrame.HEADER, count);
            source.exit();
        }
        if (!copied) {
            long refused = requestId;
            complete();
            server.refuse(session, refused, server.whyUnusable(source));
            return Flow.DONE;
        }
        DataFrame.write(body, requestId, transferred());
        session.sendQueue.commitUncounted();
        session.traffic.countBytesSent(count);
        addTransferred(count);
        if (remaining() > 0) {
            return Flow.MORE;
        }
        server.countAccess(source, true);
        complete();
        return Flow.DONE;
    }

    @Override
    public void complete() {
        Objects.requireNonNull(account).owe(-CreditFrame.BASE_COST);
        account = null;
        region = null;
        super.complete();
    }
}
