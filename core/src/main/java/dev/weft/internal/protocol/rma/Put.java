package dev.weft.internal.protocol.rma;

import dev.weft.OperationKind;
import dev.weft.Status;
import dev.weft.internal.memory.Registration;
import dev.weft.internal.region.RegionTable;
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

/** Writes a user's buffer to a remote region. */
final class Put extends Send implements RemoteAccess, RemoteMemory.Callback {
    private static final Status NEEDS_WEFT = Status.UNSUPPORTED.withDetail("a put with data needs a Weft peer");

    private RemoteTarget target;
    private long address;

    /** Whether the peer gets a completion for it, with this data. */
    private boolean notifies;

    private long data;

    /** The RDMA writes that still read from the user's buffer. */
    private int writesInFlight;

    private Put(DefaultRequest request, RemoteTarget target) {
        super(request);
        this.target = target;
    }

    static Put begin(
            DefaultRequest request, Session session, RemoteTarget target, long address, boolean notifies, long data) {
        Put known = request.reuseState(Put.class);
        Put put = known != null ? known : request.addState(new Put(request, target));
        put.begin(OperationKind.PUT, session, 0);
        if (put.target != target) {
            put.target = target;
        }
        put.address = address;
        put.notifies = notifies;
        put.data = data;
        put.writesInFlight = 0;
        return put;
    }

    @Override
    protected Flow advance(Session session) {
        if (notifies && !session.isWeft()) {
            fail(NEEDS_WEFT);
            return Flow.DONE;
        }
        return target.advance(this);
    }

    @Override
    public Flow useMapping(Session session, MappedRegion region) {
        if (!isStarted()) {
            Status failure = region.put(
                    payload.runSegment(), payload.runOffset(0), payload.length(), payload.startEpoch(), address);
            if (failure != null) {
                fail(failure);
                return Flow.DONE;
            }
            setTransferred(payload.length());
            markStarted();
        }
        return notifies ? sendNotice(session) : session.sendQueue.finish(this);
    }

    @Override
    public Flow sendFrame(Session session) {
        if (notifies && remaining() == 0) {
            return sendNotice(session);
        }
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
        PutFrame.write(body, address + transferred(), session.remoteId(), target.memoryType);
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

    @Override
    public boolean suitsRdma(RemoteMemory memory) {
        // A real address may by now belong to another region, whose owner would believe the notice of a refused write.
        return remaining() > 0 && !(notifies && address < RegionTable.FIRST_RANDOM);
    }

    @Override
    public Flow useRdma(Session session, RemoteMemory memory, long key) {
        if (session.flushes.hasFenced()) {
            memory.orderWrites();
        }
        long position = transferred();
        int length = (int) Math.min(remaining(), memory.directLimit());
        // A put with a notice completes as that leaves, so the device must not be reading the user's buffer then.
        Registration source = notifies ? null : target.rdmaPath(memory).registrationAt(payload, position, length);
        if (source != null) {
            if (!memory.reserveWrite(key, address + position, length, source, payload.runAddress(position), this)) {
                return session.sendQueue.stall();
            }
            writesInFlight++;
        } else {
            length = Math.min(length, memory.stagingLimit());
            long staging = memory.reserveWrite(key, address + position, length);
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
    public void onAccessRefused(Status reason, int length) {
        recordError(reason);
        onAccessed(0, length);
    }
}
