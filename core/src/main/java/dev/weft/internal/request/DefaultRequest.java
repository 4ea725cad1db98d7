package dev.weft.internal.request;

import dev.weft.CompletionQueue;
import dev.weft.Counter;
import dev.weft.Endpoint;
import dev.weft.OperationKind;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.internal.util.QueueNode;
import java.time.Duration;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Request}: the outcome of its latest operation, and where that is reported. An operation either {@linkplain
 * #succeed succeeds} within its call, or {@linkplain #begin begins} with an {@link OperationState} and later {@linkplain
 * #complete completes}.
 */
public final class DefaultRequest extends QueueNode implements Request {
    // The phases are numbers because storing an enum costs a garbage collector's write barrier on every operation.
    private static final int DONE = 0;
    private static final int RUNNING = 1;
    private static final int AWAITING_CALLBACK = 2;

    private static final long SHORT_FORM = -1;

    final Requests requests;

    /** Counts the operations. One that a short form started has the number {@link #SHORT_FORM}. */
    long uses;

    private final boolean internal;
    private int phase = DONE;

    private OperationKind kind = OperationKind.NONE;
    private @Nullable CompletionSource source;

    /** Whether the source is an earlier operation's. Clearing it would cost each tagged receive two write barriers. */
    private boolean sourceIsStale;

    private @Nullable Status failure;
    private long length;
    private long overflow;
    private long tag;
    private long value;

    /** The state of the running or latest slow operation, which heads the list of those of other kinds. */
    private @Nullable OperationState state;

    private @Nullable Reporting reporting;
    private @Nullable Object attachment;
    private @Nullable BooleanSupplier doneCondition;

    /** Who hears how an internal request ends, if it is a part of a larger operation. */
    @Nullable
    Consumer<Status> whole;

    DefaultRequest(Requests requests, boolean internal) {
        this.requests = requests;
        this.internal = internal;
    }

    /** Checks that a caller's request belongs to this worker and is free for a new operation. */
    public static DefaultRequest requireIdle(Requests requests, Request request) {
        if (request instanceof DefaultRequest own && own.requests == requests && own.phase == DONE) {
            return own;
        }
        throw misuse(requests, request);
    }

    private static RuntimeException misuse(Requests requests, Request request) {
        return Objects.requireNonNull(request, "request") instanceof DefaultRequest own && own.requests == requests
                ? new IllegalStateException("the request is still in use by a " + own.kind)
                : new IllegalArgumentException("the request was not made by this worker");
    }

    /** Selects this request's state of the given class for the next operation, or returns null if it has none yet. */
    public <S extends OperationState> @Nullable S reuseState(Class<S> type) {
        OperationState latest = state;
        return latest != null && latest.getClass() == type ? type.cast(latest) : moveToFront(type);
    }

    private <S extends OperationState> @Nullable S moveToFront(Class<S> type) {
        for (OperationState before = state; before != null; before = before.nextKind) {
            OperationState candidate = before.nextKind;
            if (candidate != null && candidate.getClass() == type) {
                before.nextKind = candidate.nextKind;
                return addState(type.cast(candidate));
            }
        }
        return null;
    }

    /** Keeps a state of a new class, and selects it for the next operation. */
    public <S extends OperationState> S addState(S added) {
        added.nextKind = state;
        state = added;
        return added;
    }

    /** Starts an operation on an idle request. */
    public void begin(OperationKind kind, @Nullable CompletionSource source, long tag) {
        reset(kind, source, tag, 0);
        phase = RUNNING;
        requests.activeCount++;
    }

    /** As {@link #begin}, for an operation whose source is unknown until {@link #setSource}. */
    public void beginWithoutSource(OperationKind kind) {
        begin(kind, source, 0);
        sourceIsStale = true;
    }

    public void setSource(@Nullable CompletionSource known) {
        if (source != known) {
            source = known;
        }
        sourceIsStale = false;
    }

    /** Records, on an idle request, an operation that has succeeded within its call. */
    public void succeed(OperationKind kind, @Nullable CompletionSource source, long tag, long length) {
        reset(kind, source, tag, length);
        if (reporting != null) {
            report();
        }
    }

    /** Unchanged references are not stored again, because each store costs a garbage collector's write barrier. */
    private void reset(OperationKind kind, @Nullable CompletionSource source, long tag, long length) {
        if (this.kind != kind) {
            this.kind = kind;
        }
        setSource(source);
        if (failure != null) {
            failure = null;
        }
        this.tag = tag;
        this.length = length;
        overflow = 0;
        value = 0;
        uses++;
    }

    public void setLength(long length) {
        this.length = length;
    }

    public void setOverflow(long overflow) {
        this.overflow = overflow;
    }

    public void setTag(long tag) {
        this.tag = tag;
    }

    public void setValue(long value) {
        this.value = value;
    }

    /** Records the first thing that goes wrong, for an operation that must run to its end all the same. */
    public void recordError(Status reason) {
        // TRUNCATED promises that the bytes which were placed are right, so any other error replaces it.
        if ((failure == null || failure.equals(Status.TRUNCATED)) && !reason.isOk()) {
            failure = reason;
        }
    }

    /** Replaces whatever error has been recorded. */
    public void setOutcome(Status outcome) {
        failure = outcome.isOk() ? null : outcome;
        overflow = 0;
    }

    /** Returns the status that the operation has ended with, or would if it ended now. */
    public Status outcome() {
        return failure == null ? Status.OK : failure;
    }

    /** Ends the running operation with the outcome that has been recorded. */
    public void complete() {
        requests.activeCount--;
        if (reporting == null && !internal) {
            phase = DONE;
        } else {
            report();
        }
    }

    private void report() {
        if (internal) {
            phase = DONE;
            source = null;
            Consumer<Status> waiting = whole;
            whole = null;
            requests.recycle(this);
            if (waiting != null) {
                waiting.accept(outcome());
            }
        } else if (reporting().callback != null) {
            awaitCallback();
        } else {
            phase = DONE;
            reporting().record(this);
        }
    }

    private void awaitCallback() {
        phase = AWAITING_CALLBACK;
        requests.callbacks.add(this);
    }

    void runCallback() {
        phase = DONE;
        reporting().record(this);
        Consumer<Request> callback = reporting().callback;
        if (callback != null) {
            requests.callbacks.call(callback, this);
        }
    }

    /** Marks the request as made by a short form, whose caller can ask for a report only after the operation began. */
    void markShortForm() {
        uses = SHORT_FORM - 1;
    }

    boolean isShortForm() {
        return uses == SHORT_FORM;
    }

    @Nullable
    CompletionSource source() {
        return sourceIsStale ? null : source;
    }

    private Reporting reporting() {
        if (reporting == null) {
            reporting = new Reporting();
        }
        return reporting;
    }

    BooleanSupplier doneCondition() {
        if (doneCondition == null) {
            doneCondition = this::isDone;
        }
        return doneCondition;
    }

    @Override
    public boolean isDone() {
        return phase == DONE;
    }

    @Override
    public Status status() {
        // It calls nothing, because the JIT has been seen to leave such calls out of line in the user's loop.
        return phase != DONE ? Status.IN_PROGRESS : failure == null ? Status.OK : failure;
    }

    @Override
    public OperationKind kind() {
        return kind;
    }

    @Override
    public long length() {
        return length;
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
        CompletionSource known = source();
        return known == null ? null : known.knownEndpoint();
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

    @Override
    public void cancel() {
        if (isDone()) {
            return;
        }
        OwnershipGuard.Token token = requests.guard.enterEvenIfClosed();
        try {
            if (phase == RUNNING && state != null) {
                state.cancel();
            }
        } finally {
            token.exit();
        }
    }

    @Override
    public Request onCompletion(@Nullable Consumer<Request> callback) {
        OwnershipGuard.Token token = requests.guard.enter();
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
        OwnershipGuard.Token token = requests.guard.enter();
        try {
            reporting().setQueue(queue == null ? null : DefaultCompletionQueue.of(requests, queue), this);
            return this;
        } finally {
            token.exit();
        }
    }

    @Override
    public Request countIn(@Nullable Counter counter) {
        OwnershipGuard.Token token = requests.guard.enter();
        try {
            reporting().setCounter(counter == null ? null : DefaultCounter.of(requests, counter), this);
            return this;
        } finally {
            token.exit();
        }
    }

    /** Counts its operations. */
    public long uses() {
        return uses;
    }

    /** Says which operation it is running. Another thread may call it, and may then get a mixture of two. */
    public String describe() {
        CompletionSource peer = source();
        return describeOperation() + (peer == null ? "" : ", with " + peer.peerName());
    }

    /** As {@link #describe()}, without the peer. */
    public String describeOperation() {
        OperationState running = phase == RUNNING ? state : null;
        return kind + (running == null ? "" : running.describe());
    }

    @Override
    public String toString() {
        return describe() + " (" + status() + ")";
    }
}
