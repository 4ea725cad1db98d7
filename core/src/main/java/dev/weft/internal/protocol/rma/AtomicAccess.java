package dev.weft.internal.protocol.rma;

import dev.weft.OperationKind;
import dev.weft.Status;
import dev.weft.internal.bulk.Refusable;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Operation;
import dev.weft.internal.session.PendingOperations;
import dev.weft.internal.session.Session;
import dev.weft.internal.transport.RemoteMemory;
import dev.weft.internal.wire.AtomicFrame;
import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.Feature;
import dev.weft.internal.wire.FrameId;

/**
 * An atomic operation on a word of a remote region. A device's atomics need not be atomic towards a processor's, so a
 * device that does any does all those on 64-bit words, and those that it lacks are made from compare-and-swap.
 */
public final class AtomicAccess extends Operation implements RemoteAccess, Refusable, RemoteMemory.Callback {
    private RemoteTarget target;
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

    private AtomicAccess(DefaultRequest request, RemoteTarget target) {
        super(request);
        this.target = target;
    }

    static AtomicAccess begin(
            DefaultRequest request,
            Session session,
            RemoteTarget target,
            long address,
            int opcode,
            int width,
            boolean fetches,
            long operand,
            long replacement) {
        AtomicAccess known = request.reuseState(AtomicAccess.class);
        AtomicAccess atomic = known != null ? known : request.addState(new AtomicAccess(request, target));
        atomic.begin(OperationKind.ATOMIC, session, 0);
        if (atomic.target != target) {
            atomic.target = target;
        }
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
    protected Flow advance(Session session) {
        return target.advance(this);
    }

    @Override
    public Flow useMapping(Session session, MappedRegion region) {
        Status failure = region.apply(address, opcode, width, operand, replacement);
        if (failure != null) {
            fail(failure);
        } else {
            succeed(region.fetched());
        }
        return Flow.DONE;
    }

    @Override
    public boolean suitsRdma(RemoteMemory memory) {
        return width == Long.BYTES && memory.hasAtomics();
    }

    @Override
    public Flow useRdma(Session session, RemoteMemory memory, long key) {
        return opcode == AtomicFrame.ADD || opcode == AtomicFrame.COMPARE_AND_SWAP
                ? applyByRdma(session, memory, key)
                : attempt(session, memory, key);
    }

    private void succeed(long earlier) {
        request.setValue(fetches ? earlier : 0);
        request.setLength(width);
        complete();
    }

    @Override
    public Flow sendFrame(Session session) {
        if (opcode > AtomicFrame.COMPARE_AND_SWAP && !session.has(Feature.MORE_ATOMICS)) {
            fail(Status.UNSUPPORTED.withDetail(
                    "the peer is native UCX or an older Weft, and has no minimum, maximum or floating-point sum"));
            return Flow.DONE;
        }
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

    private Flow applyByRdma(Session session, RemoteMemory memory, long key) {
        boolean reserved = opcode == AtomicFrame.ADD
                ? memory.reserveAdd(key, address, operand, this)
                : memory.reserveCompareAndSwap(key, address, operand, replacement, this);
        if (!reserved) {
            return session.sendQueue.stall();
        }
        request.setLength(width);
        session.sendQueue.commit(this);
        // A device may let later requests pass an atomic, so a fence has to wait even for one that fetches nothing.
        return session.flushes.awaitFetch(this);
    }

    /** The operation stays first in its queue until an attempt succeeds, so that flushes and fences wait for it. */
    private Flow attempt(Session session, RemoteMemory memory, long key) {
        if (attempting) {
            return Flow.BLOCKED;
        }
        if (!memory.reserveCompareAndSwap(key, address, guess, resultFor(guess), this)) {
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

    @Override
    public void onAccessRefused(Status reason, int length) {
        Session waitingIn = session();
        fail(reason);
        waitingIn.flushes.onAnswer();
        waitingIn.sendQueue.wake();
    }

    private long resultFor(long word) {
        return AtomicWords.resultOf(opcode, width, word, operand);
    }
}
