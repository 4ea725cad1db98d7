package dev.weft.internal.session;

import dev.weft.Status;
import dev.weft.internal.util.IdTable;
import dev.weft.internal.util.IntrusiveQueue;
import dev.weft.internal.wire.MalformedException;
import java.util.Arrays;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The unfinished operations that depend on one peer, so that the end of its session can fail each of them once. */
public final class PendingOperations {
    private final Session session;
    private final IdTable<Operation> ids;
    private final IntrusiveQueue<Operation> awaitingPeer = new IntrusiveQueue<>();

    /** The ids that were given out in this session, some of them stale. Storing numbers needs no write barrier. */
    private long[] publishedIds = new long[0];

    private int publishedCount;
    private int count;
    private int outgoingCount;
    private long pendingBytes;
    private boolean hasWithdrawn;

    PendingOperations(Session session) {
        this.session = session;
        ids = session.worker.operations;
    }

    /** Has an operation wait for a frame from the peer, or for the lane's device. */
    public void await(Operation operation) {
        moveTo(awaitingPeer, operation);
        operation.started = true;
    }

    /** As {@link #await}, for an operation that has an id. It joins no queue, which would cost as much as a short send. */
    public void awaitById(Operation operation) {
        operation.unlink();
    }

    /** Moves an operation to a queue that the end of the session will fail. */
    <O extends Operation> void moveTo(IntrusiveQueue<O> queue, O operation) {
        operation.unlink();
        queue.add(operation);
        track(operation);
    }

    /** Returns the id by which the peer may name an operation, until it completes or is {@linkplain #forget forgotten}. */
    public long publish(Operation operation) {
        if (operation.id == 0) {
            track(operation);
            if (publishedCount == publishedIds.length) {
                dropStaleIds();
            }
            operation.id = ids.add(operation);
            publishedIds[publishedCount++] = operation.id;
        }
        return operation.id;
    }

    private void dropStaleIds() {
        int kept = 0;
        for (int index = 0; index < publishedCount; index++) {
            if (ids.get(publishedIds[index]) != null) {
                publishedIds[kept++] = publishedIds[index];
            }
        }
        publishedCount = kept;
        if (kept >= publishedIds.length / 2) {
            publishedIds = Arrays.copyOf(publishedIds, Math.max(8, 2 * publishedIds.length));
        }
    }

    public void forget(Operation operation) {
        if (operation.id != 0) {
            ids.remove(operation.id);
            operation.id = 0;
        }
    }

    /** Returns the operation that the peer names, or null if it has none here by that id. */
    public @Nullable Operation find(long requestId) {
        Operation operation = ids.get(requestId);
        return operation != null && operation.session == session ? operation : null;
    }

    /** Notes that a send has been withdrawn, so that the peer's answers may name a request that has ended. */
    public void onWithdrawn() {
        hasWithdrawn = true;
    }

    /** Tells whether an answer may be for a send that was withdrawn while the answer was on its way. */
    public boolean mayHaveWithdrawn(long requestId) {
        return hasWithdrawn && find(requestId) == null;
    }

    public static MalformedException unexpectedAnswer(long requestId) {
        return new MalformedException("no request 0x" + Long.toHexString(requestId) + " waits for this answer");
    }

    private void track(Operation operation) {
        if (operation.session == null) {
            operation.session = session;
            count++;
            if (operation.isOutgoing()) {
                outgoingCount++;
                pendingBytes += operation.outgoingLength();
                session.writability.onBacklogGrown(backlog());
            }
        }
    }

    void untrack(Operation operation) {
        operation.unlink();
        forget(operation);
        operation.session = null;
        if (operation.isOutgoing()) {
            outgoingCount--;
            pendingBytes -= operation.outgoingLength();
            session.writability.onBacklogShrunk(backlog());
        }
        if (--count == 0) {
            session.onIdle();
        }
    }

    private long backlog() {
        return pendingBytes + Writability.SEND_COST * outgoingCount;
    }

    /** Shows the oldest that waits for the peer, and the oldest that has an id. */
    void showFirst(BiConsumer<@Nullable Operation, @Nullable String> viewer) {
        viewer.accept(awaitingPeer.first(), null);
        long[] known = publishedIds;
        for (int index = 0; index < Math.min(known.length, publishedCount); index++) {
            Operation operation = find(known[index]);
            if (operation != null && !operation.isLinked()) {
                viewer.accept(operation, null);
                return;
            }
        }
    }

    void failAwaiting(Status reason) {
        failAll(awaitingPeer, reason);
    }

    /** Fails the operations that are in no queue, and so can be found only by their ids. */
    void failPublished(Status reason) {
        for (int index = 0; index < publishedCount; index++) {
            Operation operation = find(publishedIds[index]);
            if (operation != null) {
                operation.fail(reason);
            }
        }
        publishedIds = new long[0];
        publishedCount = 0;
    }

    static void failAll(IntrusiveQueue<? extends Operation> operations, Status reason) {
        for (Operation operation = operations.poll(); operation != null; operation = operations.poll()) {
            operation.fail(reason);
        }
    }

    public int count() {
        return count;
    }

    boolean hasOutgoing() {
        return outgoingCount > 0;
    }

    public long pendingBytes() {
        return pendingBytes;
    }
}
