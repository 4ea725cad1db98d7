package dev.weft.internal.protocol.active;

import dev.weft.ActiveMessage;
import dev.weft.Endpoint;
import dev.weft.OperationKind;
import dev.weft.Request;
import dev.weft.SegmentList;
import dev.weft.Status;
import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.memory.Segments;
import dev.weft.internal.protocol.rendezvous.RendezvousReceiver;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.request.OwnershipGuard;
import dev.weft.internal.session.Session;
import dev.weft.internal.session.WorkerState;
import dev.weft.internal.wire.ActiveFrame;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An {@link ActiveMessage}: either the one object that a worker passes to every handler, or a copy that was kept. */
public final class DefaultActiveMessage implements ActiveMessage {
    /** The alignment of every view, wherever the lane has put the frame. */
    private static final int ALIGNMENT = Long.BYTES;

    private final WorkerState worker;
    private final RendezvousReceiver rendezvous;
    private @Nullable Session session;
    private long word;
    private long headerAddress;
    private long dataAddress;
    private long length;
    private boolean valid;
    private boolean announced;

    /** Whether the sender of announced data still waits for this object's answer. */
    private boolean owesAnswer;

    private long senderId;

    /** The scope of the views, which is closed when the handler returns. */
    private @Nullable Arena views;

    // Each view is made once, since on the portable path it is a copy. Those of a kept message are left to the
    // collector.
    private @Nullable MemorySegment headerView;
    private @Nullable MemorySegment dataView;

    /** The header and data of a kept message. */
    private @Nullable MemorySegment kept;

    /** Aligned copies of the header and the data, made for a handler that asks to see them. */
    private BufferPool.@Nullable Block headerCopy;

    private BufferPool.@Nullable Block dataCopy;

    DefaultActiveMessage(WorkerState worker, RendezvousReceiver rendezvous) {
        this.rendezvous = rendezvous;
        this.worker = worker;
    }

    void set(Session session, long word, long headerAddress, long dataAddress, long length) {
        if (this.session != session) {
            this.session = session;
        }
        this.word = word;
        this.headerAddress = headerAddress;
        this.dataAddress = dataAddress;
        this.length = length;
        announced = false;
        valid = true;
    }

    void markAnnounced(long senderId) {
        this.senderId = senderId;
        announced = true;
        owesAnswer = true;
    }

    /** Invalidates it once the handler has returned, and declines announced data with this status if the handler has not taken it. */
    void invalidate(Status answer) {
        valid = false;
        if (owesAnswer) {
            decline(answer);
        }
        if (views != null) {
            views.close();
            views = null;
            headerView = null;
            dataView = null;
            headerCopy = giveBack(headerCopy);
            dataCopy = giveBack(dataCopy);
        }
    }

    private BufferPool.@Nullable Block giveBack(BufferPool.@Nullable Block copy) {
        if (copy != null) {
            worker.pool.give(copy);
        }
        return null;
    }

    /** Lets go of a session that has ended, unless a handler is looking at its message. */
    void forget(Session ended) {
        if (session == ended && !valid) {
            session = null;
        }
    }

    @Override
    public int id() {
        return ActiveFrame.id(word);
    }

    @Override
    public int headerLength() {
        return (int) ActiveFrame.headerLength(word);
    }

    @Override
    public long length() {
        return length;
    }

    @Override
    public boolean isDataHere() {
        return !announced;
    }

    @Override
    public MemorySegment header() {
        if (headerView == null) {
            headerView = view(isAligned(headerAddress) ? headerAddress : alignHeader(), headerLength());
        }
        return headerView;
    }

    @Override
    public MemorySegment data() {
        if (announced) {
            throw new IllegalStateException("the data is still with its sender; fetch it with receive");
        }
        if (dataView == null) {
            dataView = view(isAligned(dataAddress) ? dataAddress : alignData(), length);
        }
        return dataView;
    }

    private MemorySegment view(long address, long viewLength) {

        OwnershipGuard.Token token = worker.requests.guard.enter();
        try {
            checkValid();
            if (views == null) {
                views = Arena.ofConfined();
            }
            return Memory.view(address, viewLength, views).asReadOnly();
        } finally {
            token.exit();
        }
    }

    private static boolean isAligned(long address) {
        return (address & (ALIGNMENT - 1)) == 0;
    }

    private long alignHeader() {
        headerCopy = copyOf(headerAddress, headerLength());
        headerAddress = headerCopy.address;
        return headerAddress;
    }

    private long alignData() {
        dataCopy = copyOf(dataAddress, length);
        dataAddress = dataCopy.address;
        return dataAddress;
    }

    private BufferPool.Block copyOf(long address, long count) {
        OwnershipGuard.Token token = worker.requests.guard.enter();
        try {
            checkValid();
            BufferPool.Block copy = worker.pool.take(count);
            Memory.copy(address, copy.address, count);
            return copy;
        } finally {
            token.exit();
        }
    }

    @Override
    public void copyHeader(MemorySegment target, long offset) {
        Payload.checkTarget(target, offset, headerLength());
        OwnershipGuard.Token token = worker.requests.guard.enter();
        try {
            checkValid();
            Segments.write(headerAddress, target, offset, headerLength());
        } finally {
            Reference.reachabilityFence(this);
            token.exit();
        }
    }

    @Override
    public Request receive(MemorySegment buffer) {
        Request request = worker.requests.newShortFormRequest();
        receive(buffer, 0, buffer.byteSize(), request);
        return request;
    }

    @Override
    public void receive(MemorySegment buffer, long offset, long length, Request request) {
        Payload.checkTarget(buffer, offset, length);
        OwnershipGuard.Token token = worker.requests.guard.enter();
        try {
            DefaultRequest idle = requireReceivable(request);
            if (!announced && this.length <= length && Payload.write(dataAddress, buffer, offset, this.length)) {
                idle.succeed(OperationKind.ACTIVE_RECEIVE, session, 0, this.length);
                return;
            }
            ActiveReceive receive = ActiveReceive.begin(idle, rendezvous, session);
            receive.payload.set(buffer, offset, length);
            fill(receive);
        } finally {
            Reference.reachabilityFence(this);
            token.exit();
        }
    }

    @Override
    public void receive(SegmentList buffers, Request request) {
        Payload.checkTarget(buffers);
        OwnershipGuard.Token token = worker.requests.guard.enter();
        try {
            ActiveReceive receive = ActiveReceive.begin(requireReceivable(request), rendezvous, session);
            receive.payload.set(buffers);
            fill(receive);
        } finally {
            Reference.reachabilityFence(this);
            token.exit();
        }
    }

    private DefaultRequest requireReceivable(Request request) {
        checkValid();
        if (announced && !owesAnswer) {
            throw new IllegalStateException("the data has been fetched, rejected or kept already");
        }
        return DefaultRequest.requireIdle(worker.requests, request);
    }

    private void fill(ActiveReceive receive) {
        if (!announced) {
            receive.copy(dataAddress, length);
        } else if (receive.payload.isUsable()) {
            owesAnswer = false;
            rendezvous.fetch(Objects.requireNonNull(session), receive, senderId, length);
        } else {
            receive.fail(Payload.UNUSABLE);
        }
    }

    @Override
    public void reject(Status status) {
        if (status.code() > 0) {
            throw new IllegalArgumentException("a send cannot end with the status \"" + status + "\"");
        }
        OwnershipGuard.Token token = worker.requests.guard.enterEvenIfClosed();
        try {
            checkValid();
            if (owesAnswer) {
                decline(status);
            }
        } finally {
            token.exit();
        }
    }

    private void decline(Status status) {
        owesAnswer = false;
        rendezvous.decline(Objects.requireNonNull(session), senderId, length, status);
    }

    @Override
    public @Nullable Endpoint replyEndpoint() {
        checkValid();
        return session != null && ActiveFrame.wantsReply(word) ? session.exposeEndpoint() : null;
    }

    @Override
    public ActiveMessage keep() {
        if (kept != null) {
            return this;
        }
        OwnershipGuard.Token token = worker.requests.guard.enter();
        try {
            checkValid();
            return copy();
        } finally {
            token.exit();
        }
    }

    private DefaultActiveMessage copy() {
        long dataLength = announced ? 0 : length;
        long headerOffset = (dataLength + ALIGNMENT - 1) & -ALIGNMENT;
        MemorySegment bytes = Arena.ofAuto().allocate(headerOffset + headerLength(), ALIGNMENT);
        DefaultActiveMessage copy = new DefaultActiveMessage(worker, rendezvous);
        long data = Memory.adopt(copy, bytes);
        Memory.copy(dataAddress, data, dataLength);
        Memory.copy(headerAddress, data + headerOffset, headerLength());
        copy.set(Objects.requireNonNull(session), word, data + headerOffset, data, length);
        copy.kept = bytes;
        copy.headerView = bytes.asSlice(headerOffset).asReadOnly();
        copy.dataView = bytes.asSlice(0, dataLength).asReadOnly();
        copy.announced = announced;
        copy.senderId = senderId;
        copy.owesAnswer = owesAnswer;
        owesAnswer = false;
        return copy;
    }

    private void checkValid() {
        if (!valid) {
            throw new IllegalStateException("the handler has returned; call keep() to use its message later");
        }
    }
}
