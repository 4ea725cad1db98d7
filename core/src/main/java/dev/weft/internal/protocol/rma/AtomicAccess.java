package dev.weft.internal.protocol.rma;

import dev.weft.OperationKind;
import dev.weft.Status;
import dev.weft.internal.bulk.Refusable;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.PeerRegion;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Operation;
import dev.weft.internal.session.PendingOperations;
import dev.weft.internal.session.Session;
import dev.weft.internal.transport.RemoteMemory;
import dev.weft.internal.wire.AtomicFrame;
import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.FrameId;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An atomic operation on a word of a remote region. A device's atomics need not be atomic towards a processor's, so with
 * RDMA the device does all those on 64-bit words, and those that it lacks are made from compare-and-swap.
 */
public final class AtomicAccess extends Operation implements RemoteAccess, Refusable, RemoteMemory.Callback {
    private @Nullable RemoteTarget keptTarget;
    private long address;

    /** One of {@link AtomicFrame}'s operations. */
    private int opcode;

    private int width;
    private boolean fetches;

    /** The operand, which for a compare-and-swap is the expected value. */
    private long operand;

    private long replacement;

    // For an operation that is made from compare-and-swap: the word's presumed value, and whether an attempt is under
    // way.
    private long guess;
    private boolean attempting;

    private AtomicAccess(DefaultRequest request) {
        super(request);
    }

    static AtomicAccess begin(
            DefaultRequest request,
            Session session,
            long address,
            int opcode,
            int width,
            boolean fetches,
            long operand,
            long replacement) {
        AtomicAccess known = request.reuseState(AtomicAccess.class);
        AtomicAccess atomic = known != null ? known : request.addState(new AtomicAccess(request));
        atomic.begin(OperationKind.ATOMIC, session, 0);
        atomic.address = address;
        atomic.opcode = opcode;
        atomic.width = width;
        atomic.fetches = fetches;
        atomic.operand = operand;
        atomic.replacement = replacement;
        atomic.guess = 0;
        atomic.attempting = false;
        return atomic;
    }

    @Override
    public Flow advance(Session session, RemoteTarget target) {
        PeerRegion mapping = target.mapping();
        if (mapping != null) {
            return target.isOwnerGone() ? Flow.BLOCKED : applyMapped(mapping, target);
        }
        RemoteTarget.Rdma rdma = target.rdma();
        if (rdma == null || width != Long.BYTES || !rdma.memory().hasAtomics()) {
            return sendFrame(session);
        }
        return opcode == AtomicFrame.ADD || opcode == AtomicFrame.COMPARE_AND_SWAP
                ? applyByRdma(session, rdma)
                : attempt(session, rdma);
    }

    private Flow applyMapped(PeerRegion mapping, RemoteTarget target) {
        if (mapping.isRevoked()) {
            fail(RemoteTarget.REVOKED);
        } else if ((target.localAddressOf(address) & (width - 1)) != 0) {
            fail(Status.INVALID_PARAMETER.withDetail("the key misstates the region's alignment"));
        } else {
            long earlier =
                    AtomicWords.apply(mapping.memory(), target.offsetOf(address), opcode, width, operand, replacement);
            if (RemoteTarget.isStillOpen(mapping)) {
                succeed(earlier);
            } else {
                fail(RemoteTarget.REVOKED);
            }
        }
        return Flow.DONE;
    }

    private void succeed(long earlier) {
        request.setValue(fetches ? earlier : 0);
        request.setLength(width);
        complete();
    }

    private Flow sendFrame(Session session) {
        int length = AtomicFrame.length(opcode, width);
        long body = RemoteTarget.reserveRequest(session, FrameId.ATOMIC, length, CreditFrame.BASE_COST);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        // UCX has no swap without an answer.
        boolean answered = fetches || opcode == AtomicFrame.SWAP;
        AtomicFrame.write(body, address, session.remoteId(), answered ? session.operations.publish(this) : 0);
        AtomicFrame.writeOperation(body, opcode, width, operand, replacement);
        request.setLength(width);
        if (!answered) {
            return RemoteTarget.commitWrite(session, this);
        }
        session.sendQueue.commit(this);
        return session.flushes.awaitFetch(this);
    }

    /** Takes an ATOMIC_REPLY frame. */
    public static void onReply(Session session, long body, int length) {
        long requestId = AtomicFrame.readReplyId(body, length);
        if (!(session.operations.find(requestId) instanceof AtomicAccess atomic)) {
            throw PendingOperations.unexpectedAnswer(requestId);
        }
        atomic.succeed(AtomicFrame.readReplyValue(body, length, atomic.width));
        session.flushes.onAnswer();
    }

    @Override
    public void onRefused(Session session, Status reason) {
        fail(reason);
    }

    private Flow applyByRdma(Session session, RemoteTarget.Rdma rdma) {
        boolean reserved = opcode == AtomicFrame.ADD
                ? rdma.memory().reserveAdd(rdma.key(), address, operand, this)
                : rdma.memory().reserveCompareAndSwap(rdma.key(), address, operand, replacement, this);
        if (!reserved) {
            return session.sendQueue.stall();
        }
        request.setLength(width);
        session.sendQueue.commit(this);
        // A device may let later requests pass an atomic, so a fence has to wait even for one that fetches nothing.
        return session.flushes.awaitFetch(this);
    }

    /** The operation stays first in its queue until an attempt succeeds, so that flushes and fences wait for it. */
    private Flow attempt(Session session, RemoteTarget.Rdma rdma) {
        if (attempting) {
            return Flow.BLOCKED;
        }
        if (!rdma.memory().reserveCompareAndSwap(rdma.key(), address, guess, resultFor(guess), this)) {
            return session.sendQueue.stall();
        }
        attempting = true;
        session.sendQueue.commit(this);
        return Flow.BLOCKED;
    }

    @Override
    public void onAccessed(long data, int length) {
        Session waitingIn = session();
        long found = Memory.getLong(data);
        if (!attempting) {
            succeed(found);
            waitingIn.flushes.onAnswer();
            return;
        }
        if (found == guess || found == resultFor(found)) {
            succeed(found);
        } else {
            guess = found;
            attempting = false;
        }
        waitingIn.sendQueue.wake();
    }

    private long resultFor(long word) {
        return switch (opcode) {
            case AtomicFrame.AND -> word & operand;
            case AtomicFrame.OR -> word | operand;
            case AtomicFrame.XOR -> word ^ operand;
            default -> operand;
        };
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
