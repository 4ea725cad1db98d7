package dev.weft.collectives;

import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One rank's part in a collective operation: steps that an algorithm adds, and that are then taken in order. Sends and receives
 * only start in their turn, and a later step waits for them. All messages have one tag, so two ranks must list the messages
 * between them in the same order.
 */
final class Schedule {
    static final int NO_PEER = -1;

    private static final int MOST_KEPT = 4096;

    private enum Kind {
        SEND,
        RECEIVE,
        AWAIT,
        COPY,
        REDUCE,
        REDUCE_ON_EVERY_RANK,
        SHARED
    }

    private static final class Step {
        Kind kind = Kind.AWAIT;
        int peer;
        MemorySegment left = MemorySegment.NULL;
        MemorySegment right = MemorySegment.NULL;
        MemorySegment target = MemorySegment.NULL;
        long leftOffset;
        long rightOffset;
        long targetOffset;
        long length;

        // The steps that are still awaited.
        int from;
        int to;

        @Nullable
        Request request;

        @Nullable
        SharedExchange exchange;

        boolean isTransfer() {
            return kind == Kind.SEND || kind == Kind.RECEIVE;
        }

        Request request() {
            return Objects.requireNonNull(request);
        }
    }

    final Scratch scratch = new Scratch();

    private final LocalRank local;
    private final Collective owner;
    private Step[] steps = new Step[8];
    private int count;
    private int next;

    /** The steps that an {@link #awaitAll} covers. */
    private int awaited;

    Schedule(LocalRank local, Collective owner) {
        this.local = local;
        this.owner = owner;
    }

    private Step add(Kind kind) {
        if (count == steps.length) {
            steps = Arrays.copyOf(steps, 2 * count);
        }
        Step step = steps[count];
        if (step == null) {
            step = new Step();
            steps[count] = step;
        }
        count++;
        step.kind = kind;
        return step;
    }

    void send(int peer, MemorySegment buffer, long offset, long length) {
        addTransfer(Kind.SEND, peer, buffer, offset, length);
    }

    void receive(int peer, MemorySegment buffer, long offset, long length) {
        addTransfer(Kind.RECEIVE, peer, buffer, offset, length);
    }

    private void addTransfer(Kind kind, int peer, MemorySegment buffer, long offset, long length) {
        Step step = add(kind);
        step.peer = peer;
        step.target = buffer;
        step.targetOffset = offset;
        step.length = length;
        if (step.request == null) {
            step.request = local.worker.newRequest();
        }
    }

    /** Returns the number of the next step, for {@link #await}. */
    int mark() {
        return count;
    }

    void await(int from, int to) {
        Step step = add(Kind.AWAIT);
        step.from = from;
        step.to = to;
    }

    void awaitAll() {
        if (awaited < count) {
            await(awaited, count);
            awaited = count;
        }
    }

    void copy(MemorySegment source, long sourceOffset, MemorySegment target, long targetOffset, long length) {
        if (length > 0) {
            addLocal(Kind.COPY, source, sourceOffset, target, targetOffset, length);
        }
    }

    /** Combines two ranges into a third, which may be one of them. */
    void reduce(
            MemorySegment left,
            long leftOffset,
            MemorySegment right,
            long rightOffset,
            MemorySegment target,
            long targetOffset,
            long length) {
        Step step = addLocal(Kind.REDUCE, left, leftOffset, target, targetOffset, length);
        step.right = right;
        step.rightOffset = rightOffset;
    }

    /** Says that other ranks compute the result of the last {@link #reduce} too. */
    void onEveryRank() {
        steps[count - 1].kind = Kind.REDUCE_ON_EVERY_RANK;
    }

    private Step addLocal(
            Kind kind, MemorySegment source, long sourceOffset, MemorySegment target, long targetOffset, long length) {
        Step step = add(kind);
        step.left = source;
        step.leftOffset = sourceOffset;
        step.target = target;
        step.targetOffset = targetOffset;
        step.length = length;
        return step;
    }

    /** Adds an exchange through shared memory, which starts when all steps before it have ended. */
    void exchange(SharedExchange exchange) {
        awaitAll();
        add(Kind.SHARED).exchange = exchange;
        awaited = count;
    }

    /** Takes the steps that it can, and returns whether that was all. */
    boolean advance(long tag) {
        for (; next < count; next++) {
            Step step = steps[next];
            switch (step.kind) {
                case SEND ->
                    local.peers.send(step.peer, step.target, step.targetOffset, step.length, tag, step.request());
                case RECEIVE ->
                    local.peers
                            .endpoint(step.peer)
                            .receive(
                                    step.target,
                                    step.targetOffset,
                                    step.length,
                                    tag,
                                    Worker.MASK_EXACT,
                                    step.request());
                case AWAIT -> {
                    if (!haveSucceeded(step)) {
                        return false;
                    }
                }
                case COPY ->
                    MemorySegment.copy(step.left, step.leftOffset, step.target, step.targetOffset, step.length);
                case REDUCE, REDUCE_ON_EVERY_RANK -> combine(step);
                case SHARED -> {
                    if (!Objects.requireNonNull(step.exchange).advance(tag)) {
                        return false;
                    }
                }
            }
        }
        return true;
    }

    private boolean haveSucceeded(Step wait) {
        for (; wait.from < wait.to; wait.from++) {
            Step step = steps[wait.from];
            if (step.isTransfer()) {
                Request request = step.request();
                if (!request.isDone()) {
                    return false;
                }
                if (!request.status().isOk() || request.length() != step.length) {
                    owner.onTransferFailed(step.peer, request, step.length);
                    return false;
                }
            }
        }
        return true;
    }

    private void combine(Step step) {
        Call call = owner.call;
        Kernel kernel = call.kernel();
        Reducer reducer = local.reducer;
        int tile = Reducer.tileLength(call);
        for (long done = 0; done < step.length; done += tile) {
            int length = (int) Math.min(tile, step.length - done);
            reducer.load(kernel, step.left, step.leftOffset + done, length);
            reducer.combine(kernel, step.right, step.rightOffset + done, length);
            if (step.kind == Kind.REDUCE_ON_EVERY_RANK) {
                reducer.unifyNans(call, length);
            }
            reducer.store(kernel, step.target, step.targetOffset + done, length);
        }
    }

    /** Returns the peer that the last {@link #advance} has stopped for, or {@link #NO_PEER}. */
    int awaitedPeer() {
        if (next == count) {
            return NO_PEER;
        }
        Step step = steps[next];
        if (step.kind == Kind.SHARED) {
            return Objects.requireNonNull(step.exchange).awaitedPeer();
        }
        return step.kind == Kind.AWAIT ? steps[step.from].peer : NO_PEER;
    }

    /** Returns a number that changes as it advances. */
    long position() {
        return awaitsSharedMemory()
                ? next + Objects.requireNonNull(steps[next].exchange).round()
                : next;
    }

    boolean awaitsSharedMemory() {
        return next < count && steps[next].kind == Kind.SHARED;
    }

    /** Gives up on the awaited peer, and returns false if its message turns out to be under way. */
    boolean cancelAwaited() {
        if (awaitsSharedMemory()) {
            return true;
        }
        Request request = steps[steps[next].from].request();
        request.cancel();
        return request.status().equals(Status.CANCELLED);
    }

    /** Cancels the transfers that have started, and returns whether all have let go of their buffers. */
    boolean cancel() {
        boolean idle = true;
        for (int index = 0; index < next; index++) {
            Step step = steps[index];
            if (step.isTransfer() && !step.request().isDone()) {
                step.request().cancel();
                idle &= step.request().isDone();
            }
        }
        return idle;
    }

    void clear() {
        for (int index = 0; index < count; index++) {
            Step step = steps[index];
            if (step.kind != Kind.AWAIT && step.kind != Kind.SHARED) {
                step.left = MemorySegment.NULL;
                step.right = MemorySegment.NULL;
                step.target = MemorySegment.NULL;
            } else if (step.exchange != null) {
                step.exchange.clear();
                step.exchange = null;
            }
        }
        if (steps.length > MOST_KEPT) {
            steps = Arrays.copyOf(steps, MOST_KEPT);
        }
        count = 0;
        next = 0;
        awaited = 0;
        scratch.reset();
    }
}
