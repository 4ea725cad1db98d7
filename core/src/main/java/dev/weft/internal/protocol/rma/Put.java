package dev.weft.internal.protocol.rma;

import dev.weft.OperationKind;
import dev.weft.Status;
import dev.weft.internal.memory.PeerRegion;
import dev.weft.internal.memory.Registration;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Send;
import dev.weft.internal.session.SendQueue;
import dev.weft.internal.session.Session;
import dev.weft.internal.transport.RemoteMemory;
import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.NoticeFrame;
import dev.weft.internal.wire.PutFrame;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes a user's buffer to a remote region. */
final class Put extends Send implements RemoteAccess, RemoteMemory.Callback {
    private static final Status NEEDS_WEFT = Status.UNSUPPORTED.withDetail("a put with data needs a Weft peer");

    private @Nullable RemoteTarget keptTarget;
    private long address;

    /** Whether the peer gets a completion for it, with this data. */
    private boolean notifies;

    private long data;

    /** The RDMA writes that still read from the user's buffer. */
    private int writesInFlight;

    private Put(DefaultRequest request) {
        super(request);
    }

    static Put begin(DefaultRequest request, Session session, long address, boolean notifies, long data) {
        Put known = request.reuseState(Put.class);
        Put put = known != null ? known : request.addState(new Put(request));
        put.begin(OperationKind.PUT, session, 0);
        put.address = address;
        put.notifies = notifies;
        put.data = data;
        put.writesInFlight = 0;
        return put;
    }

    @Override
    public Flow advance(Session session, RemoteTarget target) {
        PeerRegion mapping = target.mapping();
        if (notifies && !session.isWeft()) {
            fail(NEEDS_WEFT);
            return Flow.DONE;
        }
        if (mapping != null && target.isOwnerGone()) {
            return Flow.BLOCKED;
        }
        if (mapping != null && !isStarted()) {
            return writeMapped(session, mapping, target.localAddressOf(address));
        }
        if (notifies && remaining() == 0) {
            return sendNotice(session);
        }
        RemoteTarget.Rdma rdma = target.rdma();
        return rdma != null && payload.length() > 0
                ? writeByRdma(session, rdma)
                : sendFrame(session, target.memoryType);
    }

    private Flow writeMapped(Session session, PeerRegion mapping, long local) {
        if (mapping.isRevoked()) {
            fail(RemoteTarget.REVOKED);
            return Flow.DONE;
        }
        try {
            if (!payload.read(0, local, payload.length())) {
                return session.sendQueue.failUnusable(this);
            }
        } finally {
            Reference.reachabilityFence(mapping);
        }
        // A peer may poll the memory, so the compiler must not delay or merge these stores.
        VarHandle.releaseFence();
        setTransferred(payload.length());
        session.traffic.countBytesSent(payload.length());
        if (notifies) {
            markStarted();
            return sendNotice(session);
        }
        complete();
        return Flow.DONE;
    }

    private Flow sendFrame(Session session, int memoryType) {
        SendQueue sendQueue = session.sendQueue;
        long rest = remaining();
        // Between Weft peers only a put's last frame is answered, so that the put is counted or refused as a whole.
        boolean answered = !session.isWeft() || (!notifies && PutFrame.HEADER + rest <= sendQueue.fragmentLength());
        if (answered && !session.credit.acquire(CreditFrame.BASE_COST)) {
            return Flow.BLOCKED;
        }
        int frameId = answered ? FrameId.PUT : FrameId.PUT_PART;
        long least = answered && session.isWeft() ? rest : 0;
        long most = answered || notifies ? rest : rest - 1;
        long body = sendQueue.fragmenter.reserve(this, frameId, PutFrame.HEADER, least, most);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        PutFrame.write(body, address + transferred(), session.remoteId(), memoryType);
        if (!sendQueue.fragmenter.commit(this)) {
            return sendQueue.failUnusable(this);
        }
        if (answered) {
            session.credit.spend(CreditFrame.BASE_COST);
            session.flushes.onWriteIssued();
        }
        return remaining() > 0 || notifies ? Flow.MORE : sendQueue.finish(this);
    }

    /** Gives the peer its completion, after the bytes have gone in whichever way. */
    private Flow sendNotice(Session session) {
        long body =
                RemoteTarget.reserveRequest(session, FrameId.PUT_NOTICE, NoticeFrame.LENGTH, 2 * CreditFrame.BASE_COST);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        NoticeFrame.write(body, address, transferred(), data);
        return RemoteTarget.commitWrite(session, this);
    }

    private Flow writeByRdma(Session session, RemoteTarget.Rdma rdma) {
        RemoteMemory memory = rdma.memory();
        long position = transferred();
        int length = (int) Math.min(remaining(), memory.directLimit());
        // A put with a notice completes as that leaves, so the device must not be reading the user's buffer then.
        Registration source = notifies ? null : rdma.path().registrationAt(payload, position, length);
        if (source != null) {
            if (!memory.reserveWrite(
                    rdma.key(), address + position, length, source, payload.runAddress(position), this)) {
                return session.sendQueue.stall();
            }
            writesInFlight++;
        } else {
            length = Math.min(length, memory.stagingLimit());
            long staging = memory.reserveWrite(rdma.key(), address + position, length);
            if (staging == 0) {
                return session.sendQueue.stall();
            }
            if (!payload.read(position, staging, length)) {
                return session.sendQueue.failUnusable(this);
            }
        }
        session.sendQueue.commit(this);
        addTransferred(length);
        session.traffic.countBytesSent(length);
        if (remaining() > 0 || notifies) {
            return Flow.MORE;
        }
        if (writesInFlight == 0) {
            return session.sendQueue.finish(this);
        }
        session.operations.await(this);
        return Flow.DONE;
    }

    @Override
    public void onAccessed(long result, int length) {
        if (--writesInFlight == 0 && remaining() == 0) {
            complete();
        }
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
