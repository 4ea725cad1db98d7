package dev.weft.internal.protocol.rma;

import dev.weft.OperationKind;
import dev.weft.Status;
import dev.weft.internal.bulk.Fetch;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.memory.PeerRegion;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Session;
import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.GetFrame;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads from a remote region into a user's buffer. */
final class Get extends Fetch implements RemoteAccess {
    private @Nullable RemoteTarget keptTarget;
    private long address;

    private Get(DefaultRequest request) {
        super(request);
    }

    static Get begin(DefaultRequest request, Session session, long address, long length) {
        Get known = request.reuseState(Get.class);
        Get get = known != null ? known : request.addState(new Get(request));
        get.begin(OperationKind.GET, session, 0);
        get.address = address;
        get.expect(length);
        return get;
    }

    @Override
    public Flow advance(Session session, RemoteTarget target) {
        PeerRegion mapping = target.mapping();
        if (mapping != null) {
            return target.isOwnerGone() ? Flow.BLOCKED : readMapped(session, mapping, target.localAddressOf(address));
        }
        if (!isStarted() && !payload.isUsable()) {
            return session.sendQueue.failUnusable(this);
        }
        RemoteTarget.Rdma rdma = target.rdma();
        if (rdma != null && expected() > 0) {
            setSource(rdma.path(), address, rdma.key());
            Flow flow = rdma.path().postRead(session, this);
            return flow == Flow.DONE ? session.flushes.awaitFetch(this) : flow;
        }
        long body = RemoteTarget.reserveRequest(session, FrameId.GET, GetFrame.LENGTH, CreditFrame.BASE_COST);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        GetFrame.write(
                body, address, expected(), session.remoteId(), session.operations.publish(this), target.memoryType);
        session.sendQueue.commitUncounted();
        return session.flushes.awaitFetch(this);
    }

    private Flow readMapped(Session session, PeerRegion mapping, long local) {
        if (mapping.isRevoked()) {
            fail(RemoteTarget.REVOKED);
        } else if (!payload.write(0, local, expected())) {
            fail(Payload.UNUSABLE);
        } else if (!RemoteTarget.isStillOpen(mapping)) {
            fail(RemoteTarget.REVOKED);
        } else {
            setTransferred(expected());
            session.traffic.countBytesReceived(expected());
            complete();
        }
        return Flow.DONE;
    }

    @Override
    protected int dataFrameId() {
        return FrameId.GET_REPLY;
    }

    @Override
    protected void onFetched(Session session) {
        complete();
        session.flushes.onAnswer();
    }

    @Override
    public void onRefused(Session session, Status reason) {
        fail(reason);
    }

    @Override
    public void keep(RemoteTarget target) {
        keptTarget = target;
    }

    @Override
    protected Flow advance(Session session) {
        return advance(session, Objects.requireNonNull(keptTarget));
    }

    @Override
    public void complete() {
        if (keptTarget != null) {
            keptTarget = null;
        }
        super.complete();
    }
}
