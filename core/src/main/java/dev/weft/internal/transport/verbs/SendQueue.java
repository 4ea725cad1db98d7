package dev.weft.internal.transport.verbs;

import dev.weft.Status;
import dev.weft.internal.io.rdma.QueuePair;
import dev.weft.internal.io.rdma.WorkLayout;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.transport.RemoteMemory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The requests of one queue pair. Only some are signalled, and one completion stands for all requests up to its own.
 *
 * <pre>
 * retired  &lt;=  completed  &lt;=  posted  &lt;=  queued
 * reported     by the device   to it       in the pool's batch
 * </pre>
 */
final class SendQueue {
    static final int DEPTH = 256;

    /** At least one in this many requests is signalled. */
    static final int MODERATION = 64;

    /** A request's id is the low bits of its sequence number. */
    private static final int ID_MASK = 0xFFFF;

    private static final int NO_BUFFER = -1;

    /** A stopped queue pair flushes its requests at once, unless its device has failed. */
    private static final long DRAIN_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final VerbsLane lane;
    private final SendPool pool;
    private QueuePair queuePair;
    private final int inlineLimit;
    private final int moderation;

    // What each request holds, by its number modulo the depth.
    private final long[] requests = new long[DEPTH];
    private final long[] keys = new long[DEPTH];
    private final boolean[] refused = new boolean[DEPTH];
    private final int[] buffers = new int[DEPTH];
    private final int[] lengths = new int[DEPTH];
    private final RemoteMemory.@Nullable Callback[] callbacks = new RemoteMemory.Callback[DEPTH];

    private long queued;
    private long posted;
    private long completed;
    private long retired;

    /** The count of requests before the first that failed. */
    private long succeeded = Long.MAX_VALUE;

    // The number of requests up to and including the last that is signalled, that must be confirmed, and that uses a
    // region.
    private long signalled;
    private long toConfirm;
    private long lastDirect;

    private long messagesQueued;

    /** The latest key that the peer's device has refused. Each further use would cost a queue pair. */
    private long refusedKey = RemoteMemory.NO_KEY;

    /** Whether the requests that have failed are kept, to be posted again. */
    private boolean keepsFailed;

    private int buffersHeld;
    private boolean waiting;
    private boolean reporting = true;

    // The request that is reserved.
    private long reserved;
    private int reservedBuffer;
    private int reservedFlags;
    private boolean reservedIsDirect;
    private boolean reservedIsMessage;

    SendQueue(VerbsLane lane, SendPool pool, QueuePair queuePair, boolean blamesExactly) {
        // A refusal must be traced to its request.
        moderation = blamesExactly ? MODERATION : 1;
        this.lane = lane;
        this.pool = pool;
        this.queuePair = queuePair;
        inlineLimit = queuePair.inlineLimit();
    }

    /** Runs no more callbacks. */
    void stopReporting() {
        reporting = false;
    }

    /** Reserves a request whose bytes are in the transport's own memory, and returns where; or 0 without room. */
    long reserve(int operation, int length, RemoteMemory.@Nullable Callback callback) {
        boolean outgoing = operation == WorkLayout.OPERATION_SEND || operation == WorkLayout.OPERATION_WRITE;
        boolean inline = outgoing && length <= inlineLimit;
        if (!reserveSlot(operation, length, !inline, callback)) {
            return 0;
        }
        reservedFlags |= inline && length > 0 ? WorkLayout.FLAG_INLINE : 0;
        long bytes = inline ? reserved + SendPool.INLINE : pool.buffers.address(reservedBuffer);
        setSge(bytes, pool.buffers.localKey());
        return bytes;
    }

    /** Reserves a request whose bytes are in a region. */
    boolean reserveDirect(int operation, int length, long address, int localKey, RemoteMemory.Callback callback) {
        if (!reserveSlot(operation, length, false, callback)) {
            return false;
        }
        reservedIsDirect = true;
        setSge(address, localKey);
        return true;
    }

    /** Notes the key of the reserved access, and returns its request, for the fields that only accesses have. */
    long useKey(long key) {
        keys[slot(queued)] = key;
        if (key == refusedKey) {
            refused[slot(queued)] = true;
        }
        return reserved;
    }

    private boolean reserveSlot(
            int operation, int length, boolean needsBuffer, RemoteMemory.@Nullable Callback callback) {
        if (queued - retired == DEPTH) {
            return false;
        }
        // Unsignalled requests free their slots only when a later one completes. So a queue that expects no completion
        // counts as holding none, or it could never post that later request.
        boolean completionDue = signalled > completed;
        if (!pool.hasSlotFor(completionDue ? (int) (queued - retired) : 0)
                || (needsBuffer && !pool.hasBufferFor(buffersHeld))) {
            // A queue that expects a completion is woken by that. Keeping it off the list means that a stalled peer
            // costs the other lanes nothing.
            if (!waiting && !completionDue) {
                waiting = true;
                pool.addWaiter(this);
            }
            return false;
        }
        int slot = slot(queued);
        reserved = pool.nextRequest(this);
        reservedBuffer = needsBuffer ? pool.nextBuffer() : NO_BUFFER;
        reservedIsDirect = false;
        reservedIsMessage = operation == WorkLayout.OPERATION_SEND;
        // A native peer that sleeps is woken only by a solicited message.
        reservedFlags = (reservedIsMessage ? WorkLayout.FLAG_SOLICITED : 0)
                | (callback != null ? WorkLayout.FLAG_SIGNALLED : 0);
        requests[slot] = reserved;
        refused[slot] = false;
        lengths[slot] = length;
        callbacks[slot] = callback;
        Memory.putLong(reserved + WorkLayout.REQUEST_ID, queued & ID_MASK);
        Memory.putInt(reserved + WorkLayout.SEND_OPERATION, operation);
        Memory.putInt(reserved + WorkLayout.REQUEST_SGE_COUNT, length == 0 ? 0 : 1);
        Memory.putInt(reserved + SendPool.SGE + WorkLayout.SGE_LENGTH, length);
        return true;
    }

    private void setSge(long address, int localKey) {
        Memory.putLong(reserved + SendPool.SGE + WorkLayout.SGE_ADDRESS, address);
        Memory.putInt(reserved + SendPool.SGE + WorkLayout.SGE_LOCAL_KEY, localKey);
    }

    /** Queues the reserved request, and returns whether it has been posted. */
    boolean commit() {
        int slot = slot(queued++);
        buffers[slot] = reservedBuffer;
        messagesQueued += reservedIsMessage ? 1 : 0;
        if (reservedIsDirect) {
            lastDirect = queued;
        } else if (reservedBuffer != NO_BUFFER) {
            // Its buffer is shared, and must come back even if this lane sends nothing more.
            buffersHeld++;
            toConfirm = queued;
        }
        boolean now = pool.add(reserved, reservedBuffer != NO_BUFFER);
        if ((reservedFlags & WorkLayout.FLAG_SIGNALLED) != 0
                || queued - signalled >= moderation
                || pool.isShortOfSlots()) {
            reservedFlags |= WorkLayout.FLAG_SIGNALLED;
            signalled = queued;
        }
        Memory.putInt(reserved + WorkLayout.SEND_FLAGS, reservedFlags);
        if (refused[slot]) {
            skip(queued - 1);
        }
        if (now && queued - posted == 1) {
            post();
        } else if (now) {
            postHeld();
        }
        return posted == queued;
    }

    void commitSignalled() {
        reservedFlags |= WorkLayout.FLAG_SIGNALLED;
        commit();
    }

    /** Posts this queue's batched requests, and has the lane tell its user that they are released. */
    void postHeld() {
        post();
        lane.schedule();
    }

    private void post() {
        post(pool.takeBatch());
    }

    /** Posts the chain of all requests that are not yet posted. */
    private void post(long first) {
        if (signalled < toConfirm) {
            long flags = requests[slot(queued - 1)] + WorkLayout.SEND_FLAGS;
            Memory.putInt(flags, Memory.getInt(flags) | WorkLayout.FLAG_SIGNALLED);
            signalled = queued;
        }
        long rejected = queuePair.post(first);
        if (rejected == 0) {
            posted = queued;
            return;
        }
        while (requests[slot(posted)] != rejected) {
            posted++;
        }
        lane.end(Status.IO_ERROR.withDetail("the device refused a request"));
    }

    /** Makes {@link #confirmed()} reach the present position. */
    void confirm() {
        toConfirm = queued;
        requestConfirmation();
        flush();
    }

    /** Sends a signalled empty write, to learn whether the peer's device answers. */
    void probe() {
        toConfirm = queued + 1;
        requestConfirmation();
    }

    /**
     * Makes sure that a signalled request covers all that must be confirmed, by an empty write if none is left to post.
     * Without room it does nothing, and is called again.
     */
    void requestConfirmation() {
        if (signalled >= toConfirm || lane.isStopped() || (keepsFailed && isIdle())) {
            return;
        }
        if (posted == queued && reserve(WorkLayout.OPERATION_WRITE, 0, null) != 0) {
            Memory.putLong(reserved + WorkLayout.SEND_REMOTE_ADDRESS, 0);
            Memory.putInt(reserved + WorkLayout.SEND_REMOTE_KEY, 0);
            commit();
        }
        flush();
    }

    /** Posts what this queue has in the batch. */
    void flush() {
        if (posted < queued && !lane.isStopped()) {
            postHeld();
        }
    }

    void onCompletion(long id, int status) {
        long number = completed + ((id - completed) & ID_MASK);
        if (number >= posted) {
            return;
        }
        completed = number + 1;
        if (status != 0) {
            boolean first = succeeded == Long.MAX_VALUE;
            succeeded = first ? number : succeeded;
            // All that follow the first failure are flushed, whatever their status says.
            if (first) {
                lane.onError(status);
            }
        }
        lane.schedule();
    }

    void onReplenished() {
        waiting = false;
        lane.schedule();
    }

    /** Reports the accesses that have completed, and gives back what the requests held. */
    void retire() {
        while (retired < (keepsFailed ? Math.min(completed, succeeded) : completed)) {
            if (reporting && retired < succeeded) {
                report(slot(retired));
            }
            retireOne();
        }
    }

    private void report(int slot) {
        RemoteMemory.Callback callback = callbacks[slot];
        if (refused[slot]) {
            if (callback != null) {
                callback.onAccessRefused(CompletionErrors.REFUSED, lengths[slot]);
            } else {
                lane.onWriteRefused(retired);
            }
        } else if (callback != null) {
            callback.onAccessed(buffers[slot] == NO_BUFFER ? 0 : pool.buffers.address(buffers[slot]), lengths[slot]);
        }
    }

    private void retireOne() {
        int slot = slot(retired++);
        callbacks[slot] = null;
        buffersHeld -= buffers[slot] == NO_BUFFER ? 0 : 1;
        pool.release(requests[slot], buffers[slot]);
    }

    /** Keeps the requests that fail, for {@link #replay}, and makes sure that the fate of the last is reported. */
    void keepFailed() {
        keepsFailed = true;
        toConfirm = queued;
    }

    /** Makes every unfinished access with this request's key end as refused. */
    void refuseKeyOf(long failed) {
        refusedKey = keys[slot(failed)];
        for (long number = failed; number < queued; number++) {
            if (isAccess(number) && keys[slot(number)] == refusedKey) {
                refused[slot(number)] = true;
                skip(number);
            }
        }
        // These need not wait for the peer's worker.
        while (succeeded < posted && refused[slot(succeeded)]) {
            succeeded++;
        }
    }

    /** Turns a request into an empty write, which keeps its number and its completion. */
    void skip(long number) {
        long request = requests[slot(number)];
        Memory.putInt(request + WorkLayout.SEND_OPERATION, WorkLayout.OPERATION_WRITE);
        Memory.putInt(request + WorkLayout.REQUEST_SGE_COUNT, 0);
        Memory.putInt(request + SendPool.SGE + WorkLayout.SGE_LENGTH, 0);
        Memory.putInt(
                request + WorkLayout.SEND_FLAGS,
                Memory.getInt(request + WorkLayout.SEND_FLAGS) & WorkLayout.FLAG_SIGNALLED);
        Memory.putLong(request + WorkLayout.SEND_REMOTE_ADDRESS, 0);
        Memory.putInt(request + WorkLayout.SEND_REMOTE_KEY, 0);
    }

    /** Goes on with another queue pair, to which it posts all that failed on the old one. */
    void replay(QueuePair renewed) {
        queuePair = renewed;
        completed = firstFailed();
        posted = completed;
        signalled = completed;
        succeeded = Long.MAX_VALUE;
        keepsFailed = false;
        for (long number = posted; number < queued; number++) {
            Memory.putLong(
                    requests[slot(number)] + WorkLayout.REQUEST_NEXT,
                    number + 1 < queued ? requests[slot(number + 1)] : 0);
        }
        if (posted < queued) {
            toConfirm = queued;
            post(requests[slot(posted)]);
        }
    }

    /** Returns the number of the first request that failed, or else {@link #queued()}. */
    long firstFailed() {
        return Math.min(succeeded, queued);
    }

    int operation(long number) {
        return Memory.getInt(requests[slot(number)] + WorkLayout.SEND_OPERATION);
    }

    /** Tells whether a request touches the peer's memory. */
    boolean isAccess(long number) {
        return operation(number) != WorkLayout.OPERATION_SEND
                && Memory.getInt(requests[slot(number)] + WorkLayout.REQUEST_SGE_COUNT) != 0;
    }

    long remoteAddress(long number) {
        return Memory.getLong(requests[slot(number)] + WorkLayout.SEND_REMOTE_ADDRESS);
    }

    long messagesQueued() {
        return messagesQueued;
    }

    /** Tells whether the device may still touch a region. */
    boolean usesRegion() {
        return completed < Math.min(lastDirect, posted);
    }

    /** Waits for a stopped queue pair to let go of all regions, and returns false if it does not. */
    boolean drain() {
        for (long start = System.nanoTime(); usesRegion() && System.nanoTime() - start < DRAIN_NANOS; ) {
            if (pool.poll() == 0) {
                LockSupport.parkNanos(10_000);
            }
        }
        return !usesRegion();
    }

    /** Returns all slots and buffers to the pool, once the queue pair has been destroyed. */
    void releaseAll() {
        succeeded = Math.min(succeeded, retired);
        while (retired < queued) {
            retireOne();
        }
        completed = retired;
    }

    long queued() {
        return queued;
    }

    long posted() {
        return posted;
    }

    long confirmed() {
        return Math.min(retired, succeeded);
    }

    /** Tells whether the device has answered any request. */
    boolean hasAnswer() {
        return Math.min(completed, succeeded) > 0;
    }

    boolean isIdle() {
        return completed == queued;
    }

    private static int slot(long number) {
        return (int) number & (DEPTH - 1);
    }
}
