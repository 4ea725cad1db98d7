package dev.weft.internal.session;

import dev.weft.CompletionQueue;
import dev.weft.Counter;
import dev.weft.Endpoint;
import dev.weft.OperationKind;
import dev.weft.Request;
import dev.weft.SegmentList;
import dev.weft.Status;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.util.QueueNode;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A request, and at the same time its own node in whichever queue it waits. The public fields are the protocols' working
 * state; {@link #complete} is the one way out.
 */
public final class Operation extends QueueNode implements Request {
    private static final long SHORT_FORM = -1;

    public final Payload payload = new Payload();
    public int stage = Stage.DONE;

    /** The payload bytes sent or placed so far. */
    public long moved;

    /** The payload bytes that a transfer is to move. */
    public long expected;

    public long overflow;
    public long tag;

    /** A receive's mask, an active message's word, an atomic's operand or a put's completion data. */
    public long mask;

    public long value;

    /** The order of posting, the id of a fragmented message, or the number of a get or fetching atomic. */
    public long sequence;

    /** The peer's id for its side of the operation. */
    public long remoteId;

    /** Where in the peer's memory a put, get or atomic goes. */
    public long remoteAddress;

    /** What the owning protocol needs to know about the variant, such as "synchronous". */
    public int variant;

    /** An active message's header, or the region that a get is served from. */
    public @Nullable Object subject;

    /** Whether the user has tried to cancel a receive since it began to fetch. */
    public boolean cancelWanted;

    /** Our id for it, while the peer may name it; otherwise 0. */
    long id;

    /** The lane position that must be released, or for a flush confirmed. */
    long position;

    @Nullable
    Sender sender;

    /** The link whose end would fail it. */
    @Nullable
    Link trackedBy;

    /** The worker's flush that this endpoint's flush is part of. */
    @Nullable
    Operation parent;

    /** Counts its operations. One that a short form started has the number {@link #SHORT_FORM}. */
    long uses;

    final Hub hub;
    private final boolean internal;
    private @Nullable Reporting reporting;
    private OperationKind kind = OperationKind.NONE;
    private @Nullable Link link;
    private @Nullable Status failure;
    private @Nullable Object attachment;
    private @Nullable BooleanSupplier doneCondition;

    Operation(Hub hub, boolean internal) {
        this.hub = hub;
        this.internal = internal;
    }

    /** Returns a caller's request, which must be free for a new operation. */
    public static Operation idle(Hub hub, Request request) {
        if (request instanceof Operation operation && operation.hub == hub && operation.stage == Stage.DONE) {
            return operation;
        }
        throw refusal(hub, request);
    }

    private static RuntimeException refusal(Hub hub, Request request) {
        return Objects.requireNonNull(request, "request") instanceof Operation operation && operation.hub == hub
                ? new IllegalStateException("the request is still in use by a " + operation.kind)
                : new IllegalArgumentException("the request was not made by this worker");
    }

    /** Starts a new operation on a caller's request. */
    public static Operation begin(Hub hub, Request request, OperationKind kind, @Nullable Link link) {
        return idle(hub, request).begin(kind, link);
    }

    /** Starts a new operation on a request that is {@linkplain #idle idle}. */
    public Operation begin(OperationKind kind, @Nullable Link link) {
        reuse(kind, link, 0, 0);
        stage = Stage.UNSENT;
        position = 0;
        variant = 0;

        hub.activeRequests++;
        return this;
    }

    /** Records, on a request that is {@linkplain #idle idle}, an operation that has succeeded within its call. */
    public void succeed(OperationKind kind, @Nullable Link link, long tag, long length) {
        reuse(kind, link, tag, length);
        if (reporting != null) {
            report();
        }
    }

    /** Unchanged references are not stored again, because each store costs a collector's barrier. */
    private void reuse(OperationKind kind, @Nullable Link link, long tag, long length) {
        if (this.kind != kind) {
            this.kind = kind;
        }
        if (this.link != link) {
            this.link = link;
        }
        if (failure != null) {
            failure = null;
        }
        this.tag = tag;
        moved = length;
        overflow = 0;
        value = 0;
        uses++;
    }

    public Operation with(MemorySegment segment, long offset, long length) {
        payload.set(segment, offset, length);
        return this;
    }

    public Operation with(SegmentList list) {
        payload.set(list);
        return this;
    }

    /** Counts an internal operation against its peer, as an answer that is owed until it completes. */
    public Operation owing(long cost) {
        Objects.requireNonNull(link).account.owe(cost);
        value = cost;
        return this;
    }

    /** Marks the request as made by a short form, whose caller can ask for a report only afterwards. */
    void markShortForm() {
        uses = SHORT_FORM - 1;
    }

    boolean isShortForm() {
        return uses == SHORT_FORM;
    }

    private Reporting reporting() {
        if (reporting == null) {
            reporting = new Reporting();
        }
        return reporting;
    }

    /** Records the first thing that goes wrong, for an operation that must run to its end all the same. */
    public void spoil(Status reason) {
        // A truncated receive vouches for the bytes that it placed, so any other failure counts for more.
        if ((failure == null || failure.equals(Status.TRUNCATED)) && !reason.isOk()) {
            failure = reason;
        }
    }

    public boolean isSpoiled() {
        return failure != null;
    }

    /** Records that a message of this length meets this buffer, and returns how much of it fits. */
    public long fit(long messageLength) {
        long capacity = payload.length();
        if (messageLength <= capacity) {
            return messageLength;
        }
        overflow = messageLength - capacity;
        spoil(Status.TRUNCATED.withDetail("a message of " + messageLength + " bytes met a buffer of " + capacity));
        return capacity;
    }

    /** Takes a receive away from the message that it had matched, so that it can wait for another. */
    public void unmatch() {
        if (trackedBy != null) {
            trackedBy.untrack(this);
        }
        failure = null;
        subject = null;
        moved = 0;
        overflow = 0;
    }

    /** Ends the operation with this status, whatever was recorded before. */
    public void fail(Status reason) {
        failure = reason.isOk() ? null : reason;
        overflow = 0;
        complete();
    }

    /** Ends the operation: well, unless it was spoiled. */
    public void complete() {
        if (trackedBy != null) {
            trackedBy.untrack(this);
        }
        payload.release();
        if (subject != null) {
            subject = null;
        }
        hub.activeRequests--;
        if (reporting == null && !internal) {
            stage = Stage.DONE;
        } else {
            report();
        }
    }

    private void report() {
        if (internal) {
            retire();
        } else if (reporting().callback != null) {
            awaitCallback();
        } else {
            stage = Stage.DONE;
            reporting().record(this);
        }
    }

    private void retire() {
        stage = Stage.DONE;
        Operation whole = parent;
        Status outcome = status();
        Objects.requireNonNull(link).account.owe(-value);
        parent = null;
        link = null;
        hub.recycle(this);
        if (whole != null) {
            whole.spoil(outcome);
            whole.completePart();
        }
    }

    /** Counts down the {@link #expected} parts of a worker's flush. */
    void completePart() {
        if (--expected == 0) {
            complete();
        }
    }

    private void awaitCallback() {
        stage = Stage.REPORTING;
        hub.callbacks.add(this);
    }

    void runCallback() {
        stage = Stage.DONE;
        reporting().record(this);
        Consumer<Request> callback = reporting().callback;
        if (callback != null) {
            hub.callbacks.call(callback, this);
        }
    }

    public @Nullable Link link() {
        return link;
    }

    /** Tells whether the payload travels to the peer. */
    boolean isOutgoing() {
        return kind == OperationKind.SEND
                || kind == OperationKind.ACTIVE_SEND
                || kind == OperationKind.STREAM_SEND
                || kind == OperationKind.PUT;
    }

    @Override
    public boolean isDone() {
        return stage == Stage.DONE;
    }

    @Override
    public Status status() {
        return isDone() ? outcome() : Status.IN_PROGRESS;
    }

    /** Returns the status that it has ended with, even while its callback is still to run. */
    public Status outcome() {
        return failure == null ? Status.OK : failure;
    }

    @Override
    public OperationKind kind() {
        return kind;
    }

    @Override
    public long length() {
        return moved;
    }

    @Override
    public long overflow() {
        return overflow;
    }

    @Override
    public long tag() {
        return tag;
    }

    @Override
    public long value() {
        return value;
    }

    @Override
    public @Nullable Endpoint endpoint() {
        return link == null ? null : link.knownEndpoint();
    }

    @Override
    public @Nullable Object attachment() {
        return attachment;
    }

    @Override
    public Request attach(@Nullable Object attachment) {
        this.attachment = attachment;
        return this;
    }

    @Override
    public Request await(Duration timeout) {
        Waits.untilSuccess(this, timeout);
        return this;
    }

    @Override
    public boolean awaitDone(Duration timeout) {
        return isDone() || Waits.untilDone(this, timeout);
    }

    BooleanSupplier doneCondition() {
        if (doneCondition == null) {
            doneCondition = this::isDone;
        }
        return doneCondition;
    }

    @Override
    public void cancel() {
        if (isDone()) {
            return;
        }
        Guard.Token token = hub.guard.enterEvenIfClosed();
        try {
            hub.owner.cancel(this);
        } finally {
            token.exit();
        }
    }

    @Override
    public Request onCompletion(@Nullable Consumer<Request> callback) {
        Guard.Token token = hub.guard.enter();
        try {
            if (reporting().setCallback(callback, this)) {
                awaitCallback();
            }
            return this;
        } finally {
            token.exit();
        }
    }

    @Override
    public Request reportTo(@Nullable CompletionQueue queue) {
        Guard.Token token = hub.guard.enter();
        try {
            reporting().setQueue(queue == null ? null : EntryQueue.of(hub, queue), this);
            return this;
        } finally {
            token.exit();
        }
    }

    @Override
    public Request countIn(@Nullable Counter counter) {
        Guard.Token token = hub.guard.enter();
        try {
            reporting().setCounter(counter == null ? null : Tally.of(hub, counter), this);
            return this;
        } finally {
            token.exit();
        }
    }

    @Override
    public String toString() {
        return kind + " (" + status() + ")";
    }
}
