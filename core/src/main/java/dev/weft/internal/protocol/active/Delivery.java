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
import dev.weft.internal.session.Guard;
import dev.weft.internal.session.Hub;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Operation;
import dev.weft.internal.wire.ActiveFrame;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An {@link ActiveMessage}: either the one that a worker shows to each handler in turn, or a copy that was kept. */
public final class Delivery implements ActiveMessage {
    /** Of every view, wherever the lane has put the frame. */
    private static final int ALIGNMENT = Long.BYTES;

    private final Hub hub;
    private @Nullable Link link;
    private long word;
    private long headerAddress;
    private long dataAddress;
    private long length;
    private boolean valid;
    private boolean announced;

    /** Whether the sender of announced data still waits for this object's answer. */
    private boolean owesAnswer;

    private long senderId;

    /** The scope of the views: closed when the handler returns, or left to the collector once kept. */
    private @Nullable Arena views;

    private boolean kept;

    /** Aligned copies of the header and the data, made for a handler that asks to see them. */
    private BufferPool.@Nullable Block headerCopy;

    private BufferPool.@Nullable Block dataCopy;

    Delivery(Hub hub) {
        this.hub = hub;
    }

    void show(Link link, long word, long headerAddress, long dataAddress, long length) {
        if (this.link != link) {
            this.link = link;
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

    /** Ends the showing, and answers with this status if the handler has not. */
    void withdraw(Status answer) {
        valid = false;
        if (owesAnswer) {
            decline(answer);
        }
        if (views != null) {
            views.close();
            views = null;
            headerCopy = giveBack(headerCopy);
            dataCopy = giveBack(dataCopy);
        }
    }

    private BufferPool.@Nullable Block giveBack(BufferPool.@Nullable Block copy) {
        if (copy != null) {
            hub.pool.give(copy);
        }
        return null;
    }

    /** Lets go of a link that has ended, unless a handler is looking at its message. */
    void forget(Link ended) {
        if (link == ended && !valid) {
            link = null;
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
        return view(isAligned(headerAddress) ? headerAddress : alignHeader(), headerLength());
    }

    @Override
    public MemorySegment data() {
        if (announced) {
            throw new IllegalStateException("the data is still with its sender; fetch it with receive");
        }
        return view(isAligned(dataAddress) ? dataAddress : alignData(), length);
    }

    private MemorySegment view(long address, long viewLength) {
        if (kept) {
            return Memory.view(address, viewLength, Objects.requireNonNull(views))
                    .asReadOnly();
        }
        Guard.Token token = hub.guard.enter();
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
        Guard.Token token = hub.guard.enter();
        try {
            checkValid();
            BufferPool.Block copy = hub.pool.take(count);
            Memory.copy(address, copy.address, count);
            return copy;
        } finally {
            token.exit();
        }
    }

    @Override
    public void copyHeader(MemorySegment target, long offset) {
        Payload.checkTarget(target, offset, headerLength());
        Guard.Token token = hub.guard.enter();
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
        Request request = hub.shortRequest();
        receive(buffer, 0, buffer.byteSize(), request);
        return request;
    }

    @Override
    public void receive(MemorySegment buffer, long offset, long length, Request request) {
        Payload.checkTarget(buffer, offset, length);
        Guard.Token token = hub.guard.enter();
        try {
            fill(begin(request).with(buffer, offset, length));
        } finally {
            Reference.reachabilityFence(this);
            token.exit();
        }
    }

    @Override
    public void receive(SegmentList buffers, Request request) {
        Payload.checkTarget(buffers);
        Guard.Token token = hub.guard.enter();
        try {
            fill(begin(request).with(buffers));
        } finally {
            Reference.reachabilityFence(this);
            token.exit();
        }
    }

    private Operation begin(Request request) {
        checkValid();
        if (announced && !owesAnswer) {
            throw new IllegalStateException("the data has been fetched, rejected or kept already");
        }
        return Operation.begin(hub, request, OperationKind.ACTIVE_RECEIVE, link);
    }

    private void fill(Operation receive) {
        if (announced) {
            fetch(receive);
            return;
        }
        receive.moved = receive.fit(length);
        boolean placed = receive.payload.write(0, dataAddress, receive.moved);
        if (placed) {
            receive.complete();
        } else {
            receive.moved = 0;
            receive.fail(Payload.UNUSABLE);
        }
    }

    private void fetch(Operation receive) {
        if (receive.payload.isUsable()) {
            owesAnswer = false;
            RendezvousReceiver.fetch(Objects.requireNonNull(link), receive, senderId, length);
        } else {
            receive.fail(Payload.UNUSABLE);
        }
    }

    @Override
    public void reject(Status status) {
        if (status.code() > 0) {
            throw new IllegalArgumentException("a send cannot end with the status \"" + status + "\"");
        }
        Guard.Token token = hub.guard.enterEvenIfClosed();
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
        RendezvousReceiver.decline(Objects.requireNonNull(link), senderId, length, status);
    }

    @Override
    public @Nullable Endpoint replyEndpoint() {
        checkValid();
        return link != null && ActiveFrame.wantsReply(word) ? link.endpoint() : null;
    }

    @Override
    public ActiveMessage keep() {
        if (kept) {
            return this;
        }
        Guard.Token token = hub.guard.enter();
        try {
            checkValid();
            return copy();
        } finally {
            token.exit();
        }
    }

    private Delivery copy() {
        long dataLength = announced ? 0 : length;
        Arena arena = Arena.ofAuto();
        long headerOffset = (dataLength + ALIGNMENT - 1) & -ALIGNMENT;
        long data = arena.allocate(headerOffset + headerLength(), ALIGNMENT).address();
        Memory.copy(dataAddress, data, dataLength);
        Memory.copy(headerAddress, data + headerOffset, headerLength());
        Delivery copy = new Delivery(hub);
        copy.show(Objects.requireNonNull(link), word, data + headerOffset, data, length);
        copy.kept = true;
        copy.views = arena;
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
